import { z } from 'zod';
import { StowageError, toolError } from '../../common/errors.js';
import { scopeArgument } from '../../contract/scope.js';
import type { Caller } from '../../domain/teams/access/caller.js';
import { describeIssues } from './arguments.js';

const input = z.object({ scope: scopeArgument });

/** Whether a call with this input honours a scope. */
export function hasScopeArgument(schema: z.ZodObject | undefined): boolean {
  return schema !== undefined && Object.hasOwn(schema.shape, 'scope');
}

/** A scope is never ignored, since the answer would then hold what its sender must not see. */
export function scopeNotHonoured(): StowageError {
  return new StowageError(
    'BAD_REQUEST',
    'This call works on the whole container, and takes no scope',
  );
}

export function scopeLeft(name = 'scope'): StowageError {
  return new StowageError('FORBIDDEN', `${name} differs from the scope that this call already has`);
}

/** The caller within the scope that it names. One that has a scope already cannot leave it. */
export function enterScope(caller: Caller, sent: unknown): Caller {
  if (sent === undefined) return caller;
  const { data, error } = input.safeParse({ scope: sent }, { reportInput: true });
  if (error) throw toolError(describeIssues(error));
  const { scope } = data;
  if ((caller.scope ?? scope) !== scope) throw scopeLeft();
  return { ...caller, scope };
}
