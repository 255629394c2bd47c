import { isolateBadItems } from '../../../../adapters/models/isolate-bad-items.js';
import { rethrowAsOutage } from '../../../../adapters/models/model-errors.js';
import {
  PROBE_TEXT,
  type BackgroundWork,
  type Models,
} from '../../../../adapters/models/models.js';
import type { Queryable } from '../../../../adapters/database/database.js';
import { takeWithin } from '../../../../common/collections.js';
import { describeError } from '../../../../common/errors.js';
import { ENTRY_SIZE, entriesOf, INDEXED_KINDS } from '../../../core/entries/entry-lookup.js';
import { loadPreviews, type Preview } from '../../../core/entries/previews.js';
import { storeFailure } from '../../../core/jobs/failures.js';
import { embeddingStates, type Embedded } from './embedding-rows.js';
import { withSpacedNames } from '../text/camel-case.js';
import { needsEmbedding, passageOf } from '../text/entry-text.js';
import type { Generation } from './search-state.js';

const BATCH_ENTRIES = 512;
/** About a second of work for the default model, which is the most that a crash loses. */
const BATCH_BYTES = 64 * 1024;
/**
 * Bounds what a query reads, even if the database sorts the range before it takes the first rows.
 */
const BATCH_REVISIONS = 2048;

export interface EmbeddedBatch {
  embedded: Embedded[];
  /** The entries that the model read. */
  read: Preview[];
  /** The last revision that the batch covers. */
  through: number;
  isLast: boolean;
}

export interface EmbeddingWork extends Omit<BackgroundWork, 'containerId'> {
  /** Finds stored vectors that can be reused, by entry revision. */
  findReusable?: (revisions: number[]) => Promise<Map<number, Float32Array[]>>;
}

/** Embeds the entries. One that makes the model fail gets an error in place of vectors. */
function embedEach(
  models: Models,
  model: string,
  entries: Preview[],
  work: BackgroundWork,
): Promise<Embedded[]> {
  return isolateBadItems<Preview, Embedded>(
    entries,
    {
      async run(some) {
        const passages = some
          .map(passageOf)
          .map((each) => ({ ...each, text: withSpacedNames(each.text) }));
        const vectors = await models.embedPassages(model, passages, work);
        return some.map(({ revision }, at) => ({
          entryRevision: revision,
          vectors: vectors[at]!,
          error: null,
        }));
      },
      probe: () => models.embedPassages(model, [{ text: PROBE_TEXT }], work).catch(rethrowAsOutage),
      giveUp: ({ revision }, error) => ({
        entryRevision: revision,
        vectors: [],
        error: storeFailure({ code: 'MODEL_REFUSED', cause: describeError(error) }),
      }),
    },
    work,
  );
}

/** Embeds the next entries that the generation lacks or holds a failure for. Nothing is saved. */
export async function embedNextBatch(
  { db, models }: { db: Queryable; models: Models },
  target: Generation,
  range: { after: number; through: number; jobId?: string },
  { findReusable, ...work }: EmbeddingWork,
): Promise<EmbeddedBatch> {
  const { containerId, model } = target;
  const end = Math.min(range.through, range.after + BATCH_REVISIONS);
  const upcoming = await entriesOf(db, containerId)
    .select(['revision', ENTRY_SIZE.as('size')])
    .where('revision', '>', range.after)
    .where('revision', '<=', end)
    .where('kind', 'in', INDEXED_KINDS)
    .$if(range.jobId !== undefined, (query) => query.where('job_id', '=', range.jobId!))
    .orderBy('revision')
    .limit(BATCH_ENTRIES)
    .execute();
  const scanned = upcoming.map((entry) => entry.revision);
  const states = await embeddingStates(db, target, scanned);
  const waiting = upcoming.filter(({ revision }) => states.get(revision) !== 'embedded');
  const revisions = takeWithin(waiting, BATCH_BYTES).map((entry) => entry.revision);
  const scannedThrough = scanned.length === BATCH_ENTRIES ? scanned.at(-1)! : end;
  const through = revisions.length < waiting.length ? revisions.at(-1)! : scannedThrough;

  const reusable = await findReusable?.(revisions);
  const withText: Preview[] = [];
  const embedded: Embedded[] = [];
  for (const entry of await loadPreviews(db, containerId, revisions)) {
    const vectors = needsEmbedding(entry) ? reusable?.get(entry.revision) : [];
    if (vectors) embedded.push({ entryRevision: entry.revision, vectors, error: null });
    else withText.push(entry);
  }
  embedded.push(...(await embedEach(models, model, withText, { ...work, containerId })));
  embedded.sort((a, b) => a.entryRevision - b.entryRevision);
  return { embedded, read: withText, through, isLast: through === range.through };
}
