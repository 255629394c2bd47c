// Compares JSON notes and records by their fields, which needs no model.
import { isDeepStrictEqual } from 'node:util';
import type { EntryRow } from '../../../../adapters/database/tables.js';

/** These match keys in snake case. The first kind names the thing that an entry describes. */
const IDENTIFIER = /^(?:id|uuid|key|sku|slug)$/;
const REFERENCE = /_(?:id|uuid|number|no)$/;
const NAME = /^(?:name|title|subject|topic|entity|attribute|property|predicate|setting)$/;
const CATEGORY = /^(?:type|kind|category)$/;
const TIME_OF_WRITING = /^(?:(?:last_)?(?:updated|modified)(?:_at|_on)?|as_of)$/;
/** Entries with such a key are events or readings, of which a new one replaces none. */
const TIME_OF_EVENT = /^(?:timestamp|ts|at|(?:created|occurred|recorded|logged)(?:_at)?)$/;
const PROSE = /\p{L}\S*(?:\s+\S+){3}/u;
/** The key under which a record's text is compared. */
const TEXT = '';

export type Fields = Map<string, unknown>;

/** `text`: the fields do not say, and a model must read the two entries. */
export type FieldComparison = 'changed' | 'unrelated' | 'text';

const snakeCase = (key: string): string =>
  key.replace(/(?<=\p{Ll})(?=\p{Lu})|[\s-]/gu, '_').toLowerCase();

/** The values by path, so that `{a: {b: 1}}` has the one field `a.b`. */
function flatten(root: unknown): [string, unknown][] {
  const fields: [string, unknown][] = [];
  const pending: [string, unknown][] = [[TEXT, root]];
  for (const [path, value] of pending) {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) {
      fields.push([path, value]);
      continue;
    }
    for (const [key, inner] of Object.entries(value)) {
      pending.push([path === TEXT ? snakeCase(key) : `${path}.${snakeCase(key)}`, inner]);
    }
  }
  return fields;
}

/** The fields of a JSON note or a record. Plain text has none. */
export function fieldsOf({ content, content_type: type, fields }: EntryRow): Fields | undefined {
  const isJson = type === 'application/json';
  if (!isJson && fields === null) return undefined;
  const own = flatten(isJson ? JSON.parse(content) : content);
  return new Map([...own, ...flatten(JSON.parse(fields ?? '{}'))]);
}

/**
 * Whether the second set of fields gives the same subject another value. The subject is named by an
 * identifier, and then any values may change. Otherwise the first field and those such as `name`
 * name it, and just one value may change: entries that differ in more are likelier two things.
 */
export function compareFields(a: Fields, b: Fields): FieldComparison {
  const keys = [...a.keys()].filter((key) => b.has(key) && !TIME_OF_WRITING.test(key));
  const changed = keys.filter((key) => !isDeepStrictEqual(a.get(key), b.get(key)));
  const isChanged = (pattern: RegExp): boolean =>
    changed.some((key) => pattern.test(key.slice(key.lastIndexOf('.') + 1)));
  const hasIdentifier = keys.some((key) => IDENTIFIER.test(key));
  if (changed.some((key) => IDENTIFIER.test(key))) return 'unrelated';
  if (!hasIdentifier && [IDENTIFIER, REFERENCE, NAME].some(isChanged)) return 'unrelated';

  const isProse = (value: unknown): boolean => typeof value === 'string' && PROSE.test(value);
  const hasNewText = changed.some((key) => isProse(a.get(key)) || isProse(b.get(key)));
  const hasSameKeys = a.size === b.size && [...a.keys()].every((key) => b.has(key));
  if (!hasSameKeys) return hasNewText || keys.length === 0 ? 'text' : 'unrelated';
  if (hasIdentifier)
    return changed.length > 0 && !isChanged(TIME_OF_EVENT) ? 'changed' : 'unrelated';
  if (hasNewText) return 'text';

  const subject = keys.find((key) => !CATEGORY.test(key));
  const isEvent = keys.some((key) => TIME_OF_EVENT.test(key));
  const isUpdate = changed.length === 1 && changed[0] !== subject && !isChanged(CATEGORY);
  return isUpdate && !isEvent ? 'changed' : 'unrelated';
}
