// Labels pairs of texts with the pair model, whose thresholds are chosen as models/pairs describes.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type {
  AnalysisModels,
  BackgroundWork,
  PairScores,
  TextPair,
} from '../../../../adapters/models/models.js';
import { groupBy } from '../../../../common/collections.js';
import { documentTerms } from '../../search/text/analyzer.js';
import { excerptOf } from '../../search/text/excerpt.js';
import { fold } from '../../search/text/folding.js';
import { isForeign, languageOf } from '../../search/text/language.js';
import { STOP_WORDS } from '../../search/text/stop-words.js';
import type { ComparedTexts, Verdict } from '../annotator.js';
import { MAX_NOTE_CHARACTERS } from './entry-forms.js';

/** For `supersedes` and `contradicts` together, since the model often splits its vote. */
const MIN_CONFLICT = 0.9;
/** Few notes that are less alike than this conflict, so the model's log-odds fall with the gap. */
const TYPICAL_COSINE = 0.5;
const LOG_ODDS_PER_COSINE = 8;
/** A note seldom conflicts with two, so one that trails the likeliest by more than this is dropped. */
const MAX_CONFLICT_GAP = 0.05;
const MIN_AGREEMENT = 0.7;
/** Two texts of this size about fill the model's window. */
const EXCERPT_BYTES = 280;

function conflictScore({ supersedes, contradicts }: PairScores, cosine: number): number {
  const probability = supersedes + contradicts;
  const weighted =
    probability * Math.exp(LOG_ODDS_PER_COSINE * Math.min(0, cosine - TYPICAL_COSINE));
  return weighted / (weighted + 1 - probability);
}

function verdictOf(
  scores: PairScores,
  conflict: number,
  bestConflict: number,
): Verdict | undefined {
  const likelier = (a: Verdict['label'], b: Verdict['label']): Verdict['label'] =>
    scores[a] >= scores[b] ? a : b;
  if (conflict >= Math.max(MIN_CONFLICT, bestConflict - MAX_CONFLICT_GAP)) {
    return { label: likelier('supersedes', 'contradicts'), confidence: conflict };
  }
  const agreement = scores.corroborates + scores.elaborates;
  if (agreement < MIN_AGREEMENT) return undefined;
  return { label: likelier('corroborates', 'elaborates'), confidence: agreement };
}

/** The model knows only English. */
function isReadable(text: string): boolean {
  return !isForeign(languageOf(text, fold(text).match(/\p{L}+/gu) ?? []));
}

/** The sentences of the text that have the most words in common with the other. */
function excerptFor(text: string, other: string): string {
  const terms = [...documentTerms(other).keys()].filter((term) => !STOP_WORDS.has(term));
  return excerptOf(text, new Map(terms.map((term) => [term, 1])), EXCERPT_BYTES);
}

/** What the model reads of a pair. A long text holds many facts, so no one note replaces it. */
function inputOf({ earlier, later }: ComparedTexts): TextPair | undefined {
  if (earlier.length > MAX_NOTE_CHARACTERS) return undefined;
  const input: TextPair = [excerptFor(earlier, later), excerptFor(later, earlier)];
  return input.every(isReadable) ? input : undefined;
}

export async function labelLocally(
  models: Pick<AnalysisModels, 'classifyPairs'>,
  pairs: ComparedTexts[],
  work: BackgroundWork,
): Promise<(Verdict | undefined)[]> {
  const read: { pair: ComparedTexts; input: TextPair }[] = [];
  for (const pair of pairs) {
    const input = inputOf(pair);
    if (input) read.push({ pair, input });
    await nextTurn();
  }
  const outputs = await models.classifyPairs(
    read.map(({ input }) => input),
    work,
  );
  const scored = read.map(({ pair }, i) => ({
    pair,
    scores: outputs[i]!,
    conflict: conflictScore(outputs[i]!, pair.cosine),
  }));

  const verdicts = new Map<ComparedTexts, Verdict | undefined>();
  for (const rivals of groupBy(scored, ({ pair }) => pair.later).values()) {
    const best = Math.max(...rivals.map(({ conflict }) => conflict));
    for (const { pair, scores, conflict } of rivals)
      verdicts.set(pair, verdictOf(scores, conflict, best));
  }
  return pairs.map((pair) => verdicts.get(pair));
}
