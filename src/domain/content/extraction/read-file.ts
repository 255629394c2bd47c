// Reads a file and, in turn, the files inside it: attachments, messages and members of archives.
import { posix } from 'node:path';
import { sumBy } from '../../../common/collections.js';
import { decodeText, describeEncoding } from './decode-text.js';
import {
  type ExtractedItem,
  NotRecognizedError,
  toUnreadable,
  UnreadableFileError,
} from './extracted.js';
import {
  type Extraction,
  extractionOf,
  type InnerFile,
  listOf,
  pagesOf,
  type SourceFile,
  type StreamedExtraction,
} from './extraction.js';
import { describeUnreadType, detectTypeOfBytes, storedOnly } from './file-type.js';
import { checkInnerFileCount, checkRowCount, checkUnpackedSize } from './limits.js';
import { extensionOf, isPlainText, TEXT_TYPES } from './mime-types.js';
import { chunkDocument } from './model/chunk-document.js';
import { paragraph } from './model/document.js';
import { loadReader } from './readers.js';
import { Recognition } from './recognized.js';

const MAX_DEPTH = 8;
const MAX_NAME_LENGTH = 200;
const MAX_TABLE_NAME_LENGTH = 80;

/** What was read from one file. The uploaded file's path is empty. */
interface ReadFile {
  path: string;
  extraction: Extraction | StreamedExtraction;
}

/** An error in loading the reader is not the file's fault. */
async function readOne(
  bytes: Buffer,
  file: SourceFile,
  recognition: Recognition,
): Promise<ReadFile['extraction']> {
  const reader = await loadReader(file, bytes);
  try {
    const extraction = await reader(bytes, file, recognition);
    if (isPlainText(file.mimeType)) {
      // An "Excel file" that is text may be HTML, which declares its encoding.
      const mimeType = extensionOf(file.name) === 'xls' ? TEXT_TYPES.html : file.mimeType;
      extraction.warnings.unshift(...(await describeEncoding(bytes, { mimeType })));
    }
    return extraction;
  } catch (error) {
    throw toUnreadable(error);
  }
}

/** Returns each name once: one that repeats gets " (2)", " (3)" and so on. */
function createNamer(): (name: string) => string {
  const counts = new Map<string, number>();
  return function unique(name): string {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : unique(`${name} (${count})`);
  };
}

class Unpacker {
  readonly files: ReadFile[] = [];
  /** The paths of the files that were not read, by the cause. */
  readonly unread = new Map<string, string[]>();
  private readonly uniquePath = createNamer();
  private count = 0;
  private size = 0;

  constructor(
    private readonly upload: SourceFile,
    private readonly recognition: Recognition,
  ) {}

  async add(path: string, extraction: ReadFile['extraction'], depth: number): Promise<void> {
    this.files.push({ path, extraction });
    const { innerFiles = [] } = extraction;
    checkInnerFileCount((this.count += innerFiles.length));
    for (const inner of innerFiles.splice(0)) {
      const name = inner.name
        .replace(/\p{Cc}/gu, ' ')
        .slice(-MAX_NAME_LENGTH)
        .toWellFormed()
        .normalize();
      const innerPath = inner.isWhole ? path : this.uniquePath(path ? `${path}/${name}` : name);
      const read = await this.read(inner, depth);
      if (!(read instanceof UnreadableFileError)) await this.add(innerPath, read, depth + 1);
      else if (innerPath === '') throw read;
      else if (this.unread.has(read.message)) this.unread.get(read.message)!.push(innerPath);
      else this.unread.set(read.message, [innerPath]);
    }
  }

  /** The fault of an inner file is returned, since it must not fail the others. */
  private async read(
    inner: InnerFile,
    depth: number,
  ): Promise<ReadFile['extraction'] | UnreadableFileError> {
    if (depth === MAX_DEPTH)
      return new UnreadableFileError(`Nested in more than ${MAX_DEPTH} files.`);
    const bytes = await inner.read().catch(toUnreadable);
    if (bytes instanceof UnreadableFileError) return bytes;
    checkUnpackedSize((this.size += bytes.length));
    return readInner(bytes, inner, this.upload, this.recognition).catch((error: unknown) => {
      if (error instanceof UnreadableFileError) return error;
      throw error;
    });
  }
}

/** The type of an inner file. Throws if it is one that is not read. */
async function typeOf(bytes: Buffer, inner: InnerFile): Promise<string> {
  const { name, statedType = '' } = inner;
  if (bytes.length === 0) throw new UnreadableFileError('The file is empty.');
  // An attached mail is often named after its subject, whose dots mean nothing.
  if (statedType === TEXT_TYPES.eml && extensionOf(name) !== 'msg') return statedType;
  const { mimeType, handling } = await detectTypeOfBytes(bytes, inner);
  const isFalsePicture = mimeType === TEXT_TYPES.txt && statedType.startsWith('image/');
  if (isFalsePicture) throw new UnreadableFileError('It is not a picture that OCR can read.');
  if (handling === 'extract') return mimeType;
  throw new UnreadableFileError(describeUnreadType(mimeType));
}

async function readInner(
  bytes: Buffer,
  inner: InnerFile,
  upload: SourceFile,
  recognition: Recognition,
): Promise<ReadFile['extraction']> {
  const { name, charset } = inner;
  const mimeType = await typeOf(bytes, inner);
  // A byte-order mark tells each reader what the mail has declared.
  const content =
    charset !== undefined && isPlainText(mimeType)
      ? Buffer.from(`\ufeff${await decodeText(bytes, { mimeType, charset })}`)
      : bytes;
  const extraction = await readOne(
    content,
    { ...upload, name, mimeType, isInner: true },
    recognition,
  );
  if (extraction.total === 0 && !extraction.innerFiles?.length) throw noText(extraction);
  return extraction;
}

function noText({ warnings }: { warnings: string[] }): UnreadableFileError {
  return new UnreadableFileError(['The file holds no text.', ...warnings].join(' '));
}

function* placed(
  items: Iterable<ExtractedItem>,
  innerFile: string,
  nameTable: () => string,
): Iterable<ExtractedItem> {
  for (const item of items) {
    if (item.kind === 'text') yield { ...item, innerFile };
    else yield { ...item, innerFile, sheet: nameTable() + (item.sheet ? `_${item.sheet}` : '') };
  }
}

async function* pagesOfAll(files: ReadFile[]): AsyncIterable<Iterable<ExtractedItem>> {
  const uniqueTable = createNamer();
  for (const { path, extraction } of files) {
    const stem = posix.parse(path.replace(/\.gz$/i, '')).name;
    let table: string | undefined;
    const nameTable = (): string =>
      (table ??= uniqueTable(stem.slice(0, MAX_TABLE_NAME_LENGTH).toWellFormed()));
    for await (const items of pagesOf(extraction))
      yield path ? placed(items, path, nameTable) : items;
  }
}

function withoutItems(warnings: string[]): StreamedExtraction {
  return { pages: pagesOf(extractionOf([])), total: 0, warnings };
}

/** If `recognition` has needs afterwards, the result is empty, and the file must be read again. */
export async function readWholeFile(
  bytes: Buffer,
  file: SourceFile,
  recognition = new Recognition(file),
): Promise<StreamedExtraction> {
  const unpacker = new Unpacker(file, recognition);
  try {
    await unpacker.add('', await readOne(bytes, file, recognition), 0);
  } catch (error) {
    if (error instanceof NotRecognizedError) return withoutItems([storedOnly(error.message)]);
    if (recognition.needs.length === 0) throw error;
  }
  if (recognition.needs.length > 0) return withoutItems([]);
  const { files, unread } = unpacker;
  const warnings = [
    ...[...unread].map(([cause, paths]) => `Not read: ${listOf('inner file', paths)}. ${cause}`),
    ...files.flatMap(({ path, extraction }) =>
      extraction.warnings.map((text) => (path ? `${path}: ${text}` : text)),
    ),
  ];
  const totalOf = (): number => sumBy(files, ({ extraction }) => extraction.total);
  if (totalOf() === 0) {
    // An archive of pictures is not at fault, and can still be found by their names.
    const blocks = [paragraph([...unread.values()].flat().join('\n'))];
    files.push({
      path: '',
      extraction: chunkDocument({ sections: [{ blocks }], isPlainText: true }),
    });
  }
  if (totalOf() === 0) throw noText({ warnings });
  if (files.length > 1) checkRowCount(totalOf());
  return { pages: pagesOfAll(files), total: totalOf(), warnings };
}
