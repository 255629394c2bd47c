// ZIP, tar and gzip, which only hold other files.
import { gunzipSync } from 'node:zlib';
import { Parser } from 'tar';
import { MEGABYTE } from '../../../../common/limits.js';
import { listZip } from '../archive.js';
import { type Extraction, extractionOf, type InnerFile, type SourceFile } from '../extraction.js';
import { checkUnpackedSize, MAX_UNPACKED_MEGABYTES } from '../limits.js';

/** Folders, and what systems and version control leave beside the files. */
const IGNORED = /\/$|(?:^|\/)(?:(?:__MACOSX|\.git)\/|\._[^/]*$|(?:\.DS_Store|Thumbs\.db)$)/;

function holding(files: InnerFile[]): Extraction {
  return { ...extractionOf([]), innerFiles: files.filter(({ name }) => !IGNORED.test(name)) };
}

export async function readZip(bytes: Buffer): Promise<Extraction> {
  return holding(await listZip(bytes));
}

export function readTar(bytes: Buffer): Promise<Extraction> {
  const files: InnerFile[] = [];
  return new Promise((resolve, reject) => {
    const parser = new Parser({
      strict: true,
      onReadEntry(entry) {
        const pieces: Buffer[] = [];
        entry.on('data', (piece) => pieces.push(piece));
        if (!entry.type.endsWith('File')) return;
        files.push({
          name: entry.path.replace(/^\.\//, ''),
          read: async () => Buffer.concat(pieces),
        });
      },
    });
    parser.on('error', reject).on('end', () => resolve(holding(files)));
    parser.end(bytes);
  });
}

/** The one file inside has no name of its own: it is read as if it had been uploaded unpacked. */
export function readGzip(bytes: Buffer, { name }: SourceFile): Extraction {
  const read = async (): Promise<Buffer> => {
    try {
      return gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_MEGABYTES * MEGABYTE });
    } catch (error) {
      if (error instanceof RangeError) checkUnpackedSize(Infinity);
      throw error;
    }
  };
  return {
    ...extractionOf([]),
    innerFiles: [{ name: name.replace(/\.gz$/i, ''), isWhole: true, read }],
  };
}
