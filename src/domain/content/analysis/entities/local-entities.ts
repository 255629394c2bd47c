import type {
  AnalysisModels,
  BackgroundWork,
  EntitySpan,
} from '../../../../adapters/models/models.js';
import { sumBy } from '../../../../common/collections.js';
import { wordSet } from '../english.js';
import { readableInEnglish } from '../readable-texts.js';
import type { EntityFindings } from '../annotator.js';
import { ORGANIZATION, PERSON, PRODUCT, STORABLE_NAME, THING } from './names.js';
import { statedRelations, type MentionSpan } from './stated-relations.js';

const TYPES: Record<string, string> = { PER: PERSON, ORG: ORGANIZATION, LOC: 'Place', PRODUCT };

const MIN_NAME_CONFIDENCE = 0.8;
/** The model also takes odd words for products or things, so those types must be this likely. */
const MIN_VAGUE_CONFIDENCE = 0.85;
/** Enough for a product whose capitals show that it is a name. */
const MIN_PRODUCT_CONFIDENCE = 0.6;
/** A type that is less likely than this is ruled out. */
const MIN_TYPE_SHARE = 0.15;

/** Words that are often capitalized in notes, but are not names. */
const COMMON = wordSet(`
  user customer client admin team dad mom mum grandma grandpa god ok hi hey wow api ceo cfo cto coo
  pdf csv json xml html http https sql url ui ux id it hr pr qa ai tv faq todo info error utc
`);
/** The model's MISC label covers nationalities and languages too. */
const ADJECTIVE =
  /(?:[aei]ans?|[cmn]ans?|ese|ish|ic|ist|French|Dutch|Greek|Swiss|Thai|Welsh|Czech)$/;

interface TypeShare {
  type: string;
  share: number;
}

/** A name and the text on either side of it. */
interface NameInText {
  before: string;
  name: string;
  after: string;
}

/** Whether it is only a piece of an identifier or address, or the end of "Hanlon's Hardware". */
function isFragment({ before, after }: NameInText): boolean {
  return /[_@]$|\w\.$|:\/\/\S*$|\p{L}['’]$/u.test(before) || /^(?:[_@]|-\d)/.test(after);
}

/** Whether it has a capital that neither the start of a sentence nor an abbreviation explains. */
function hasTellingCapital({ before, name }: NameInText): boolean {
  const isInSentence = /[\p{L}\d,] $/u.test(before);
  return /\p{Ll}\p{Lu}/u.test(name) || (isInSentence && /\p{Lu}.*\p{Ll}/u.test(name));
}

/** The types that a name may have, likeliest first. None if it is probably no name. */
function typesOf(found: NameInText, shares: TypeShare[]): string[] {
  const { before, name, after } = found;
  const { type, share } = shares[0]!;
  const types = shares.filter((each) => each.share >= MIN_TYPE_SHARE).map((each) => each.type);
  const isSure = share >= MIN_VAGUE_CONFIDENCE;
  if (type !== PRODUCT) {
    const isVague = type === THING && (ADJECTIVE.test(name) || !isSure);
    return isVague || !/\p{Lu}/u.test(name) ? [] : types;
  }
  const isHalfWord = /\p{L}-$/u.test(before) || /^-\p{Lu}/u.test(after);
  if (isHalfWord || !/\p{L}/u.test(name)) return [];
  // Tools such as nginx are written without a capital.
  if (isSure) return types;
  if (!hasTellingCapital(found)) return [];
  if (share >= MIN_PRODUCT_CONFIDENCE) return types;
  return types[1] === ORGANIZATION ? [ORGANIZATION, PRODUCT] : [];
}

function mentionOf(text: string, tagged: EntitySpan): MentionSpan[] {
  const span = text.slice(tagged.start, tagged.end).split('\n')[0]!;
  const trimmed = /[\p{L}\p{N}](?:.*[\p{L}\p{M}\p{N}+#])?/u.exec(span);
  const shares = Object.entries(tagged.labels)
    .map(([label, share]) => ({ type: TYPES[label] ?? THING, share }))
    .sort((a, b) => b.share - a.share);
  if (!trimmed || sumBy(shares, ({ share }) => share) < MIN_NAME_CONFIDENCE) return [];
  const name = trimmed[0].replace(/ ?['’]s$/, '');
  const start = tagged.start + trimmed.index;
  const end = start + name.length;
  const before = text.slice(Math.max(0, start - 40), start);
  const found = { before, name, after: text.slice(end, end + 2) };

  const isName = name.length > 1 && !COMMON.has(name.toLowerCase()) && STORABLE_NAME.test(name);
  const [type, ...others] = isName && !isFragment(found) ? typesOf(found, shares) : [];
  return type ? [{ name, types: [type, ...others], start, end }] : [];
}

export async function findEntitiesLocally(
  models: Pick<AnalysisModels, 'findEntitySpans' | 'findsOnlyEnglishNames'>,
  texts: string[],
  work: BackgroundWork,
): Promise<EntityFindings[]> {
  // The model knows only the Latin script. Without a capital, it needs a few words to go by.
  const latin = texts.filter((text) => /[A-Z]|[a-z] [a-z]+ [a-z]/.test(text));
  const readable = [
    ...(models.findsOnlyEnglishNames ? await readableInEnglish(latin) : new Set(latin)),
  ];
  const names = await models.findEntitySpans(readable, work);
  return texts.map((text) => {
    const tagged = names[readable.indexOf(text)] ?? [];
    const mentions = tagged.flatMap((name) => mentionOf(text, name));
    return { mentions, relations: statedRelations(text, mentions) };
  });
}
