// Moves containers to another embedding model. The old index serves until the new one has caught up.
import { lacksSize, sizeOf, withoutSize } from '../../../../adapters/models/endpoint-model-id.js';
import type { JobRow } from '../../../../adapters/database/tables.js';
import { SECOND, withTimeout } from '../../../../common/time.js';
import type { Models } from '../../../../adapters/models/models.js';
import type { SearchIndex } from '../../../../adapters/search-index/search-index.js';
import type { WorkOptions } from '../../../core/jobs/work-options.js';
import {
  advanceIndexedRevision,
  clearRetiredModels,
  getSearchState,
  listSearchStates,
  startNextGeneration,
  switchGeneration,
  type Generation,
  type SearchState,
} from './search-state.js';
import { changeContainer, type Change } from '../../../core/containers/change.js';
import { getContainer } from '../../../core/containers/containers.js';
import type { Store } from '../../../core/containers/store.js';
import { unfinishedJobs } from '../../../core/jobs/job-lookup.js';
import { addToJob, updateJob } from '../../../core/jobs/job-queue.js';
import { changeForJob } from '../../../core/jobs/job-runs.js';
import { embedNextBatch, type EmbeddingWork } from './embed-entries.js';
import {
  deleteRetiredEmbeddings,
  embeddingsOf,
  saveEmbeddings,
  vectorsOfSize,
} from './embedding-rows.js';
import { trackEmbedding } from './embedding-progress.js';
import type { CatchUp } from './index-sync.js';
import { cancelReindexes, findMove, isMove, judgeLanguage } from './language-move.js';

const PROBE_TIMEOUT = 15 * SECOND;

/** Whether the model made the index with this id. If its vector size is unknown, any size matches. */
function isMadeBy(id: string, model: string): boolean {
  return !lacksSize(id) && (id === model || withoutSize(id) === model);
}

function isOutdated({ serving, next }: SearchState, model: string): boolean {
  if (next) return next.model !== model && !isMadeBy(next.model, model);
  return serving !== undefined && !isMadeBy(serving.model, model);
}

type Embedders = Pick<Models, 'embeddingModel' | 'multilingualEmbedder'>;

function wantedModel({ language }: SearchState, models: Embedders): string {
  return language === 'multilingual' ? models.multilingualEmbedder : models.embeddingModel;
}

/** If the wanted model serves already, this only abandons the generation that was being built. */
function buildWith(change: Change, state: SearchState, model: string): Promise<void> {
  return startNextGeneration(change, state, isMadeBy(state.serving!.model, model) ? null : model);
}

/** `identified` is the configured model's id with its vector size, if that is known. */
async function beginReindex(change: Change, models: Embedders, identified?: string): Promise<void> {
  const { db, container } = change;
  const state = await getSearchState(db, container.id);
  const wanted = wantedModel(state, models);
  const model = wanted === models.embeddingModel ? (identified ?? wanted) : wanted;
  // A move follows the configured models by itself.
  if (!isOutdated(state, model) || (await findMove(db, container.id))) return;
  await cancelReindexes(change, 'The embedding model changed again');
  await buildWith(change, state, model);
  await addToJob(change, { type: 'reindex' });
}

/**
 * Judges the containers whose language is unknown, and starts a reindex of each whose index was made
 * by another model.
 */
export async function reindexOutdatedContainers(store: Store, models: Embedders): Promise<number> {
  let outdated = 0;
  for (const state of await listSearchStates(store.db)) {
    const { containerId, language } = state;
    if (language === 'unknown')
      await judgeLanguage(store, await getContainer(store.db, containerId));
    if (!isOutdated(state, wantedModel(state, models))) continue;
    await changeContainer(store, containerId, (change) => beginReindex(change, models));
    outdated += 1;
  }
  return outdated;
}

/** Fetches the models that a move needs, and resolves to the checkpoint to go on from. */
async function aimMove(
  { store, models }: { store: Store; models: Models },
  job: JobRow,
  signal: AbortSignal,
): Promise<number> {
  const container = await getContainer(store.db, job.container_id);
  await judgeLanguage(store, container, { isMoving: true });
  const { language } = await getSearchState(store.db, container.id);
  if (language === 'multilingual') await models.prepareMultilingual(signal);
  return changeForJob(store, job, async (change, current) => {
    const state = await getSearchState(change.db, container.id);
    const model = wantedModel(state, models);
    if (isOutdated(state, model)) {
      await buildWith(change, state, model);
      await updateJob(change, current, { checkpoint: 0 });
    }
    return current.checkpoint;
  });
}

/**
 * Starts a reindex if the endpoint's vectors have changed size, and resumes one that was stopped.
 * Only an operator's rebuild does so: one misconfigured server must not cause a whole reindex.
 */
export async function reindexIfOutdated(
  { store, models }: { store: Store; models: Models },
  job: JobRow,
  signal: AbortSignal,
): Promise<void> {
  // An index can be rebuilt while the model is down.
  const model = await withTimeout(PROBE_TIMEOUT, models.identifyEmbedder(signal)).catch(
    () => models.embeddingModel,
  );
  await changeForJob(store, job, async (change) => {
    const { db, container } = change;
    await beginReindex(change, models, model);
    if (!(await getSearchState(db, container.id)).next) return;
    const running = await unfinishedJobs(db, container.id, ['reindex']);
    if (running.length === 0) await addToJob(change, { type: 'reindex' });
  });
}

/** An endpoint may be down when a reindex begins, so its first step asks for the size. */
async function learnSize(
  { store, models }: { store: Store; models: Models },
  job: JobRow,
  signal: AbortSignal,
): Promise<void> {
  const model = await models.identifyEmbedder(signal);
  await changeForJob(store, job, async (change, current) => {
    const state = await getSearchState(change.db, job.container_id);
    if (state.next?.model !== withoutSize(model)) return;
    await startNextGeneration(change, state, model);
    await updateJob(change, current, { checkpoint: 0 });
  });
}

/** If the model is the same, and only its size was not stored, vectors of that size are kept. */
function reusableVectors(
  { db }: Store,
  { serving }: SearchState,
  model: string,
): EmbeddingWork['findReusable'] {
  const size = sizeOf(model);
  if (!size || serving?.model !== withoutSize(model)) return undefined;
  return (revisions) => vectorsOfSize(db, serving, revisions, size);
}

/**
 * Switches to the next generation once it has every entry that the serving one has. Entries that
 * are in neither will be embedded by their own jobs, with the new model.
 */
async function switchIfAhead(change: Change, next: Generation, reached: number): Promise<boolean> {
  const { db, container } = change;
  const state = await getSearchState(db, container.id);
  const serving = state.serving!;
  if (serving.generation === next.generation) {
    await advanceIndexedRevision(change, container.revision);
    return true;
  }
  const missing = await embeddingsOf(db, serving)
    .select('pieces')
    .where('entry_revision', '>', reached)
    .limit(1)
    .executeTakeFirst();
  if (missing) return false;
  const { pieces } = await embeddingsOf(db, next)
    .select(({ fn }) => fn.sum<number | null>('pieces').as('pieces'))
    .executeTakeFirstOrThrow();
  await switchGeneration(change, state, next, pieces ?? 0);
  return true;
}

/**
 * Embeds and indexes everything with the next model, while the old index serves. Retried after the
 * switch, it embeds the entries that the model had refused.
 */
export async function buildNextIndex(
  {
    store,
    models,
    index,
    catchUp,
  }: { store: Store; models: Models; index: SearchIndex; catchUp: CatchUp },
  job: JobRow,
  { hasTime, onProgress, ...work }: WorkOptions,
): Promise<boolean> {
  const progress = await trackEmbedding(store.db, job, onProgress);
  let after = isMove(job) ? await aimMove({ store, models }, job, work.signal) : job.checkpoint;
  do {
    const state = await getSearchState(store.db, job.container_id);
    const model = state.next?.model ?? null;
    if (model === null && job.run === 1) return true;
    if (model === models.embeddingModel && lacksSize(model)) {
      await learnSize({ store, models }, job, work.signal);
      return false;
    }
    const next = state.next ?? state.serving!;
    // An abandoned attempt with this model may have left an index behind.
    if (model !== null && after === 0) await index.drop(next);

    const range = { after, through: state.revision };
    const findReusable = reusableVectors(store, state, next.model);
    const batch = await embedNextBatch({ db: store.db, models }, next, range, {
      ...work,
      findReusable,
    });
    after = batch.through;
    const savedAt = await changeForJob(store, job, async (change, current) => {
      await saveEmbeddings(change, next, batch.embedded);
      await updateJob(change, current, { checkpoint: after });
      return change.container.revision;
    });
    progress.add(batch.embedded.length);
    const isReady = (await catchUp(next, savedAt, hasTime)) && batch.isLast;
    if (
      isReady &&
      (await changeForJob(store, job, (change) => switchIfAhead(change, next, after)))
    ) {
      progress.finish();
      return true;
    }
  } while (hasTime());
  return false;
}

/** Drops the indexes and embeddings of models that no longer serve. Resolves to whether it is done. */
export async function dropRetiredIndexes(
  { store, index }: { store: Store; index: SearchIndex },
  job: JobRow,
  { hasTime, onProgress }: WorkOptions,
): Promise<boolean> {
  const { containerId, serving, next, retiredModels, lastGeneration } = await getSearchState(
    store.db,
    job.container_id,
  );
  for (const model of retiredModels) {
    if (model !== serving?.model && model !== next?.model) await index.drop({ containerId, model });
  }
  let done = 0;
  for (let generation = 0; generation <= lastGeneration; generation++) {
    if (generation === serving?.generation) continue;
    for (let deleted = 1; deleted > 0;) {
      if (!hasTime()) return false;
      deleted = await changeForJob(store, job, (change) =>
        deleteRetiredEmbeddings(change, generation),
      );
      onProgress((done += deleted), null);
    }
  }
  await changeForJob(store, job, clearRetiredModels);
  onProgress(done, done);
  return true;
}
