// Detects whether an English question asks for an earlier state of a fact. A word such as
// "original" or "previously" does so only where it applies to what is asked ("What was the
// original venue?"), and not where it picks out a thing ("Where is the original contract?").
import { fold } from './folding.js';

const MAX_SCANNED_CHARACTERS = 2000;
const POLITE_PREFIX =
  /^(?:(?:please|(?:can|could|would|do) you|(?:tell|show|remind|give) me(?: of)?|know|remember|recall|find|list) )+/;
const DETERMINER = String.raw`(?:the|an?|my|our|your|his|her|its|their|\S+'s|\S+s')`;
const ABOUT_NOW = /\b(?:now|currently|nowadays|these days)\b/;
/** The first auxiliary verb gives the question's tense. "Have" with a subject is a perfect. */
const AUXILIARY = new RegExp(
  String.raw`\b(?:(?<past>was|were|did|had|used to)|is|are|am|do|does|can|should|will|must|` +
    String.raw`(?:what|where|who|when|how)'s|(?<=who )(?:has|[a-z]+[^as\W]s)(?= ${DETERMINER} ))\b`,
);
/** What follows describes a noun, and is not what is asked. */
const RELATIVE_CLAUSE = new RegExp(
  String.raw`(?<=\b${DETERMINER} (?:[^\s,]+ ){1,3})(?:that|which|who) (?=\S+ \S).*`,
);
const BEFORE = '(?:before|prior to|until)';
/** An auxiliary in the past tense, or the verb of a question such as "Who ran it?". */
const PAST_VERB = String.raw`(?:was|were|did|had|who (?:\w+[^e\W]ed|ran|led|held|made|took|taught|drove|kept|paid|wrote))`;
const PAST_ADVERBIALS = [
  // After a determiner it belongs to an adjective: "the previously approved budget".
  String.raw`(?<!\b${DETERMINER} )\b(?:originally|previously|formerly|initially)\b`,
  String.raw`\b(?:at first|in the past|earlier|back then|at the (?:start|outset|beginning)|in the beginning|to (?:begin|start) with)` +
    String.raw`(?= ?(?:$|,|(?:i|we|you|he|she|they|what|where|who)\b))`,
  String.raw`\b(?:was|were)\b.*(?<!\b${DETERMINER}) first (?:\w+ed|meant|due|set|cast|going)\b`,
  String.raw`\b(?:was|were)\b.*\b(?:supposed|meant|going) to\b`,
  String.raw`^(?:what|which|who)\b.*\bdid\b.* (?:replace|succeed|(?:switch|move|migrate|take over)(?: away)? from)$`,
  String.raw`\bdid\b.* used? to\b|\b(?:i|we|you|he|she|they|who) used to\b`,
  String.raw`(?<!\b(?:is|are|was|were|be|been|get|got) )\bused to (?:be|live|work|have)\b`,
  String.raw`\b${PAST_VERB}\b.*\b${BEFORE}\b`,
  String.raw`^${BEFORE}\b.*\b(?:wh(?:at|ich|o|en|ere)|how)\b.*\b(?:was|were|did|had)\b`,
  String.raw`^${BEFORE}\b.*\b${PAST_VERB}\b`,
].map((pattern) => new RegExp(pattern));

const PREPOSITION = '(?:of|for|in|on|at|to|from|with|by|about)';
/** A question that consists of one noun phrase, with or without "what was" before it. */
const ASKED_PHRASE = new RegExp(
  String.raw`^(?:(?<wh>what|which|who|when|where|how \w+)(?: (?<past>was|were)| is| are|'s)? )?` +
    String.raw`(?:(?:(?:\S+ ){1,2}(?=\S+'))?${DETERMINER} )?` +
    String.raw`(?<phrase>(?<adjective>previous|former|prior|earlier|original|initial|old) [\w-]+)` +
    String.raw`(?<nouns>(?: [\w-]+){0,2}?)(?: ${PREPOSITION} .+| (?<laterPast>was|were))?$`,
);
/** These always compare with a later state. The others are as often part of a thing's name. */
const COMPARATIVE = /^(?:previous|former|prior|earlier)$/;
const HAS_PREPOSITION = new RegExp(String.raw`\b${PREPOSITION}\b`);
/** A participle says something of the noun phrase, which is then the subject and not the answer. */
const PARTICIPLE =
  /\b(?:\w+[^e\W]ed|\w{3,}ing$|kept|put|sent|left|held|sold|paid|made|found|lost|built|taken|given|written|hidden)\b/;

function plainWords(text: string): string {
  return fold(text)
    .replace(/[?!.\s]+/g, ' ')
    .trim();
}

/** Whether the question's first auxiliary verb is in the past tense. */
export function isInPastTense(query: string): boolean {
  return AUXILIARY.exec(plainWords(query).replace(POLITE_PREFIX, ''))?.groups!.past !== undefined;
}

function hasPastAdverbial(question: string): boolean {
  const mainClause = question.replace(RELATIVE_CLAUSE, '');
  const auxiliary = AUXILIARY.exec(mainClause);
  if (auxiliary && !auxiliary.groups!.past) return false;
  return PAST_ADVERBIALS.some((pattern) => pattern.test(mainClause));
}

/** The words, such as "previous address", if they are what the question asks for. */
function askedPastPhrase(question: string): string | undefined {
  const groups = ASKED_PHRASE.exec(question)?.groups;
  if (!groups) return undefined;
  const { wh = 'what', past, laterPast, phrase = '', adjective = '', nouns = '' } = groups;
  const lead = question.slice(0, question.indexOf(phrase));
  if (HAS_PREPOSITION.test(lead + nouns) || PARTICIPLE.test(lead + nouns)) return undefined;
  if (past ?? laterPast) return phrase;
  return COMPARATIVE.test(adjective) && /^wh(?:at|ich|o)$/.test(wh) ? phrase : undefined;
}

/** Whether the query asks for an earlier state, such as the one that this text gives. */
export function asksForEarlierState(query: string, earlierText = ''): boolean {
  const question = plainWords(query).replace(POLITE_PREFIX, '');
  if (ABOUT_NOW.test(question)) return false;
  if (hasPastAdverbial(question)) return true;
  const phrase = askedPastPhrase(question);
  if (phrase === undefined) return false;
  // If the entry itself says "the initial deposit", that is the thing's name and not its past.
  return !plainWords(earlierText.slice(0, MAX_SCANNED_CHARACTERS)).includes(phrase);
}

const ABOUT_FIRST =
  /\b(?:original(?:ly)?|initial(?:ly)?|first|start|outset|beginning|begin with)\b/;
const ABOUT_EVENT = new RegExp(String.raw`\b(?:${BEFORE} \w|replace$|succeed$|from$)`);

/**
 * Which earlier state a question about the past means: the first, the one before a change that it
 * names, or the one before the current.
 */
export function earlierStateMeant(query: string): 'first' | 'beforeEvent' | 'previous' {
  const question = plainWords(query);
  if (ABOUT_FIRST.test(question)) return 'first';
  return ABOUT_EVENT.test(question) ? 'beforeEvent' : 'previous';
}
