import { v5 } from 'uuid';
import { toolError } from '../../../common/errors.js';

/** Stored ids derive from this, so it never changes. */
const KEY_NAMESPACE = '7d3b1c52-9a64-4e0f-8b27-c5e1f04a6d93';

/**
 * The id that a call names, directly or by a key. A key's id is the same in every container, so keys
 * keep working after a copy or an import. Each scope has keys of its own.
 */
export function namedId(
  { id, key, scope }: { id?: string; key?: string; scope?: string },
  idArgument = 'id',
): string | undefined {
  if (key === undefined) return id;
  if (id !== undefined) throw toolError(`key stands for ${idArgument}: give only one of them`);
  // A key cannot hold a NUL, so no shared key's id is the namespace of a scope.
  return v5(key, scope ? v5(`\0${scope}`, KEY_NAMESPACE) : KEY_NAMESPACE);
}

/** A key is looked up only in the call's own scope, which a caller who sees all may not expect. */
export function describeMissingKey(key: string, scope: string | undefined): string {
  const quoted = JSON.stringify(key);
  return scope
    ? `Key ${quoted} not found in the scope ${JSON.stringify(scope)}`
    : `Key ${quoted} not found among the entries without a scope; if it is in a scope, give that scope`;
}

/** Whether the UUID is of version 5, as those of keys and of connectors' records are. */
export function isDerivedId(id: string): boolean {
  return id[14] === '5';
}
