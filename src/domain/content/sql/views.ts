// Decides which objects each derived database holds. A call under a scope opens only the scope's
// database and the shared one, so no statement can reach another scope.
import type { ObjectRow } from '../../../adapters/database/object-tables.js';
import { sha256 } from '../../../common/ids.js';
import { SHARED } from '../../core/containers/scopes.js';
import type { ObjectView } from '../objects/objects.js';
import { DERIVED_FORMAT } from './messages.js';

/** The content of one derived database: the whole container, what is shared, or one scope. */
export type View = ObjectView;

/**
 * Picks a view's objects from those that its scope sees. A scope's database repeats a shared object
 * only if the scope has one of the same name, since the two form one table.
 */
export function objectsIn({ scope }: View, visible: ObjectRow[]): ObjectRow[] {
  if (scope === undefined) return visible;
  const own = visible.filter((object) => object.scope === scope);
  if (scope === SHARED) return own;
  const names = new Set(own.map((object) => object.name_key));
  return [...visible.filter((each) => each.scope === SHARED && names.has(each.name_key)), ...own];
}

/** The databases that a statement opens. A scope without objects needs none of its own. */
export function viewsToOpen(caller: View, visible: ObjectRow[]): View[] {
  if (caller.scope === undefined) return [caller];
  const shared = { ...caller, scope: SHARED };
  return visible.some(({ scope }) => scope !== SHARED) ? [caller, shared] : [shared];
}

/**
 * A hash of the objects' state. It changes with any record, and does not repeat after a restore.
 */
export function versionOf(objects: Pick<ObjectRow, 'id' | 'stamp'>[]): string {
  const stamps = objects.map(({ id, stamp }) => `${id} ${stamp}`).toSorted();
  return sha256([DERIVED_FORMAT, ...stamps].join());
}
