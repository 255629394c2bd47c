import { StowageError, toolError } from '../../common/errors.js';
import { jsonText } from '../../common/json/stringify.js';
import { LARGE_INPUT_BYTES } from '../../common/limits.js';
import type { JsonObject } from '../../contract/json.js';
import { describeStrayScope, resemblesScope, scopeKeyIn } from '../../contract/scope-spelling.js';

/** Where an unknown argument seems to give a scope: in its name, or in a key of its value. */
export function strayScopeIn(name: string, value: unknown): string | undefined {
  if (resemblesScope(name)) return name;
  const text = typeof value === 'string' ? value : jsonText(value ?? null);
  // This may run on the event loop, so a large value is read only in part.
  const key = scopeKeyIn(text.slice(0, LARGE_INPUT_BYTES));
  return key && `${name}.${key}`;
}

/** Refuses an unknown argument of a tool that seems to give a scope. `path` leads to its parent. */
export function refuseStrayScope(name: string, value: unknown, path = ''): void {
  const stray = strayScopeIn(name, value);
  if (stray) throw toolError(describeStrayScope(path + stray));
}

/** The same for a query, a form or a body, whose `scope` itself is judged elsewhere. */
export function refuseStrayScopes(sent: JsonObject, known: object = {}): void {
  for (const [name, value] of Object.entries(sent)) {
    const stray = name !== 'scope' && !Object.hasOwn(known, name) && strayScopeIn(name, value);
    if (stray) throw new StowageError('BAD_REQUEST', describeStrayScope(stray));
  }
}
