import type { Passage } from '../models.js';
import { truncateToBytes, splitText } from '../split-text.js';
import type { Sequence } from './batch.js';
import { BLOCK_BYTES, windowsOf, type TextModel } from './text-model.js';

export function querySequence(model: TextModel, query: string): Sequence {
  const tokens = model.encode(model.queryPrefix + truncateToBytes(query, BLOCK_BYTES));
  const [before, after] = model.single;
  const room = model.maxTokens - before.length - after.length;
  return { item: 0, ids: [...before, ...tokens.slice(0, room), ...after] };
}

/** Splits each passage into pieces that fit the model, tokenizing lazily. */
export function* passageSequences(model: TextModel, passages: Passage[]): Generator<Sequence> {
  const [before, after] = model.single;
  for (const [item, { context = '', text }] of passages.entries()) {
    const prefix = model
      .encode(model.passagePrefix + truncateToBytes(context, BLOCK_BYTES))
      .slice(0, Math.floor(model.maxTokens / 4));
    const room = model.maxTokens - prefix.length - before.length - after.length;
    for (const block of splitText(text, BLOCK_BYTES)) {
      for (const piece of windowsOf(model.encode(block), room, Math.floor(room / 10))) {
        yield { item, ids: [...before, ...prefix, ...piece, ...after] };
      }
    }
  }
}
