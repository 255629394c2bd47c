import { sql } from 'kysely';
import type { Queryable } from '../../../adapters/database/database.js';
import type { EntryRow } from '../../../adapters/database/tables.js';
import { timeSlice } from '../../../common/event-loop.js';
import { MAX_LIST_BYTES } from '../../../common/limits.js';
import { estimateTokens } from '../../../common/tokens.js';
import { type Locator, locatorOf } from '../../../contract/tools/locator.js';
import { ENTRY_SIZE, entriesOf, loadFullEntries, type Loader } from './entry-lookup.js';
import { takeWithin } from '../../../common/collections.js';

const CHUNKS_PER_READ = 50;
const BYTES_PER_READ = 100_000;
/** Up to 400 characters, ending after white space where there is some. */
const SPAN = /[^]{1,400}(?:\s|$)|[^]{1,100}/uy;
const SPANS_PER_SLICE = 200;

/** A piece of a document's text, and the offset that reads from it. */
interface Span {
  offset: number;
  text: string;
  place?: Locator;
}

interface ReadRequest {
  /** Counts the chunks of a file, and the characters of any other entry. */
  offset: number;
  maxTokens: number;
  /** Only this page of a file that has pages. */
  page?: number;
  /** Start at the chunk that holds this line, or this time. */
  line?: number;
  seconds?: number;
  /** Only this attachment, or this file of an archive. */
  innerFile?: string;
}

interface DocumentText {
  start?: Locator;
  end?: Locator;
  text: string;
  nextOffset?: number;
}

function placeOf({ properties }: Pick<EntryRow, 'properties'>): Locator {
  return locatorOf(JSON.parse(properties) as Locator);
}

function chunksOf(
  db: Queryable,
  document: Pick<EntryRow, 'id' | 'container_id'>,
  innerFile: string | undefined,
): ReturnType<typeof entriesOf> {
  const chunks = entriesOf(db, document.container_id).where('parent_id', '=', document.id);
  if (innerFile === undefined) return chunks;
  // `properties` is JSON text in both databases, so this finds the key with exactly this value.
  const pair = JSON.stringify({ innerFile }).slice(1, -1);
  return chunks.where(sql<boolean>`replace(properties, ${pair}, '') <> properties`);
}

function* spansOfText(text: string, from: number): Iterable<Span[]> {
  for (let offset = from; offset < text.length;) {
    const spans: Span[] = [];
    while (spans.length < SPANS_PER_SLICE && offset < text.length) {
      SPAN.lastIndex = offset;
      spans.push({ offset, text: SPAN.exec(text)![0] });
      offset = SPAN.lastIndex;
    }
    yield spans;
  }
}

/** Whether the chunk is in the part of the file that was asked for. */
function isWanted(place: Locator, { innerFile, page, line, seconds }: ReadRequest): boolean {
  if ((innerFile ?? page ?? line ?? seconds) === undefined) return true;
  return (
    place.innerFile === innerFile &&
    (page === undefined || place.page === page) &&
    (line === undefined || (place.endLine ?? 0) >= line) &&
    (seconds === undefined || (place.endSeconds ?? -1) >= seconds)
  );
}

/** A file's text is stored only as its chunks: passages, or the rows of a table as JSON. */
async function* spansOfFile(
  loader: Loader,
  { id, container_id: containerId }: EntryRow,
  request: ReadRequest,
): AsyncIterable<Span[]> {
  const { offset, innerFile, page = Infinity } = request;
  const chunks = chunksOf(loader.db, { id, container_id: containerId }, innerFile)
    .select(['revision', 'position', 'properties', ENTRY_SIZE.as('size')])
    .orderBy('position')
    .limit(CHUNKS_PER_READ);
  let shownFile = innerFile;
  for (let from = offset; ;) {
    const heads = takeWithin(await chunks.where('position', '>=', from).execute(), BYTES_PER_READ);
    const first = heads[0] && placeOf(heads[0]);
    if (!first || (first.innerFile === innerFile && (first.page ?? 0) > page)) return;
    const wanted = heads.filter((head) => isWanted(placeOf(head), request));
    const rows = await loadFullEntries(loader, containerId, wanted);
    yield rows
      .toSorted((a, b) => a.position! - b.position!)
      .map((row) => {
        const place = placeOf(row);
        const isNewFile = place.innerFile !== undefined && place.innerFile !== shownFile;
        shownFile = place.innerFile;
        const label = isNewFile ? `File: ${shownFile}\n\n` : '';
        const ending = row.content_type === 'application/json' ? '\n' : '\n\n';
        return { offset: row.position!, text: label + row.content + ending, place };
      });
    from = heads.at(-1)!.position! + 1;
  }
}

/** The place of the last chunk of a document, or of one of its inner files. */
export async function lastPlaceOf(
  db: Queryable,
  document: EntryRow,
  innerFile?: string,
): Promise<Locator | undefined> {
  const last = await chunksOf(db, document, innerFile)
    .select('properties')
    .orderBy('position', 'desc')
    .limit(1)
    .executeTakeFirst();
  return last && placeOf(last);
}

/** The text of a file, a long write or a note, as far as the budget goes, but at least one span. */
export async function readDocument(
  loader: Loader,
  document: EntryRow,
  request: ReadRequest,
): Promise<DocumentText> {
  const isFile = document.file_id !== null;
  const batches = isFile
    ? spansOfFile(loader, document, request)
    : spansOfText(document.content, request.offset);
  let [text, tokens] = ['', 0];
  let nextOffset: number | undefined;
  const places: Pick<DocumentText, 'start' | 'end'> = {};
  for await (const spans of batches) {
    nextOffset = await timeSlice(document.container_id, () => {
      for (const span of spans) {
        const isFull = text.length + span.text.length > MAX_LIST_BYTES;
        tokens += estimateTokens(span.text);
        if (text !== '' && (isFull || tokens > request.maxTokens)) return span.offset;
        text += span.text;
        if (Object.keys(span.place ?? {}).length === 0) continue;
        places.start ??= span.place;
        places.end = span.place;
      }
      return undefined;
    });
    if (nextOffset !== undefined) break;
  }
  return {
    ...places,
    text: isFile && nextOffset === undefined ? text.trimEnd() : text,
    nextOffset,
  };
}
