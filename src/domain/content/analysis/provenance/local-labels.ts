// Labels pairs of texts with the pair model, whose thresholds are chosen as models/pairs describes.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type {
  AnalysisModels,
  BackgroundWork,
  PairScores,
  TextPair,
} from '../../../../adapters/models/models.js';
import type { Span } from '../../../core/entries/outdated-spans.js';
import { documentTerms } from '../../search/text/analyzer.js';
import { excerptOf } from '../../search/text/excerpt.js';
import { STOP_WORDS } from '../../search/text/stop-words.js';
import type { ComparedTexts, Verdict } from '../annotator.js';
import { sentencesOf } from '../english.js';
import { readableInEnglish } from '../readable-texts.js';
import { MAX_NOTE_CHARACTERS } from './entry-forms.js';

/** For `supersedes` and `contradicts` together, since the model often splits its vote. */
const MIN_CONFLICT = 0.9;
/** For one statement of a note that is known to be superseded. */
const MIN_STATEMENT_CONFLICT = 0.5;
const MIN_AGREEMENT = 0.9;
/** Notes that say the same are much alike. Below this, the model mistakes a shared subject for it. */
const MIN_AGREEMENT_COSINE = 0.55;
/** Two texts of this size about fill the model's window. */
const EXCERPT_BYTES = 280;

const STARTS_WITH_DATE = /^\W?\d{4}-\d\d-\d\d/;

function verdictOf(
  scores: PairScores,
  { earlier, later, cosine }: ComparedTexts,
): Verdict | undefined {
  const likelier = (a: Verdict['label'], b: Verdict['label']): Verdict => ({
    label: scores[a] >= scores[b] ? a : b,
    confidence: scores[a] + scores[b],
  });
  const conflict = likelier('supersedes', 'contradicts');
  // Lines of a log each hold for their own time, so only a sign of change relates them.
  const areLogLines = [earlier, later].every((text) => STARTS_WITH_DATE.test(text));
  if (areLogLines && conflict.label === 'contradicts') return undefined;
  if (conflict.confidence >= MIN_CONFLICT) return conflict;
  const agreement = likelier('corroborates', 'elaborates');
  const agrees = agreement.confidence >= MIN_AGREEMENT && cosine >= MIN_AGREEMENT_COSINE;
  return agrees ? agreement : undefined;
}

/** The sentences of the text that have the most words in common with the other. */
function excerptFor(text: string, other: string): string {
  const terms = [...documentTerms(other).keys()].filter((term) => !STOP_WORDS.has(term));
  return excerptOf(text, new Map(terms.map((term) => [term, 1])), EXCERPT_BYTES);
}

/** What the model reads of a pair. A long text holds many facts, so no one note replaces it. */
async function inputOf({ earlier, later }: ComparedTexts): Promise<TextPair | undefined> {
  if (earlier.length > MAX_NOTE_CHARACTERS) return undefined;
  const input: TextPair = [excerptFor(earlier, later), excerptFor(later, earlier)];
  const readable = await readableInEnglish(input);
  return input.every((text) => readable.has(text)) ? input : undefined;
}

/** The text's sentences and lines, cut again at semicolons. */
function statementsOf(text: string): Span[] {
  return sentencesOf(text).flatMap((sentence) =>
    [...sentence.text.matchAll(/[^;]*\p{L}[^;]*/gu)].map(({ 0: clause, index }): Span => {
      const start = sentence.start + index;
      return [start, start + clause.length];
    }),
  );
}

/** The statements of a superseded note that are outdated, unless the model says so of all or none. */
async function outdatedSpans(
  models: Pick<AnalysisModels, 'classifyPairs'>,
  { earlier, later }: ComparedTexts,
  work: BackgroundWork,
): Promise<Span[] | undefined> {
  const statements = statementsOf(earlier);
  if (statements.length < 2) return undefined;
  const inputs = statements.map((span): TextPair => {
    const statement = earlier.slice(...span).trim();
    return [statement, excerptFor(later, statement)];
  });
  const scores = await models.classifyPairs(inputs, work);
  const outdated = statements.filter(
    (_, i) => scores[i]!.supersedes + scores[i]!.contradicts >= MIN_STATEMENT_CONFLICT,
  );
  return outdated.length > 0 && outdated.length < statements.length ? outdated : undefined;
}

export async function labelLocally(
  models: Pick<AnalysisModels, 'classifyPairs'>,
  pairs: ComparedTexts[],
  work: BackgroundWork,
): Promise<(Verdict | undefined)[]> {
  const read: { pair: ComparedTexts; input: TextPair }[] = [];
  for (const pair of pairs) {
    const input = await inputOf(pair);
    if (input) read.push({ pair, input });
    await nextTurn();
  }
  const outputs = await models.classifyPairs(
    read.map(({ input }) => input),
    work,
  );
  const verdicts = new Map(read.map(({ pair }, i) => [pair, verdictOf(outputs[i]!, pair)]));
  for (const [pair, verdict] of verdicts) {
    if (verdict?.label === 'supersedes') verdict.spans = await outdatedSpans(models, pair, work);
  }
  return pairs.map((pair) => verdicts.get(pair));
}
