import { sumBy } from '../../../../common/collections.js';
import { toStorableText } from '../../../../common/text.js';
import type { TableOptions } from '../../../../contract/tools/table-options.js';
import { MAX_CHUNK_LENGTH } from '../chunker.js';
import { decodeText } from '../decode-text.js';
import { type TextChunk, UnreadableFileError } from '../extracted.js';
import {
  inTable,
  joinExtractions,
  listOf,
  type Extraction,
  extractionOf,
  textChunks,
  toTextChunk,
} from '../extraction.js';
import { checkRowCount, MAX_TABLES } from '../limits.js';
import { fieldNames } from '../tables/field-names.js';
import { InvalidJson, type ParsedJson, parseJson } from './parse-json.js';
import { type Fields, readRecords } from './read-records.js';

/** A Markdown code block. No line of JSON starts with a backtick. */
const FENCE = /^ *(?:`{3,}|~{3,})[\w ]*$/gm;
const MAX_WRAPPERS = 2;
const MAX_TABLE_NAME_LENGTH = 200;
const FIRST_LINE = /^[ \t]*(?!\/\/)\S.*/m;

export function readJson(bytes: Buffer, options: TableOptions): Promise<Extraction> {
  return readUnfenced(bytes, (text) => {
    const parsed = parseJson(text);
    if (!(parsed instanceof InvalidJson)) return readParsed(parsed, options);
    if (hasRecordPerLine(text)) return readLines(text, options);
    throw new UnreadableFileError(
      `The JSON is invalid or incomplete on line ${parsed.line}: ${parsed.message}.`,
    );
  });
}

export function readJsonLines(bytes: Buffer, options: TableOptions): Promise<Extraction> {
  return readUnfenced(bytes, (text) => {
    const whole = hasRecordPerLine(text) ? undefined : parseJson(text);
    return !whole || whole instanceof InvalidJson
      ? readLines(text, options)
      : readParsed(whole, options);
  });
}

/** Reads the JSON in the file's only code block, if it has one, and keeps the rest as text. */
async function readUnfenced(
  bytes: Buffer,
  read: (json: string) => Extraction,
): Promise<Extraction> {
  const text = await decodeText(bytes);
  const [open, close, another] = text.matchAll(FENCE);
  if (!open || another) return read(text);
  const before = text.slice(0, open.index);
  const after = close ? text.slice(close.index + close[0].length) : '';
  // A fence that only closes, or one inside a comment, holds no block.
  if (/^\s*(?:[[{]|\/[/*])/.test(before)) return read(text);
  // The lines before the block are blanked, not removed, so that errors give the right line number.
  const json = before.replace(/.+/g, '') + text.slice(open.index + open[0].length, close?.index);
  return joinExtractions([read(json), extractionOf(textChunks(before + after, 'text/plain'))]);
}

function hasRecordPerLine(text: string): boolean {
  return recordIn(FIRST_LINE.exec(text)?.[0] ?? '') !== undefined;
}

function recordIn(line: string): ParsedJson | undefined {
  const parsed = parseJson(line);
  return parsed instanceof InvalidJson || !isObject(parsed.value) ? undefined : parsed;
}

function readParsed({ value, comments }: ParsedJson, options: TableOptions): Extraction {
  return joinExtractions([
    readValue(value, options),
    extractionOf(textChunks(comments.join('\n'), 'text/plain')),
  ]);
}

function isObject(value: unknown): value is Record<string, unknown> {
  return value instanceof Object && !Array.isArray(value);
}

/** Whether the value is an array in which most items are objects. */
function isTable(value: unknown): value is unknown[] {
  return Array.isArray(value) && value.filter(isObject).length * 2 > value.length;
}

function readObjects(objects: object[], options: TableOptions): Extraction {
  function* records(): Generator<Fields> {
    for (const object of objects) yield Object.entries(object);
  }
  return readRecords(records, { ...options, hasOwnTypes: true });
}

function readArray(items: unknown[], options: TableOptions): Extraction {
  const positions = items.flatMap((item, at) => (isObject(item) ? [] : [at + 1]));
  if (positions.length === 0) return readObjects(items as object[], options);
  const others = structuredChunks(positions.map((position) => items[position - 1]));
  const warning = `Not a JSON object, and kept as text: ${listOf('item', positions)}.`;
  return joinExtractions([
    readObjects(items.filter(isObject), options),
    extractionOf(others, [warning]),
  ]);
}

/**
 * Takes the arrays of objects out of an object, or else out of its only member that has any, as in
 * `{"data": {"items": […]}}`.
 */
function takeTables(
  object: Record<string, unknown>,
  depth = 0,
): { tables: [string, unknown[]][]; rest: object } {
  const entries = Object.entries(object);
  const tables = entries.filter((entry): entry is [string, unknown[]] => isTable(entry[1]));
  if (tables.length > 0 || depth === MAX_WRAPPERS) {
    return { tables, rest: Object.fromEntries(entries.filter(([, member]) => !isTable(member))) };
  }
  const [wrapper, another] = entries
    .flatMap(([key, member]) =>
      isObject(member) ? [{ key, ...takeTables(member, depth + 1) }] : [],
    )
    .filter((inner) => inner.tables.length > 0);
  if (!wrapper || another) return { tables: [], rest: object };
  return { tables: wrapper.tables, rest: { ...object, [wrapper.key]: wrapper.rest } };
}

function readValue(value: unknown, options: TableOptions): Extraction {
  if (isTable(value)) return readArray(value, options);
  const { tables, rest } = takeTables(isObject(value) ? value : {});
  if (tables.length === 0) return extractionOf(structuredChunks(value));
  if (tables.length > MAX_TABLES) {
    const warning = `The file has ${tables.length} arrays of objects. More than ${MAX_TABLES} do not become tables, so it is kept as text.`;
    return extractionOf(structuredChunks(value), [warning]);
  }
  checkRowCount(sumBy(tables, ([, items]) => items.length));
  const beside = Object.keys(rest).length > 0 ? structuredChunks(rest) : [];
  const names = fieldNames(
    tables.map(([key]) => key.slice(0, MAX_TABLE_NAME_LENGTH)).map(toStorableText),
  );
  const read = tables.map(([, items], at) => {
    const table = readArray(items, options);
    if (tables.length === 1) return table;
    const warnings = table.warnings.map((warning) => `Array "${names[at]}": ${warning}`);
    return { ...inTable(table, names[at]!), warnings };
  });
  return joinExtractions([extractionOf(beside), ...read]);
}

/** One JSON entry if it fits. The pieces of a larger value are no longer JSON. */
function structuredChunks(value: unknown): TextChunk[] {
  const content = JSON.stringify(value);
  if (content.length <= MAX_CHUNK_LENGTH) return [toTextChunk({ content }, 'application/json')];
  return textChunks(JSON.stringify(value, undefined, 1), 'text/plain');
}

function readLines(text: string, options: TableOptions): Extraction {
  const objects: object[] = [];
  const others: TextChunk[] = [];
  const otherNumbers: number[] = [];
  text.split('\n').forEach((line, index) => {
    if (line.trim() === '') return;
    const record = recordIn(line);
    if (record) objects.push(record.value as object);
    else otherNumbers.push(index + 1);
    for (const rest of record?.comments ?? [line]) {
      for (const item of textChunks(rest, 'text/plain')) others.push(item);
    }
  });
  const warning = `Not a JSON object, and kept as text: ${listOf('line', otherNumbers)}.`;
  const warnings = otherNumbers.length > 0 ? [warning] : [];
  return joinExtractions([readObjects(objects, options), extractionOf(others, warnings)]);
}
