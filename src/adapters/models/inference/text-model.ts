import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { PREPARED_FILES, type TextSettings } from '../prepared-model.js';

/**
 * The most text tokenized at once. It takes a few milliseconds, which a search may have to wait.
 */
export const BLOCK_BYTES = 4096;

/** A model's tokenizer and text settings. */
export interface TextModel extends TextSettings {
  /** The first and last special token of a text, for models that have one of each. */
  startToken: number;
  endToken: number;
  /** The special tokens before and after one text. */
  single: [number[], number[]];
  /** The special tokens before, between and after two texts. */
  pair: [number[], number[], number[]];
  encode(text: string): number[];
}

const loaded = new Map<string, TextModel>();

export function textModel(folder: string): TextModel {
  if (!loaded.has(folder)) loaded.set(folder, loadTextModel(folder));
  return loaded.get(folder)!;
}

interface AddedToken {
  id: number;
  content: string;
  special: boolean;
}

interface TokenizerDefinition {
  added_tokens: AddedToken[];
  model: { type: string };
}

const unigramModels = new Map<string, Tokenizer['model']>();

/** XLM-R's vocabulary takes 150 MB and a second to load, so models that have the same one share it. */
function createTokenizer(definition: TokenizerDefinition): Tokenizer {
  const { model, added_tokens: added } = definition;
  if (model.type !== 'Unigram') return new Tokenizer(definition, {});
  const key = createHash('sha256')
    .update(JSON.stringify([model, added]))
    .digest('hex');
  const shared = unigramModels.get(key);
  const emptied = { ...definition, model: { ...model, unk_id: 0, vocab: [['', 0]] } };
  const tokenizer = new Tokenizer(shared ? emptied : definition, {});
  tokenizer.model = shared ?? tokenizer.model;
  unigramModels.set(key, tokenizer.model);
  return tokenizer;
}

/** The runs of special tokens that the tokenizer puts around one text, or around two. */
function specialTokens(tokenizer: Tokenizer, added: AddedToken[], texts: 1 | 2): number[][] {
  const text = '\0text';
  const framed = tokenizer.post_processor?.([text], texts === 2 ? [text] : null, true);
  const runs: number[][] = [[]];
  for (const token of framed?.tokens ?? []) {
    const id = added.find(({ content }) => content === token)?.id ?? tokenizer.token_to_id(token);
    if (token === text) runs.push([]);
    else if (id === undefined) throw new Error(`The model's tokenizer has no id for ${token}`);
    else runs.at(-1)!.push(id);
  }
  return runs;
}

function loadTextModel(folder: string): TextModel {
  const read = (file: string): string => readFileSync(join(folder, file), 'utf8');
  const settings: TextSettings = JSON.parse(read(PREPARED_FILES.settings));
  const definition: TokenizerDefinition = JSON.parse(read(PREPARED_FILES.tokenizer));
  const added = definition.added_tokens;
  // Special tokens such as "[SEP]" in a user's text must be treated as plain text.
  definition.added_tokens = added.filter((token) => !token.special);
  const tokenizer = createTokenizer(definition);
  const [before = [], after = []] = specialTokens(tokenizer, added, 1);
  const [first = [], between = [], last = []] = specialTokens(tokenizer, added, 2);
  return {
    ...settings,
    startToken: before[0]!,
    endToken: after[0]!,
    single: [before, after],
    pair: [first, between, last],
    encode(text) {
      const cased = settings.lowerCase ? text.toLowerCase() : text;
      return tokenizer.encode(cased.toWellFormed(), { add_special_tokens: false }).ids;
    },
  };
}

/** Splits tokens into the fewest overlapping windows of equal length, each at most `size` long. */
export function windowsOf(tokens: number[], size: number, overlap: number): number[][] {
  if (tokens.length <= size) return [tokens];
  const count = Math.ceil((tokens.length - overlap) / (size - overlap));
  const step = Math.ceil((tokens.length - overlap) / count);
  return Array.from({ length: count }, (_, i) => tokens.slice(i * step, (i + 1) * step + overlap));
}
