/** Consecutive revisions, both ends included. */
export interface RevisionSpan {
  first: number;
  last: number;
}

/** Whether the revision is in one of the spans, which must ascend and not overlap. */
export function isInSpans(spans: readonly RevisionSpan[] | undefined, revision: number): boolean {
  for (let [low, high] = [0, spans?.length ?? 0]; low < high;) {
    const middle = (low + high) >>> 1;
    const { first, last } = spans![middle]!;
    if (revision < first) high = middle;
    else if (revision > last) low = middle + 1;
    else return true;
  }
  return false;
}
