import { knownBaseline } from '../../../adapters/models/default-models.js';
import type { Graph } from '../../../adapters/database/analysis-tables.js';
import type { EntryRow, JobRow } from '../../../adapters/database/tables.js';
import { getAnalysisState, type AnalysisState } from '../../content/analysis/analysis-state.js';
import { commitBatch, type AnalyzedBatch } from '../../content/analysis/commit-batch.js';
import { listEntityTypes } from '../../content/analysis/entities/list-entities.js';
import { languageModelAnnotator } from '../../content/analysis/language-model-annotator.js';
import { localAnnotator } from '../../content/analysis/local-annotator.js';
import { getSearchState, type SearchState } from '../../content/search/indexing/search-state.js';
import {
  affordableEntries,
  analysisBlocker,
  chargeForAnalysis,
} from '../usage/analysis-charges.js';
import {
  indexedThrough,
  isAnalyzedFor,
  nextBatch,
  analyzedText,
  type RevisionRange,
} from '../../content/analysis/pending-entries.js';
import { judgePairs } from '../../content/analysis/provenance/judge-pairs.js';
import { findNeighbours } from '../../content/analysis/provenance/neighbours.js';
import { groupBy } from '../../../common/collections.js';
import { StowageError } from '../../../common/errors.js';
import { sleep } from '../../../common/time.js';
import { getContainer } from '../../core/containers/containers.js';
import { closeJob } from '../../core/jobs/job-queue.js';
import { changeForJob } from '../../core/jobs/job-runs.js';
import { readBalance, type CreditFloor } from '../organizations/credits.js';
import type { Models } from '../../../adapters/models/models.js';
import type { LanguageModel } from '../../../adapters/models/language-model.js';
import type { SearchIndex } from '../../../adapters/search-index/search-index.js';
import type { Limits } from '../../../common/limits.js';
import type { Store } from '../../core/containers/store.js';
import type { WorkOptions } from '../../core/jobs/work-options.js';
import type { CatchUp } from '../../content/search/indexing/index-sync.js';

const INDEXING_CHECK_MS = 250;

export interface AnalysisDependencies {
  store: Store;
  index: SearchIndex;
  catchUp: CatchUp;
  models: Models;
  languageModel?: LanguageModel;
  creditFloor: CreditFloor;
  limits: Limits;
}

type Subject = Pick<SearchState, 'containerId' | 'serving'> & Pick<AnalysisState, 'graphs'>;

async function analyzeBatch(
  { store: { db }, index, models, languageModel }: AnalysisDependencies,
  { containerId, graphs, serving }: Subject,
  pending: RevisionRange,
  affordable: number,
  attempt: Pick<WorkOptions, 'signal' | 'hasKeptFailing'>,
): Promise<AnalyzedBatch> {
  const local = localAnnotator(models.analysis);
  const annotator = languageModel ? languageModelAnnotator(languageModel, local) : local;
  const work = { containerId, ...attempt };
  const size = Math.min(annotator.batchSize, affordable);
  const { entries, ...range } = await nextBatch(db, containerId, pending, size);
  const entriesFor = (graph: Graph): EntryRow[] =>
    graphs.includes(graph) ? entries.filter((entry) => isAnalyzedFor(graph, entry)) : [];
  const byGraph = { entity: entriesFor('entity'), provenance: entriesFor('provenance') };

  // A language model is shown the known types, so each scope is asked about by itself.
  const inScopes = groupBy(byGraph.entity, (entry) => entry.scope);
  byGraph.entity = [...inScopes.values()].flat();
  const entities: AnalyzedBatch['entities'] = [];
  for (const [scope, some] of inScopes) {
    const knownTypes = await listEntityTypes(db, containerId, scope);
    entities.push(...(await annotator.findEntities(some.map(analyzedText), knownTypes, work)));
  }

  const baseline = (serving && knownBaseline(serving.model)) ?? 0;
  const pairs = serving
    ? await findNeighbours({ db, index }, { serving, baseline }, byGraph.provenance, annotator)
    : [];
  return {
    ...range,
    entries: byGraph,
    entities,
    pairs: await judgePairs({ db, annotator }, pairs, work),
  };
}

/** Other calls spent the credits meanwhile. The next iteration takes a smaller batch, or stops. */
function ignoreSpentCredits(error: unknown): void {
  if (!(error instanceof StowageError && error.code === 'INSUFFICIENT_CREDITS')) throw error;
}

/**
 * Analyzes and charges for what was pending when the pass began. Resolves to whether it is done.
 */
export async function analyzeEntries(
  dependencies: AnalysisDependencies,
  job: JobRow,
  { hasTime, onProgress, ...attempt }: WorkOptions,
): Promise<boolean> {
  const { store, catchUp, creditFloor, limits } = dependencies;
  do {
    const state = await getAnalysisState(store.db, job.container_id);
    onProgress(state.analyzedCount, state.analyzedCount + state.pendingCount);
    const after = state.analyzedRevision;
    if (after >= job.last_revision || state.pendingCount === 0) return true;

    const through = Math.min(job.last_revision, await indexedThrough(store.db, job.container_id));
    if (through <= after) {
      await sleep(INDEXING_CHECK_MS, attempt.signal);
      continue;
    }
    // Read only now: the jobs that have just ended may have chosen the model and moved the index.
    const { containerId, serving, indexedRevision } = await getSearchState(
      store.db,
      job.container_id,
    );
    if (serving && !(await catchUp(serving, indexedRevision, hasTime))) return false;

    const container = await getContainer(store.db, containerId);
    const balance = await readBalance(store.db, container.organization_id);
    const blocker = analysisBlocker(container, state, { balance, floor: creditFloor, limits });
    if (blocker) {
      await changeForJob(store, job, (change, current) =>
        closeJob(change, current, 'cancelled', blocker),
      );
      return true;
    }

    const affordable = affordableEntries(state, balance, creditFloor);
    const subject = { containerId, serving, graphs: state.graphs };
    const batch = await analyzeBatch(
      dependencies,
      subject,
      { after, through },
      affordable,
      attempt,
    );
    await changeForJob(store, job, async (change) =>
      chargeForAnalysis(change, await commitBatch(change, batch), creditFloor),
    ).catch(ignoreSpentCredits);
    await sleep(0);
  } while (hasTime());
  return false;
}
