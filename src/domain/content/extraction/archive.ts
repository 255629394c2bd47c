import { isUtf8 } from 'node:buffer';
import { buffer } from 'node:stream/consumers';
import yauzl from 'yauzl';
import { decodeText } from './decode-text.js';
import { UnreadableFileError } from './extracted.js';
import { passwordError } from './extraction.js';
import { checkUnpackedSize } from './limits.js';
import { isCompoundFile, TEXT_TYPES } from './mime-types.js';

interface ZipMember {
  name: string;
  read: () => Promise<Buffer>;
  /** Unpacks it without keeping it, which fails if its stated size is false. */
  verify: () => Promise<void>;
}

/** The ZIP inside an Office, OpenDocument or EPUB file. */
export interface Archive {
  names: string[];
  has(name: string): boolean;
  bytes(name: string): Promise<Buffer>;
  text(name: string): Promise<string>;
  markRead(name: string): void;
  /** A noun for each picture, chart and the like that was not marked as read. */
  unread(): string[];
}

const UNREAD_MEMBERS: [string, RegExp][] = [
  [
    'picture',
    /^(?!Thumbnails|docProps|Pictures\/TablePreview).*\.(?:png|jpe?g|gif|bmp|tiff?|webp|svg|svm|[ew]mf)$/i,
  ],
  ['chart', /\/charts\/chart(?:Ex)?\d+\.xml$/],
  ['recording', /\.(?:mp[34]|m4[av]|wav|wmv|mov|avi)$/i],
  ['embedded object', /\/embeddings\/[^/]+$|^Object \d+(?:\/content\.xml)?$/],
];

/** Some programs write UTF-8 without saying so. No name is ever used as a path, so any will do. */
function nameOf({
  generalPurposeBitFlag: flags,
  fileNameRaw: raw,
  extraFields,
}: yauzl.Entry): string {
  if (isUtf8(raw)) return raw.toString().replaceAll('\\', '/');
  return yauzl.getFileNameLowLevel(flags, raw, extraFields, false);
}

/** Lists a ZIP, first refusing one that is encrypted or would unpack to too much. */
export async function listZip(bytes: Buffer): Promise<ZipMember[]> {
  const zip = await yauzl
    .fromBufferPromise(bytes, { decodeStrings: false })
    .catch((cause: unknown) => {
      throw new UnreadableFileError('The file is damaged or incomplete: its end is missing.', {
        cause,
      });
    });
  const members: ZipMember[] = [];
  let unpacked = 0;
  for await (const entry of zip.eachEntry()) {
    if (entry.isEncrypted()) throw passwordError();
    checkUnpackedSize((unpacked += entry.uncompressedSize));
    members.push({
      name: nameOf(entry),
      read: async () => buffer(await zip.openReadStreamPromise(entry)),
      async verify() {
        for await (const _ of await zip.openReadStreamPromise(entry));
      },
    });
  }
  return members;
}

export async function openArchive(bytes: Buffer): Promise<Archive> {
  if (isCompoundFile(bytes)) throw passwordError();
  const listed = await listZip(bytes);
  // The stated sizes may be false. yauzl verifies them as it unpacks; SheetJS does not.
  for (const member of listed) await member.verify();
  const members = new Map(listed.map((member) => [member.name, member]));
  const unread = new Set(members.keys());
  const archive: Archive = {
    names: [...members.keys()],
    has: (name) => members.has(name),
    async bytes(name) {
      if (!members.has(name)) throw new Error(`its part ${name} is missing`);
      return members.get(name)!.read();
    },
    text: async (name) => decodeText(await archive.bytes(name), { mimeType: TEXT_TYPES.xml }),
    markRead: (name) => void unread.delete(name),
    unread: () => nounsOf([...unread]),
  };
  const manifest = 'META-INF/manifest.xml';
  if (archive.has(manifest) && (await archive.text(manifest)).includes(':encryption-data')) {
    throw passwordError();
  }
  return archive;
}

function nounsOf(names: string[]): string[] {
  return UNREAD_MEMBERS.flatMap(([noun, pattern]) =>
    names.filter((name) => pattern.test(name)).map(() => noun),
  );
}
