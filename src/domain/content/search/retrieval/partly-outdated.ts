import { sumBy } from '../../../../common/collections.js';
import { spansOf, type Span } from '../../../core/entries/outdated-spans.js';
import type { Preview } from '../../../core/entries/previews.js';
import { documentTerms } from '../text/analyzer.js';
import type { ChainEdge } from './chains.js';

/** If the query's words do not decide, an update counts when it outdates this much of the note. */
const MIN_OUTDATED_SHARE = 1 / 3;

function asksAbout(
  spans: Span[],
  { content }: Preview,
  update: string,
  queryTerms: ReadonlyMap<string, number>,
): boolean {
  const outdated = spans.map((span) => content.slice(...span)).join(' ');
  const keptStarts = [0, ...spans.map(([, end]) => end)];
  const kept = keptStarts.map((start, i) => content.slice(start, spans[i]?.[0]));
  const weightIn = (text: string): number =>
    sumBy([...documentTerms(text).keys()], (term) => queryTerms.get(term) ?? 0);
  const lead = weightIn(`${outdated} ${update}`) - weightIn(kept.join(' '));
  const isTie = Math.abs(lead) < 1e-9;
  return isTie ? outdated.length >= content.length * MIN_OUTDATED_SHARE : lead > 0;
}

/** Leaves out the updates of a part of a note, unless the query asks about that part. */
export function updatesAskedAbout(
  edges: ChainEdge[],
  candidates: ReadonlyMap<string, Preview>,
  queryTerms: ReadonlyMap<string, number>,
): ChainEdge[] {
  return edges.filter((edge) => {
    const spans = spansOf(edge);
    if (!spans) return true;
    const note = candidates.get(edge.to_id);
    const update = candidates.get(edge.from_id)?.content ?? '';
    return note !== undefined && asksAbout(spans, note, update, queryTerms);
  });
}
