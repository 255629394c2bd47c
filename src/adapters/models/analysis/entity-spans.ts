import { sumBy } from '../../../common/collections.js';
import type { EntitySpan } from '../models.js';
import type { Word, WordWindow } from './tagging.js';

const OUTSIDE = 'O';
const PRODUCT = 'PRODUCT';
/**
 * The outputs of the type head, in the order of `LABELS` in models/names/train.py. Each has the
 * share of its probability that counts; the rest is divided as the tagger says.
 */
const HEAD_WEIGHTS = Object.entries({
  [OUTSIDE]: 0.1,
  PER: 0.6,
  ORG: 0.5,
  LOC: 0.5,
  MISC: 0.5,
  [PRODUCT]: 1,
});

interface LabelledWord extends Word {
  /** The probability of each label. */
  labels: Map<string, number>;
  /** Whether the tagger takes it for the first word of a name, more than for a later one. */
  begins: boolean;
  /** Whether the head takes it for no name. */
  isPlain: boolean;
}

/** `rows` has a row for each of the word's tokens: the tags, and then the head's labels, if any. */
function labelWord(word: Word, rows: Float32Array[], tags: string[]): LabelledWord {
  const labels = new Map<string, number>();
  const add = (label: string, share: number): unknown =>
    labels.set(label, (labels.get(label) ?? 0) + share);
  const tagged = (prefix: string): number =>
    sumBy([...tags.keys()], (i) => (tags[i]!.startsWith(prefix) ? rows[0]![i]! : 0));

  // The tagger was trained on each word's first token, and the head on all of them.
  const head = HEAD_WEIGHTS.slice(0, rows[0]!.length - tags.length).map(
    (_, i) => sumBy(rows, (row) => row[tags.length + i]!) / rows.length,
  );
  let taggerWeight = 1;
  for (const [i, share] of head.entries()) {
    const [label, weight] = HEAD_WEIGHTS[i]!;
    add(label, share * weight);
    taggerWeight -= share * weight;
  }
  for (const [i, tag] of tags.entries())
    add(tag.replace(/^[BI]-/, ''), rows[0]![i]! * taggerWeight);
  return { ...word, labels, begins: tagged('B-') >= tagged('I-'), isPlain: (head[0] ?? 0) > 0.5 };
}

const isProduct = ({ labels }: LabelledWord): boolean => (labels.get(PRODUCT) ?? 0) > 0.5;

function continues(previous: LabelledWord, word: LabelledWord): boolean {
  if (previous.end === word.start) return true;
  // The tagger does not see where a product such as "Pixel 8" ends.
  return (isProduct(previous) && isProduct(word)) || !word.begins;
}

function spanOf(name: LabelledWord[]): EntitySpan {
  const mean = (label: string): number =>
    sumBy(name, (word) => word.labels.get(label)!) / name.length;
  const labels = [...name[0]!.labels.keys()].filter((label) => label !== OUTSIDE);
  return {
    start: name[0]!.start,
    end: name.at(-1)!.end,
    labels: Object.fromEntries(labels.map((label) => [label, mean(label)])),
  };
}

/** Decodes a window's output, which has a row for each token, into entity spans. */
export function decodeEntities(
  { ids, words }: WordWindow,
  output: Float32Array,
  tags: string[],
): EntitySpan[] {
  const width = output.length / ids.length;
  const rows = ids.map((_, token) => output.subarray(token * width, (token + 1) * width));
  const names: LabelledWord[][] = [];
  let previous: LabelledWord | undefined;
  for (const [i, plain] of words.entries()) {
    const word = labelWord(plain, rows.slice(plain.token, words[i + 1]?.token ?? -1), tags);
    // The tagger takes the version in "Postgres 16" for part of the name.
    const isVersion = previous && isProduct(previous) && word.isPlain;
    if (isVersion || word.labels.get(OUTSIDE)! > 0.5) {
      previous = undefined;
      continue;
    }
    if (previous && continues(previous, word)) names.at(-1)!.push(word);
    else names.push([word]);
    previous = word;
  }
  return names.map(spanOf);
}
