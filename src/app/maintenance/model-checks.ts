import { lacksSize, sizeOf, withoutSize } from '../../adapters/models/endpoint-model-id.js';
import type { LanguageModel } from '../../adapters/models/language-model.js';
import { SAMPLE_SEARCH, type EmbeddingModelId, type Models } from '../../adapters/models/models.js';
import type { Queryable } from '../../adapters/database/database.js';
import type { ContainerRow } from '../../adapters/database/tables.js';
import { getSearchState } from '../../domain/content/search/indexing/search-state.js';
import { unfinishedJobs } from '../../domain/core/jobs/job-lookup.js';
import { summarize } from '../../domain/content/search/indexing/chunk-summaries.js';
import { cosine } from '../../domain/content/search/retrieval/query-vector.js';
import { note, problem, type Finding } from './findings.js';

const { query, passages } = SAMPLE_SEARCH;

function assertRanked(model: string, [answer, other]: number[]): void {
  if (answer! > other!) return;
  throw new Error(`The ${model} ranks an unrelated passage as high as the answer to a query`);
}

/** Runs a sample search, and resolves to the id under which vectors would be stored now. */
export async function tryEmbedder(models: Models): Promise<EmbeddingModelId> {
  const id = await models.identifyEmbedder();
  const asked = await models.embedQuery(id, query);
  const texts = passages.map((text) => ({ text }));
  const vectors = await models.embedPassages(id, texts, { containerId: '' });
  assertRanked(
    'embedding model',
    vectors.map(([vector]) => cosine(asked, vector!)),
  );
  return id;
}

export async function tryReranker(models: Models): Promise<void> {
  assertRanked('reranker', await models.reranker(false).rerank(query, passages));
}

export async function tryLanguageModel(model: LanguageModel): Promise<void> {
  await summarize(model, passages.join(' '));
}

/** Compares the container's vectors with those that the model gives now, if it answers. */
export async function checkVectors(
  db: Queryable,
  { id }: ContainerRow,
  current: EmbeddingModelId | undefined,
): Promise<Finding[]> {
  const { serving, next } = await getSearchState(db, id);
  const wanted = (next ?? serving)?.model;
  if (wanted === undefined) return [];
  const reindex = `run \`stowage reindex ${id}\``;
  const isSameModel = current !== undefined && withoutSize(wanted) === withoutSize(current);
  if (isSameModel && wanted !== current && !lacksSize(wanted)) {
    const message = `The embedding endpoint gives vectors of ${sizeOf(current)} dimensions, and the index holds ones of ${sizeOf(wanted)}`;
    return [problem(id, message, `Bring the old model back, or ${reindex} to embed again.`)];
  }
  if (!next) return [];
  return (await unfinishedJobs(db, id, ['reindex'])).length > 0
    ? [note(id, 'It is being reindexed for another embedding model', 'The old index serves.')]
    : [
        problem(
          id,
          'Its reindex for another embedding model has stopped',
          `Retry it, or ${reindex}.`,
        ),
      ];
}
