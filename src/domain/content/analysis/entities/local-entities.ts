import type {
  AnalysisModels,
  BackgroundWork,
  EntitySpan,
} from '../../../../adapters/models/models.js';
import { wordSet } from '../english.js';
import type { EntityFindings } from '../annotator.js';
import { ORGANIZATION, PERSON, STORABLE_NAME, THING } from './names.js';
import { statedRelations, type MentionSpan } from './stated-relations.js';

const TYPES: Record<string, string> = { PER: PERSON, ORG: ORGANIZATION, LOC: 'Place' };

const MIN_NAME_CONFIDENCE = 0.9;
const MIN_TYPE_CONFIDENCE = 0.95;

/** Words that are often capitalized in notes, but are not names. */
const COMMON = wordSet(`
  user customer client admin team dad mom mum grandma grandpa god ok hi hey wow api ceo cfo cto coo
  pdf csv json xml html http https sql url ui ux id it hr pr qa ai tv faq todo info error utc
`);
/** The model's MISC label covers nationalities and languages too. */
const ADJECTIVE =
  /(?:[aei]ans?|[cmn]ans?|ese|ish|ic|ist|French|Dutch|Greek|Swiss|Thai|Welsh|Czech)$/;

function mentionOf(text: string, tagged: EntitySpan): MentionSpan[] {
  const span = text.slice(tagged.start, tagged.end).split('\n')[0]!;
  const found = /[\p{L}\p{N}](?:.*[\p{L}\p{M}\p{N}+#])?/u.exec(span);
  if (!found || tagged.confidence < MIN_NAME_CONFIDENCE) return [];
  const name = found[0].replace(/ ?['’]s$/, '');
  const start = tagged.start + found.index;
  const end = start + name.length;
  const type = TYPES[tagged.label] ?? THING;

  const isInCode =
    /[_@]$|\w\.$|:\/\/\S*$/.test(text.slice(Math.max(0, start - 40), start)) ||
    /^(?:[_@]|-\d)/.test(text.slice(end, end + 2));
  const isName = name.length > 1 && /\p{Lu}/u.test(name) && !COMMON.has(name.toLowerCase());
  const isVague =
    type === THING && (ADJECTIVE.test(name) || tagged.labelConfidence < MIN_NAME_CONFIDENCE);
  if (!isName || isInCode || isVague || !STORABLE_NAME.test(name)) return [];
  const isTypeCertain = type !== THING && tagged.labelConfidence >= MIN_TYPE_CONFIDENCE;
  const others = isTypeCertain ? [] : Object.values(TYPES).filter((other) => other !== type);
  return [{ name, types: [type, ...others], start, end }];
}

export async function findEntitiesLocally(
  models: Pick<AnalysisModels, 'findEntitySpans'>,
  texts: string[],
  work: BackgroundWork,
): Promise<EntityFindings[]> {
  // The model relies on capitals, and knows only the Latin script.
  const readable = [...new Set(texts.filter((text) => /[A-Z]/.test(text)))];
  const names = await models.findEntitySpans(readable, work);
  return texts.map((text) => {
    const tagged = names[readable.indexOf(text)] ?? [];
    const mentions = tagged.flatMap((name) => mentionOf(text, name));
    return { mentions, relations: statedRelations(text, mentions) };
  });
}
