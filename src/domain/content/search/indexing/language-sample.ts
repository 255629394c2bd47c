// Judges from a sample of its entries whether a real share of a container is not English. An
// entry's revision decides whether it is in the sample, so only a write that is can change the
// verdict, and the larger a container grows, the fewer writes are read at all.
import { sql, type SqlBool } from 'kysely';
import type { Queryable } from '../../../../adapters/database/database.js';
import type { ContainerRow } from '../../../../adapters/database/tables.js';
import { sumBy, toBatches } from '../../../../common/collections.js';
import { entriesOf, INDEXED_KINDS } from '../../../core/entries/entry-lookup.js';
import { loadPreviews, type Preview } from '../../../core/entries/previews.js';
import { analyzeEach, passageOf } from '../text/entry-text.js';
import { confirmForeign, mayBeForeign, proseOf } from '../text/prose.js';

const SAMPLE_SIZE = 256;
const ENTRIES_PER_QUERY = 64;
/** A prime, and the prime over the golden ratio, whose multiples spread evenly at any stride. */
const [MODULUS, FACTOR] = [16_777_213, 10_368_887];

/** Of the sample's prose, in bytes. */
const MIN_SHARE = 0.1;
/** A greeting or a quotation moves nothing, however little else there is. */
const MIN_ENTRIES = 3;
const MIN_BYTES = 150;

const cutoffOf = ({ eligible_count: count }: ContainerRow): number =>
  Math.ceil(MODULUS * Math.min(1, SAMPLE_SIZE / count));

const proseOfEntry = (entry: Preview): string => proseOf(passageOf(entry).text);

/** Whether these new entries may have made the container multilingual. */
export function mayChangeVerdict(container: ContainerRow, entries: Preview[]): boolean {
  const cutoff = cutoffOf(container);
  return entries.some(
    (entry) =>
      ((entry.revision % MODULUS) * FACTOR) % MODULUS < cutoff && mayBeForeign(proseOfEntry(entry)),
  );
}

async function sampleProse(db: Queryable, container: ContainerRow): Promise<string[]> {
  const [modulus, factor] = [sql.lit(MODULUS), sql.lit(FACTOR)];
  const place = sql`((revision % ${modulus}) * ${factor}) % ${modulus}`;
  const rows = await entriesOf(db, container.id)
    .select('revision')
    .where(sql<SqlBool>`${place} < ${cutoffOf(container)}`)
    .where('kind', 'in', INDEXED_KINDS)
    // The parts of large entries are not in the count.
    .limit(4 * SAMPLE_SIZE)
    .execute();
  const texts: string[] = [];
  for (const batch of toBatches(rows, ENTRIES_PER_QUERY)) {
    const revisions = batch.map(({ revision }) => revision);
    texts.push(
      ...(await analyzeEach(await loadPreviews(db, container.id, revisions), proseOfEntry)),
    );
  }
  return texts;
}

export async function hasForeignShare(db: Queryable, container: ContainerRow): Promise<boolean> {
  const bytesOf = (texts: string[]): number => sumBy(texts, (text) => Buffer.byteLength(text));
  const all = await sampleProse(db, container);
  const minBytes = Math.max(MIN_BYTES, MIN_SHARE * bytesOf(all));
  const isEnough = (texts: string[]): boolean =>
    texts.length >= MIN_ENTRIES && bytesOf(texts) >= minBytes;
  const suspects = all.filter(mayBeForeign);
  return isEnough(suspects) && isEnough(await confirmForeign(suspects));
}
