import { truncateToBytes } from '../split-text.js';
import type { Sequence } from './batch.js';
import { BLOCK_BYTES, type TextModel } from './text-model.js';

/** Pairs the query with each passage, truncated to fit the model. */
export function* pairSequences(
  model: TextModel,
  query: string,
  passages: string[],
): Generator<Sequence> {
  const queryTokens = model
    .encode(truncateToBytes(query, BLOCK_BYTES / 4))
    .slice(0, Math.floor(model.maxTokens / 4));
  const [before, between, after] = model.pair;
  const first = [...before, ...queryTokens, ...between];
  const room = model.maxTokens - first.length - after.length;
  // Longest first, so that the workers finish together.
  const order = [...passages.entries()].sort(([, a], [, b]) => b.length - a.length);
  for (const [item, passage] of order) {
    const tokens = model.encode(truncateToBytes(passage, BLOCK_BYTES)).slice(0, room);
    yield { item, ids: [...first, ...tokens, ...after], secondStart: first.length };
  }
}
