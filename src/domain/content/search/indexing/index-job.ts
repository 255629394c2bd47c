// The work of jobs that embed entries and keep a container's index up to date.
import { lacksSize, withoutSize } from '../../../../adapters/models/endpoint-model-id.js';
import type { JobRow } from '../../../../adapters/database/tables.js';
import { outageOf, OutageError } from '../../../../common/errors.js';
import type { Models } from '../../../../adapters/models/models.js';
import type { SearchIndex } from '../../../../adapters/search-index/search-index.js';
import type { Store } from '../../../core/containers/store.js';
import type { WorkOptions } from '../../../core/jobs/work-options.js';
import { advanceIndexedRevision, getSearchState, languageInEffect } from './search-state.js';
import { changeContainer } from '../../../core/containers/change.js';
import { countEmbeddedParts } from '../../files/file-rows.js';
import { updateJob } from '../../../core/jobs/job-queue.js';
import { changeForJob } from '../../../core/jobs/job-runs.js';
import { embedNextBatch } from './embed-entries.js';
import { saveEmbeddings } from './embedding-rows.js';
import { splitNextLargeEntry } from './entry-parts.js';
import { dropIndexes, type CatchUp } from './index-sync.js';
import { ensureMove, judgeLanguage, noteNewText } from './language-move.js';
import { reindexIfOutdated } from './model-change.js';
import { trackEmbedding } from './embedding-progress.js';
import { failuresOfJob } from './embedding-failures.js';

/**
 * Commits embeddings for the job's entries, moving its checkpoint with each batch. Once it is
 * finished, `refused` counts those that the model refused.
 */
export async function embedEntries(
  { store, models }: { store: Store; models: Models },
  job: JobRow,
  { hasTime, onProgress, ...work }: WorkOptions,
): Promise<{ isFinished: boolean; refused?: number }> {
  const progress = await trackEmbedding(store.db, job, onProgress);
  let mayHaveRefusals = job.checkpoint > 0;
  let after = Math.max(job.checkpoint, job.first_revision);
  do {
    const through = await splitNextLargeEntry(store, job, after, { hasTime, signal: work.signal });
    if (through === undefined) break;
    const { containerId, serving } = await getSearchState(store.db, job.container_id);
    const target = serving ?? {
      containerId,
      model: await models.identifyEmbedder(work.signal),
      generation: 0,
    };
    const range = { after, through, jobId: job.id };
    const batch = await embedNextBatch({ db: store.db, models }, target, range, work);
    const container = await changeForJob(store, job, async (change, current) => {
      // If a reindex switched models meanwhile, the batch is embedded again.
      if (!(await saveEmbeddings(change, target, batch.embedded, { onlyIfServing: true })))
        return undefined;
      await updateJob(change, current, { checkpoint: batch.through });
      if (job.file_id) await countEmbeddedParts(change, job.file_id, batch.embedded.length);
      noteNewText(change, batch.read);
      return change.container;
    });
    if (!container) continue;
    // Before this job ends, so that the container is never seen with nothing pending.
    await judgeLanguage(store, container);
    // The first vectors are always the English model's, and a copy may be of an unfinished move.
    const isBehind = withoutSize(target.model) !== models.multilingualEmbedder;
    if (isBehind && languageInEffect(container) === 'multilingual') {
      await ensureMove(store, containerId);
    }
    after = batch.through;
    progress.add(batch.embedded.length);
    mayHaveRefusals ||= batch.embedded.some(({ error }) => error !== null);
    if (after === job.last_revision) {
      progress.finish();
      const refused = mayHaveRefusals ? (await failuresOfJob(store.db, job)).length : 0;
      return { isFinished: true, refused };
    }
  } while (hasTime());
  return { isFinished: false };
}

/** Brings the index up to all that the container has committed, this job's work included. */
export async function updateIndex(
  { store, catchUp }: { store: Store; catchUp: CatchUp },
  job: JobRow,
  { hasTime, onProgress }: WorkOptions,
): Promise<boolean> {
  const { containerId, serving, revision, indexedRevision } = await getSearchState(
    store.db,
    job.container_id,
  );
  if (!serving) return true;
  const onPosition = (position: number): void => onProgress(position, revision);
  onPosition(indexedRevision);
  const isCurrent = await catchUp(serving, revision, hasTime, onPosition).catch(
    (cause: unknown) => {
      // Vectors stored without a known size may not fit the index. A reindex is replacing them.
      const awaitsReindex = lacksSize(serving.model) && !outageOf(cause);
      throw awaitsReindex ? new OutageError('MODEL_MISMATCH', { cause }) : cause;
    },
  );
  if (!isCurrent) return false;
  await changeContainer(store, containerId, (change) => advanceIndexedRevision(change, revision));
  return true;
}

/**
 * Drops the container's indexes, and resolves to their number. A stale worker can safely repeat it,
 * because the next search or write rebuilds a missing index.
 */
export async function dropIndex(
  { store, index, models }: { store: Store; index: SearchIndex; models: Models },
  job: JobRow,
  signal: AbortSignal,
): Promise<number> {
  // A long rebuild continues as a new workflow, which must not drop what has been rebuilt.
  if (job.checkpoint > 0) return 0;
  await reindexIfOutdated({ store, models }, job, signal);
  const dropped = await dropIndexes(index, await getSearchState(store.db, job.container_id));
  await changeForJob(store, job, (change, current) =>
    updateJob(change, current, { checkpoint: change.container.revision }),
  );
  return dropped;
}
