// Which entries a change may name. One that the caller cannot see counts as missing.
import type { EntryRow } from '../../../adapters/database/tables.js';
import { toolError } from '../../../common/errors.js';
import { isVisibleTo, SHARED, type Scope } from '../../core/containers/scopes.js';

type Named = Pick<EntryRow, 'id' | 'scope'>;

/** Whether the writer knows of the entry. One who writes shared entries sees all. */
export function isKnownTo(scope: Scope, entry: Named): boolean {
  return isVisibleTo(scope || undefined, entry);
}

/** Refuses to change a known entry from outside its scope. `SHARED` changes only shared ones. */
export function assertOwned(scope: Scope, argument: string, entry: Named): void {
  if (scope === undefined || entry.scope === scope) return;
  throw toolError(
    entry.scope === SHARED
      ? `${argument}: ${entry.id} is shared, so only a call without a scope can change it`
      : `${argument}: ${entry.id} is in the scope ${JSON.stringify(entry.scope)}; give that scope`,
  );
}

/** The entry that an edge is to lead to. It must be in the writer's scope, or shared. */
export function targetOf<Entry extends Named>(
  scope: Scope,
  argument: string,
  id: string,
  entries: Map<string, Entry>,
): Entry {
  const entry = entries.get(id);
  if (!entry || !isKnownTo(scope, entry)) {
    throw toolError(`${argument}: ${id} is not an entry of this container`);
  }
  if (entry.scope !== SHARED) assertOwned(scope, argument, entry);
  return entry;
}
