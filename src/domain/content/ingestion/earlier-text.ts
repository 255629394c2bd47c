import type { Queryable } from '../../../adapters/database/database.js';
import type { FileRow } from '../../../adapters/database/tables.js';
import { sumBy } from '../../../common/collections.js';
import { yieldAfter } from '../../../common/event-loop.js';
import { MEGABYTE } from '../../../common/limits.js';
import { entriesOf } from '../../core/entries/entry-lookup.js';
import { MAX_MOVED_CHUNKS } from '../../core/entries/kept-chunks.js';
import { earlierVersionsOf, versionInUse } from '../files/file-rows.js';

const CHUNKS_PER_READ = 500;
/** Some five thousand pages. The rest of a longer text is cut afresh. */
const MAX_CHARACTERS = 16 * MEGABYTE;

/** The chunks of prose that the file's version in use has, in order, for the chunker to cut alike. */
export async function earlierChunksOf(db: Queryable, file: FileRow): Promise<string[]> {
  const inUse = versionInUse(await earlierVersionsOf(db, file));
  const chunks: string[] = [];
  if (!inUse) return chunks;
  const end = Math.min(inUse.stored_parts, MAX_MOVED_CHUNKS);
  for (
    let [from, length] = [0, 0];
    from < end && length < MAX_CHARACTERS;
    from += CHUNKS_PER_READ
  ) {
    const startedAt = performance.now();
    const page = await entriesOf(db, file.container_id)
      .select('content')
      .where('parent_id', '=', inUse.entry_id)
      .where('position', '>=', from)
      .where('position', '<', from + CHUNKS_PER_READ)
      .where('content_type', '<>', 'application/json')
      .orderBy('position')
      .execute();
    chunks.push(...page.map(({ content }) => content));
    length += sumBy(page, ({ content }) => content.length);
    if (from > 0) await yieldAfter(file.container_id, performance.now() - startedAt);
  }
  return chunks;
}
