import { z } from 'zod';
import { StowageError } from '../../common/errors.js';
import { scopeArgument } from '../../contract/scope.js';
import type { Caller } from '../../domain/teams/access/caller.js';
import { parseArguments } from './arguments.js';

const input = z.object({ scope: scopeArgument });

/** Whether a call with this input honours a scope. */
export function hasScopeArgument(schema: z.ZodObject | undefined): boolean {
  return schema !== undefined && Object.hasOwn(schema.shape, 'scope');
}

/** Null counts as absent, as for every argument. */
export function isScopeSent(sent: unknown): boolean {
  return sent !== undefined && sent !== null;
}

/** A scope is never ignored, since the answer would then hold what its sender must not see. */
export function scopeNotHonoured(name: string): StowageError {
  return new StowageError(
    'BAD_REQUEST',
    `${name} works on the whole container, and takes no scope`,
  );
}

export function scopeLeft(name = 'scope'): StowageError {
  return new StowageError('FORBIDDEN', `${name} differs from the scope that this call is bound to`);
}

/** The caller within the scope that it names. One that has a scope already cannot leave it. */
export function enterScope(caller: Caller, sent: unknown): Caller {
  if (!isScopeSent(sent)) return caller;
  const { scope } = parseArguments(input, { scope: sent }).args;
  if ((caller.scope ?? scope) !== scope) throw scopeLeft();
  return { ...caller, scope };
}
