// A source in a copy or an import is paused, and has no credentials, folder grants or history.
import type { SourceRow } from '../../../adapters/database/source-tables.js';
import type { Change } from '../../core/containers/change.js';
import { claimPrefix, releaseClaims, rivalClaims } from '../files/prefix-claims.js';
import { claimOf, describeSource, insertSource, type SourceDescription } from './source-rows.js';

/** Its id stays, so that it knows its files again. */
export async function restoreSource(change: Change, described: SourceDescription): Promise<void> {
  const { db, container } = change;
  const source = await insertSource(change, described, {
    userId: container.creator_id,
    isPaused: true,
  });
  const claim = claimOf(source);
  if ((await rivalClaims(db, container.id, claim)).length === 0) await claimPrefix(change, claim);
}

export async function copySources(change: Change, originals: SourceRow[]): Promise<void> {
  for (const source of originals) {
    if (source.deleted_at === null) await restoreSource(change, describeSource(source));
    else await releaseClaims(change, source.id);
  }
}
