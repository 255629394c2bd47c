import { readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { sha256OfFiles } from '../../../common/file-checksum.js';
import { filesOf, type Task } from '../prepared-model.js';

const CHECKSUM_FILE = 'checksum.json';

const recordSchema = z.object({
  id: z.string(),
  task: z.enum(['embedding', 'reranking', 'tagging', 'pairs', 'speech']),
  sha256: z.hash('sha256'),
});
type ChecksumRecord = z.output<typeof recordSchema>;

export type ModelIdentity = Omit<ChecksumRecord, 'sha256'>;

/**
 * The checksums of the default models, for caches of version 0.1, which recorded none. Builds are
 * reproducible.
 */
const KNOWN_CHECKSUMS: Record<string, ChecksumRecord> = {
  'embedding-all-MiniLM-L6-v2-c4a96102ba0e9cee': {
    id: 'sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41#int8.2',
    task: 'embedding',
    sha256: '05cf0054365874042b138ab2dff3c37089934fae712b3f39dfda4bde00cb6aca',
  },
  'reranking-ms-marco-MiniLM-L6-v2-07540777313c8323': {
    id: 'cross-encoder/ms-marco-MiniLM-L6-v2@233902d25c440f23af6f7d6e94d2946bac0bee0a#int8.2',
    task: 'reranking',
    sha256: 'ec960c691d40612d179d45e07a34c9c292c9c2d4a80e68709a8b511475b03c70',
  },
  'tagging-bert-base-NER-04a151568413f6c9': {
    id: 'dslim/bert-base-NER@d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc#int8.2',
    task: 'tagging',
    sha256: 'e34913bad7c0e758b746fa08fc92b0066f5a0df27f3628660db4d6d41effd46c',
  },
};

export interface Verification {
  /** `unchecked`: version 0.1 built it, and its checksum is not known. */
  state: 'intact' | 'damaged' | 'unchecked';
  model?: ModelIdentity;
}

const checksumOf = (folder: string, task: Task): Promise<string> =>
  sha256OfFiles(filesOf(task).map((file) => join(folder, file)));

export async function recordChecksum(folder: string, model: ModelIdentity): Promise<void> {
  const record: ChecksumRecord = { ...model, sha256: await checksumOf(folder, model.task) };
  await writeFile(join(folder, CHECKSUM_FILE), JSON.stringify(record));
}

function undefinedIfMissing(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  return undefined;
}

function parseRecord(text: string | undefined): ChecksumRecord | undefined {
  try {
    return recordSchema.parse(JSON.parse(text ?? ''));
  } catch {
    return undefined;
  }
}

/** Compares a prepared model with its checksum. */
export async function verifyModel(folder: string): Promise<Verification> {
  const text = await readFile(join(folder, CHECKSUM_FILE), 'utf8').catch(undefinedIfMissing);
  const record = parseRecord(text) ?? KNOWN_CHECKSUMS[basename(folder)];
  if (!record) return { state: text === undefined ? 'unchecked' : 'damaged' };
  const { sha256, ...model } = record;
  const actual = await checksumOf(folder, model.task).catch(undefinedIfMissing);
  return { state: actual === sha256 ? 'intact' : 'damaged', model };
}
