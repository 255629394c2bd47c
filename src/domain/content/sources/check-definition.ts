import type { Queryable } from '../../../adapters/database/database.js';
import type { Outbound } from '../../../adapters/outbound/post.js';
import { checkSource } from '../../../adapters/sources/open-source.js';
import { asSourceError } from '../../../adapters/sources/source.js';
import { StowageError } from '../../../common/errors.js';
import type { SourceDefinition } from '../../../contract/source-kinds.js';
import { isGranted } from './folder-grants.js';

/** Refuses a source that could never be read. A folder is judged by name: only workers have it. */
export async function checkDefinition(
  db: Queryable,
  outbound: Outbound,
  containerId: string,
  definition: SourceDefinition,
): Promise<void> {
  if (definition.kind !== 'folder') {
    const refusal = await checkSource(definition, { outbound, roots: [] }).catch(asSourceError);
    if (refusal) throw new StowageError('BAD_REQUEST', refusal.message);
  } else if (!(await isGranted(db, containerId, definition.settings.path))) {
    const message =
      `${definition.settings.path} is not an absolute path under a folder that the operator has ` +
      'granted to this container; see `stowage source grant`';
    throw new StowageError('FORBIDDEN', message);
  }
}
