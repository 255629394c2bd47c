import type { ObjectRow } from '../../../adapters/database/object-tables.js';
import { toolError } from '../../../common/errors.js';
import type { Change } from '../../core/containers/change.js';
import { objectsOf } from './objects.js';
import { SHARED } from '../../core/containers/scopes.js';

/** The limit applies in each scope, separately to objects of written records and to tables of files. */
export const MAX_OBJECTS = 200;

export type ObjectUse = 'writes' | 'files';

/** Whether the limit allows this use of the object with this id, or of a new one. */
export async function isWithinObjectLimit(
  { db, container }: Change,
  use: ObjectUse,
  { id: objectId, scope }: { id?: string; scope: string },
): Promise<boolean> {
  const used = await objectsOf(db, container.id)
    .where('scope', '=', scope)
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom('profiles')
          .select('source')
          .where('profiles.container_id', '=', container.id)
          .whereRef('object_id', '=', 'objects.id')
          .where('composite_id', use === 'files' ? '<>' : '=', ''),
      ),
    )
    .execute();
  return used.length < MAX_OBJECTS || used.some(({ id }) => id === objectId);
}

export async function assertWithinObjectLimit(
  change: Change,
  use: ObjectUse,
  object: ObjectRow,
): Promise<void> {
  if (await isWithinObjectLimit(change, use, object)) return;
  throw toolError(
    `A ${object.scope === SHARED ? 'container' : 'scope'} holds at most ${MAX_OBJECTS} objects for ${use}, so ${object.name} cannot be added. ` +
      'Use one object name for all records of a kind.',
  );
}
