import type { Queryable } from '../../../../adapters/database/database.js';
import type { BackgroundWork } from '../../../../adapters/models/models.js';
import type { Annotator } from '../annotator.js';
import { analyzedText } from '../pending-entries.js';
import type { ComparedEntries } from './neighbours.js';
import type { JudgedPair } from './provenance-graph.js';

/** Keeps versions in a chain: C does not supersede A if it supersedes B, and B supersedes A. */
async function withoutShortcuts(
  db: Queryable,
  containerId: string,
  pairs: JudgedPair[],
): Promise<JudgedPair[]> {
  const updates = pairs.filter(({ verdict }) => verdict?.label === 'supersedes');
  if (updates.length < 2) return pairs;
  const stored = await db
    .selectFrom('edges')
    .select(['from_id', 'to_id'])
    .where('container_id', '=', containerId)
    .where(
      'from_id',
      'in',
      updates.map(({ earlier }) => earlier.id),
    )
    .where('type', '=', 'supersedes')
    .execute();
  const links = new Set([
    ...stored.map((edge) => `${edge.from_id} ${edge.to_id}`),
    ...updates.map(({ later, earlier }) => `${later.id} ${earlier.id}`),
  ]);
  const isShortcut = ({ later, earlier }: JudgedPair): boolean =>
    updates.some(
      (step) => step.later.id === later.id && links.has(`${step.earlier.id} ${earlier.id}`),
    );
  return pairs.map((pair) =>
    updates.includes(pair) && isShortcut(pair) ? { ...pair, verdict: undefined } : pair,
  );
}

/** Has the annotator label the pairs that have no verdict yet. */
export async function judgePairs(
  { db, annotator }: { db: Queryable; annotator: Annotator },
  pairs: ComparedEntries[],
  work: BackgroundWork,
): Promise<JudgedPair[]> {
  const verdicts = await annotator.classifyPairs(
    pairs
      .filter(({ verdict }) => !verdict)
      .map(({ earlier, later, cosine }) => ({
        earlier: analyzedText(earlier),
        later: analyzedText(later),
        cosine,
      })),
    work,
  );
  const judged = pairs.map((pair) => ({ ...pair, verdict: pair.verdict ?? verdicts.shift() }));
  return withoutShortcuts(db, work.containerId, judged);
}
