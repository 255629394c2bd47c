import type { Passage } from '../../../../adapters/models/models.js';
import { inTimeSlices } from '../../../../common/event-loop.js';
import { fileNameOf, fileSource } from '../../../core/entries/entry-lookup.js';
import type { Preview } from '../../../core/entries/previews.js';

/**
 * A word in lower case, or a letter of a script without case. Numbers, dates and codes have none.
 */
const FREE_TEXT = /(?<![\p{L}\p{N}])\p{L}\p{Ll}{2,}(?![\p{L}\p{N}])|\p{Lo}/u;

/** Analyzing this much takes about a millisecond in English, and several in Chinese. */
const SLICE_BYTES = 12_000;

export type TextOfEntry = Pick<
  Preview,
  'part' | 'kind' | 'content' | 'content_type' | 'fields' | 'source' | 'properties'
>;

function plainText(value: unknown): string {
  if (typeof value !== 'object' || value === null)
    return value === null ? '' : `${value as string}`;
  if (Array.isArray(value)) return value.map(plainText).join(', ');
  return Object.entries(value)
    .map(([key, item]) => `${key}: ${plainText(item)}`)
    .join('\n');
}

function hasFreeText(value: unknown): boolean {
  if (typeof value === 'string') return FREE_TEXT.test(value);
  return typeof value === 'object' && value !== null && Object.values(value).some(hasFreeText);
}

function isStructured(entry: TextOfEntry): boolean {
  return entry.content_type === 'application/json';
}

function contextOf(entry: TextOfEntry): string | undefined {
  if (entry.kind !== 'chunk') return undefined;
  const named = entry.source.startsWith(fileSource('')) ? fileNameOf(entry.source) : undefined;
  const {
    fileName = named,
    innerFile,
    sectionHeader,
  } = JSON.parse(entry.properties) as Record<string, string | undefined>;
  return [fileName, innerFile, sectionHeader].filter(Boolean).join(' – ') || undefined;
}

/** What is indexed, embedded and reranked for an entry. */
export function passageOf(entry: TextOfEntry): Passage {
  if (entry.part) return { context: contextOf(entry), text: entry.content };
  const content = isStructured(entry) ? plainText(JSON.parse(entry.content)) : entry.content;
  const fields = entry.fields === null ? '' : `\n${plainText(JSON.parse(entry.fields))}`;
  return { context: contextOf(entry), text: content + fields };
}

export function searchableText(entry: TextOfEntry): string {
  const { context, text } = passageOf(entry);
  return context ? `${context}\n${text}` : text;
}

/** Keywords are enough for a table row that holds only numbers, dates and codes. */
export function needsEmbedding(entry: TextOfEntry): boolean {
  if (entry.kind !== 'chunk' || !isStructured(entry)) return true;
  return hasFreeText(entry.part ? entry.content : JSON.parse(entry.content));
}

/** Runs text analysis on each entry, yielding to the event loop between slices. */
export function analyzeEach<Entry extends Preview, Result>(
  entries: Entry[],
  analyze: (entry: Entry) => Result,
): Promise<Result[]> {
  const sizeOf = ({ content, fields, part }: Entry): number =>
    Buffer.byteLength(content) + (part ? 0 : Buffer.byteLength(fields ?? ''));
  const slicing = { budget: SLICE_BYTES, sizeOf };
  return inTimeSlices(entries[0]?.container_id ?? '', entries, slicing, (some) =>
    some.map(analyze),
  );
}
