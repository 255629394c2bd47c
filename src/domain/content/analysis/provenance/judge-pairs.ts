import type { Queryable } from '../../../../adapters/database/database.js';
import type { BackgroundWork } from '../../../../adapters/models/models.js';
import type { Annotator } from '../annotator.js';
import { analyzedText } from '../pending-entries.js';
import type { ComparedEntries } from './neighbours.js';
import type { JudgedPair } from './provenance-graph.js';
import { pruneConflicts } from './prune-conflicts.js';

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
  const judged = pairs.map((pair) => {
    const verdict = pair.verdict ?? verdicts.shift();
    // JSON is read as lines of keys and values, so the offsets would not fit its content.
    const isReadAsStored = analyzedText(pair.earlier) === pair.earlier.content;
    return {
      ...pair,
      verdict: verdict && !isReadAsStored ? { ...verdict, spans: undefined } : verdict,
    };
  });
  return pruneConflicts(db, work.containerId, judged, annotator.maxConflictGap);
}
