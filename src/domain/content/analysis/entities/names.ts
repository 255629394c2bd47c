export const PERSON = 'Person';
export const ORGANIZATION = 'Organization';
/** Software, technologies, devices and other things that are made and used. */
export const PRODUCT = 'Product';
/** Events, works and the like. */
export const THING = 'Thing';

/** One name often stands for both a company and what it makes. */
const BRAND_TYPES = [ORGANIZATION, PRODUCT, THING];

/** PostgreSQL cannot store a NUL or index a long key, so such a name would fail every pass. */
export const STORABLE_NAME = /^\P{C}{1,100}$/u;

const TITLE = /^(?:(?:dr|mr|mrs|ms|miss|prof|professor|sir)\.?\s+)+/i;
const LEGAL_FORM = /(?: (?:inc|incorporated|corp|corporation|co|ltd|limited|llc|plc|gmbh|ag))+$/;
const SHORT_FORMS = new Map([
  ['us', 'united states'],
  ['usa', 'united states'],
  ['united states of america', 'united states'],
  ['uk', 'united kingdom'],
  ['eu', 'european union'],
  ['un', 'united nations'],
]);

/** A name's words, without case, accents, punctuation, titles and legal forms. */
export function normalizeName(name: string): string {
  const key = name
    .replace(TITLE, '')
    .normalize('NFKD')
    .toLowerCase()
    .replace(/(?<=\d)\.(?=\d)/g, ' ')
    .replace(/[\u0300-\u036f.'’]/g, '')
    .replaceAll('&', ' and ')
    .replace(/[^\p{L}\p{M}\p{N}+#]+/gu, ' ')
    .trim()
    .replace(/^the /, '')
    .replace(LEGAL_FORM, '');
  return SHORT_FORMS.get(key) ?? key;
}

/** What all spellings of a name share: "Wi-Fi" is "WiFi", but "1.4" is not "14". */
export function keyOf(name: string): string {
  return normalizeName(name).replace(/(?<!\d) | (?!\d)/g, '');
}

/** Whether a name of this type may refer to an entity of that type with the same key. */
export function mayShareName(name: string, type: string, other: string): boolean {
  // Jordan the person is not Jordan the place, but longer names rarely coincide.
  if (type === other || normalizeName(name).includes(' ')) return true;
  return BRAND_TYPES.includes(type) && BRAND_TYPES.includes(other);
}

/** The keys of a name's short forms: a person's first and last name, or else its initials. */
export function shortKeysOf(name: string, type: string): string[] {
  if (type === PERSON) {
    // Split at spaces only, so that "Mei-Ling" is one first name.
    const parts = name.replace(TITLE, '').split(/\s+/).map(keyOf).filter(Boolean);
    return parts.length < 2 ? [] : [parts[0]!, parts.at(-1)!].filter((part) => part.length > 1);
  }
  const initials = normalizeName(name)
    .split(' ')
    .filter((word) => !/^(?:of|and|for|the)$/.test(word))
    .map(([first]) => first);
  return initials.length > 2 ? [initials.join('')] : [];
}

/**
 * Whether the name can be a short form. Initials need capitals: "Sam" is not "Seattle Art Museum".
 */
export function mayBeShort(name: string, type: string): boolean {
  return type === PERSON || name === name.toUpperCase();
}
