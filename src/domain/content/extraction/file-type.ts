import { open } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { constants, gunzip } from 'node:zlib';
import { fileTypeFromBuffer } from 'file-type';
import yauzl from 'yauzl';
import { detectEncoding } from './decode-text.js';
import { BINARY_TYPES, extensionOf, isCompoundFile, isZip, TEXT_TYPES } from './mime-types.js';
import { engineFor } from './recognition/engine.js';

interface FileType {
  mimeType: string;
  handling: 'extract' | 'store' | 'refuse';
}

interface Named {
  name: string;
  statedType?: string;
}

/** A file on disk or in memory. */
interface Content {
  /** Up to `HEAD_BYTES` from a position. */
  read(position: number): Promise<Buffer>;
  openZip(): Promise<yauzl.ZipFile>;
}

const HEAD_BYTES = 8192;
const MAX_ZIP_ENTRIES = 5000;
const UNKNOWN = 'application/octet-stream';
const EXECUTABLES = ['application/x-elf', 'application/x-msdownload', 'application/x-mach-binary'];
const READABLE: string[] = [...Object.values(BINARY_TYPES), ...Object.values(TEXT_TYPES)];
/** Short signatures also start ordinary text ("BMI,age", "MZ-101"). These do not. */
const RELIABLE_SIGNATURES = [
  BINARY_TYPES.pdf,
  BINARY_TYPES.rtf,
  BINARY_TYPES.gz,
  BINARY_TYPES.tar,
  'application/x-elf',
];

const TEXT_BY_EXTENSION = new Map<string, string>(Object.entries(TEXT_TYPES));
const BINARY_BY_EXTENSION = new Map<string, string>(Object.entries(BINARY_TYPES));
const STATED_ALIASES = new Map([
  ['text/xml', TEXT_TYPES.xml],
  ['text/x-markdown', TEXT_TYPES.md],
  ['application/x-ndjson', TEXT_TYPES.jsonl],
]);
const COMPOUND_STREAMS: [string, string][] = [
  ['WordDocument', BINARY_TYPES.doc],
  ['PowerPoint Document', BINARY_TYPES.ppt],
  ['Workbook', BINARY_TYPES.xls],
  ['Book', BINARY_TYPES.xls],
];
const OFFICE_MAIN_MEMBERS: [RegExp, string][] = [
  [/^word\/document\d*\.xml$/, BINARY_TYPES.docx],
  [/^xl\/workbook\d*\.(?:xml|bin)$/i, BINARY_TYPES.xlsx],
  [/^ppt\/presentation\.xml$/, BINARY_TYPES.pptx],
  [/^META-INF\/container\.xml$/, BINARY_TYPES.epub],
];

function isReadable(mimeType: string): boolean {
  return READABLE.includes(mimeType) || engineFor(mimeType) !== undefined;
}

/** Detects a file's type from its first bytes and, for a ZIP or compound file, its directory. */
async function detect(content: Content, { name, statedType }: Named): Promise<FileType> {
  const head = await content.read(0);
  if (head.length === 0) return { mimeType: UNKNOWN, handling: 'refuse' };
  const extension = extensionOf(name);
  const named = BINARY_BY_EXTENSION.get(extension);
  const mimeType =
    (await binaryType(content, head, named)) ?? textType(head, extension, statedType);
  if (EXECUTABLES.includes(mimeType)) return { mimeType, handling: 'refuse' };
  // Many formats of other programs are ZIPs, whose members mean nothing to a reader.
  const isPackage =
    mimeType === BINARY_TYPES.zip &&
    extension !== '' &&
    !named &&
    !TEXT_BY_EXTENSION.has(extension);
  const isRead =
    mimeType === BINARY_TYPES.gz ? await holdsReadable(head) : isReadable(mimeType) && !isPackage;
  return { mimeType, handling: isRead ? 'extract' : 'store' };
}

/** Whether the start of a gzip file unpacks to text, or to a format that is read. */
async function holdsReadable(head: Buffer): Promise<boolean> {
  const start = await promisify(gunzip)(head, { finishFlush: constants.Z_SYNC_FLUSH }).catch(
    () => undefined,
  );
  if (!start?.length) return false;
  const type = await binaryType(inMemory(start), start.subarray(0, HEAD_BYTES));
  return type === undefined || isReadable(type);
}

function inMemory(bytes: Buffer): Content {
  return {
    read: async (position) => bytes.subarray(position, position + HEAD_BYTES),
    openZip: () => yauzl.fromBufferPromise(bytes),
  };
}

export function detectFileType(file: Named & { path: string }): Promise<FileType> {
  const { path } = file;
  return detect(
    { read: (position) => readBytes(path, position), openZip: () => yauzl.openPromise(path) },
    file,
  );
}

export function detectTypeOfBytes(bytes: Buffer, file: Named): Promise<FileType> {
  return detect(inMemory(bytes), file);
}

/** The warning of a file that has no entries. */
export function storedOnly(cause: string): string {
  return `Stored for download only. ${cause}`;
}

/** Why a file of a type that is not extracted is not read. */
export function describeUnreadType(mimeType: string): string {
  if (mimeType.startsWith('image/')) return `OCR does not read pictures of type ${mimeType}.`;
  if (/^(?:audio|video)\//.test(mimeType)) return `Speech in ${mimeType} is not transcribed.`;
  if (mimeType === BINARY_TYPES.zip) return 'A ZIP is unpacked only if its name ends in .zip.';
  if (mimeType === BINARY_TYPES.gz) return 'It does not unpack to a format that is read.';
  if (mimeType === UNKNOWN) return 'It is binary data of an unknown format.';
  return `There is no reader for ${mimeType}.`;
}

async function readBytes(path: string, position: number): Promise<Buffer> {
  const handle = await open(path);
  try {
    const read = await handle.read({ buffer: Buffer.alloc(HEAD_BYTES), position });
    return read.buffer.subarray(0, read.bytesRead);
  } finally {
    await handle.close();
  }
}

/** A Maildir names its messages by time and host, so only their first lines show what they are. */
function isMailHeader(start: string): boolean {
  const [header = ''] = start.split(/\r?\n\r?\n/);
  // The last line may be cut off.
  const lines = header.split('\n').slice(0, -1);
  return (
    lines.every((line) => /^(?:[\w-]+:|[ \t])/.test(line)) &&
    /^(?:From|Return-Path|Delivered-To):.*@|^From:.*\n[ \t].*@/im.test(header) &&
    /^(?:Date|Message-ID|Received|MIME-Version|Content-Type):/im.test(header)
  );
}

function textType(head: Buffer, extension: string, statedType = ''): string {
  const start = head.toString('latin1');
  // Mail programs keep their mailboxes without an extension.
  if (!extension && /^From \S+ .*\r?\n[\w-]+:/.test(start)) return TEXT_TYPES.mbox;
  if (!TEXT_BY_EXTENSION.has(extension) && isMailHeader(start)) return TEXT_TYPES.eml;
  // Many programs export "Word files" that are really a web archive or HTML.
  if (extension === 'doc' && /^MIME-Version:/im.test(start)) return TEXT_TYPES.eml;
  if (extension === 'doc' && /^\W*</.test(start)) return TEXT_TYPES.html;
  if (extension) return TEXT_BY_EXTENSION.get(extension) ?? TEXT_TYPES.txt;
  const stated = statedType.split(';')[0]!.trim().toLowerCase();
  const known = Object.values(TEXT_TYPES).find((type) => type === stated);
  return known ?? STATED_ALIASES.get(stated) ?? TEXT_TYPES.txt;
}

/** Undefined for text. `named` is the type that the extension implies. */
async function binaryType(
  content: Content,
  head: Buffer,
  named?: string,
): Promise<string | undefined> {
  if (isCompoundFile(head)) return compoundType(content, head, named);
  if (named === BINARY_TYPES.pdf && head.subarray(0, 1024).includes('%PDF-')) return named;
  // Its signature could start a text, and a small file of strings is mostly text.
  if (
    /^PAR[1E]/.test(head.toString('latin1', 0, 4)) &&
    (head[4] === 0x15 || named === BINARY_TYPES.parquet)
  ) {
    return BINARY_TYPES.parquet;
  }
  // The library throws when a signature is followed by less than it expects.
  const bySignature =
    (await fileTypeFromBuffer(head).catch(() => undefined))?.mime ?? missedSignature(head);
  if (isZip(head)) {
    // A damaged document goes to its reader, which tells the uploader what is wrong.
    return zipType(content, named).catch(() => named ?? bySignature ?? BINARY_TYPES.zip);
  }
  if (bySignature && RELIABLE_SIGNATURES.includes(bySignature)) return bySignature;
  // A plain picture or silence is mostly zeros, which would pass for UTF-16.
  const hasByteOrderMark = head.toString('hex', 0, 2) === 'fffe';
  if (bySignature && engineFor(bySignature) && head.includes(0) && !hasByteOrderMark)
    return bySignature;
  return (await detectEncoding(head)) ? undefined : (bySignature ?? UNKNOWN);
}

/** The library misses a TIFF whose directory follows the picture, and an MP3 behind padding. */
function missedSignature(head: Buffer): string | undefined {
  const start = head.toString('hex');
  if (/^(?:49492a00|4d4d002a)/.test(start)) return 'image/tiff';
  return /^(?:00){4,}ff(?:f[23ab]|e[23])/.test(start) ? 'audio/mpeg' : undefined;
}

async function zipType(content: Content, named?: string): Promise<string> {
  const zip = await content.openZip();
  try {
    let seen = 0;
    let isOffice = false;
    for await (const entry of zip.eachEntry()) {
      const office = OFFICE_MAIN_MEMBERS.find(([name]) => name.test(entry.fileName));
      if (office) return office[1];
      isOffice ||= entry.fileName === '[Content_Types].xml';
      if (entry.fileName === 'mimetype' && entry.uncompressedSize < 100) {
        const declared = String(await buffer(await zip.openReadStreamPromise(entry))).trim();
        const opened = /^application\/(?:epub\+zip|vnd\.oasis\.opendocument\.[a-z]+)/.exec(
          declared,
        );
        if (opened) return opened[0];
      }
      if (++seen === MAX_ZIP_ENTRIES) break;
    }
    return (isOffice && named) || BINARY_TYPES.zip;
  } finally {
    zip.close();
  }
}

async function compoundType(content: Content, head: Buffer, named?: string): Promise<string> {
  const unknown = named ?? 'application/x-cfb';
  if (head.length < 512) return unknown;
  const sectorSize = head.readUInt16LE(30) === 12 ? 4096 : 512;
  const directory = await content.read((head.readUInt32LE(48) + 1) * sectorSize);
  const has = (stream: string): boolean => directory.includes(stream, 0, 'utf16le');
  if (has('__substg1.0_') || has('__nameid_version1.0')) return BINARY_TYPES.msg;
  if (has('EncryptedPackage\0') || has('DataSpaces\0')) return named ?? BINARY_TYPES.docx;
  const types = COMPOUND_STREAMS.filter(([stream]) => has(`${stream}\0`)).map(([, type]) => type);
  // A document that embeds another has the streams of both.
  return types.find((type) => type === named) ?? types[0] ?? unknown;
}
