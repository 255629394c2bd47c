// Scores a container that holds a collection. Needs nothing from the run that loaded it.
import { sumBy } from '#dist/common/collections.js';
import type { BeirQuery, Collection } from './beir.js';

const CUTOFF = 10;
/** Several chunks of one document can match. */
const MATCHES_FOR_DOCUMENTS = 30;

export interface Outcome {
  recall: number;
  ndcg: number;
  milliseconds: number;
}

export function judge(documentIds: string[], { relevant }: BeirQuery, depth = CUTOFF) {
  const grades = [...new Set(documentIds)].slice(0, depth).map((id) => relevant.get(id) ?? 0);
  const ideal = [...relevant.values()].toSorted((a, b) => b - a).slice(0, depth);
  const gain = (list) => list.reduce((sum, grade, rank) => sum + grade / Math.log2(rank + 2), 0);
  return {
    recall: grades.filter(Boolean).length / relevant.size,
    ndcg: gain(grades) / gain(ideal),
  };
}

/** Maps a match to its document by its text, which is the whole document or a chunk of it. */
export function documentFinder({ documents }: Collection): (match) => string {
  const known = new Map(documents.map(({ id, write }) => [write.content, id]));
  return ({ content }) => {
    if (!known.has(content)) {
      known.set(content, documents.find(({ write }) => write.content.includes(content)).id);
    }
    return known.get(content);
  };
}

export function limitFor({ isConversation }: Collection): number {
  return isConversation ? CUTOFF : MATCHES_FOR_DOCUMENTS;
}

/** At most `count` queries, evenly spread. */
export function sampleOf(queries: BeirQuery[], count = Infinity): BeirQuery[] {
  const length = Math.min(count, queries.length);
  return Array.from({ length }, (_, at) => queries[Math.floor((at * queries.length) / length)]);
}

export async function scoreCollection(
  container,
  collection: Collection,
  queries = collection.queries,
): Promise<Outcome[]> {
  const documentOf = documentFinder(collection);
  const limit = limitFor(collection);
  const outcomes: Outcome[] = [];
  for (const query of queries) {
    const start = performance.now();
    const matches = await container.search(query.text, { limit });
    const milliseconds = performance.now() - start;
    outcomes.push({ ...judge(matches.map(documentOf), query), milliseconds });
  }
  return outcomes;
}

/** A match's score after each stage, from the components that `explain` shows. */
const STAGES = {
  keywords: ({ keywords }) => keywords,
  vectors: ({ vectors }) => vectors,
  ...Object.fromEntries(
    [
      'fused',
      'neighbours',
      'speaker',
      'answer',
      'date',
      'reranker',
      'languageModel',
      'superseding',
      'past',
    ].map((name, at, names) => [
      at === 0 ? name : `+ ${name}`,
      ({ parts }) => sumBy(names.slice(0, at + 1), (part) => parts[part] ?? 0),
    ]),
  ),
};

/** Orders each query's best hundred matches by every stage in turn. */
export async function scoreStages(container, collection: Collection, queries: BeirQuery[]) {
  const documentOf = documentFinder(collection);
  const outcomes = [];
  for (const query of queries) {
    const matches = await container.search(query.text, { limit: 100, explain: true });
    for (const [stage, scoreOf] of Object.entries(STAGES)) {
      const ordered = matches.toSorted(
        (a, b) => scoreOf(b._meta.wire.ranking) - scoreOf(a._meta.wire.ranking),
      );
      outcomes.push({ stage, ...judge(ordered.map(documentOf), query) });
    }
  }
  return outcomes;
}

export function meanOf(outcomes, measure: 'recall' | 'ndcg'): number {
  return Number((sumBy(outcomes, (each) => each[measure]) / outcomes.length).toFixed(3));
}

export function summarize(outcomes: Outcome[]) {
  const times = outcomes.map((each) => each.milliseconds).toSorted((a, b) => a - b);
  const percentile = (share) => Math.round(times[Math.floor(share * (times.length - 1))]);
  return {
    queries: outcomes.length,
    recall: meanOf(outcomes, 'recall'),
    ndcg: meanOf(outcomes, 'ndcg'),
    medianMs: percentile(0.5),
    p95Ms: percentile(0.95),
  };
}
