// Keeps a file on the worker's disk from one range to the next, so that it is fetched, and its inner
// files are unpacked, once for each worker and not for each range.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { ByteStore } from '../../../adapters/bytes/byte-store.js';
import type { FileRow } from '../../../adapters/database/tables.js';
import { MINUTE } from '../../../common/time.js';
import { unpackForEngines } from '../extraction/extract-file.js';
import { UnreadableFileError } from '../extraction/extracted.js';
import { WHOLE_FILE } from '../extraction/recognized.js';
import { saveFileBytes } from './stored-source.js';

const IDLE_TIME = MINUTE;
const WHOLE_FILE_NAME = 'file';

interface LocalCopy {
  folder: Promise<string>;
  fetched?: Promise<void>;
  unpacked?: Promise<void>;
  users: number;
  expiry?: NodeJS.Timeout;
}

/** The copies are kept by job, whose file never changes. */
export class LocalCopies {
  readonly #copies = new Map<string, LocalCopy>();

  constructor(
    private readonly bytes: ByteStore,
    private readonly scratchFolder: string,
  ) {}

  /** Runs `work` with the path of the file, or of the inner file that `input` names. */
  async use<Result>(
    file: FileRow,
    input: string,
    work: (path: string) => Promise<Result>,
  ): Promise<Result> {
    const jobId = file.job_id!;
    const copy = this.#copies.get(jobId) ?? {
      folder: this.#createFolder(),
      users: 0,
    };
    this.#copies.set(jobId, copy);
    clearTimeout(copy.expiry);
    copy.users++;
    let path: string | undefined;
    try {
      path = await this.#pathOf(copy, file, input);
      return await work(path);
    } finally {
      if (--copy.users === 0) copy.expiry = setTimeout(() => this.drop(jobId), IDLE_TIME).unref();
      // A copy that could not be made must not be found by the next attempt.
      if (path === undefined) this.drop(jobId);
    }
  }

  /** Removes a job's copy, unless a range is using it. */
  drop(jobId: string): void {
    const copy = this.#copies.get(jobId);
    if (!copy || copy.users > 0) return;
    this.#copies.delete(jobId);
    clearTimeout(copy.expiry);
    // What is left goes with the scratch folder.
    copy.folder.then((folder) => rm(folder, { recursive: true })).catch(() => undefined);
  }

  async #createFolder(): Promise<string> {
    const folder = join(this.scratchFolder, randomUUID());
    await mkdir(folder);
    return folder;
  }

  async #pathOf(copy: LocalCopy, file: FileRow, input: string): Promise<string> {
    const folder = await copy.folder;
    const path = join(folder, WHOLE_FILE_NAME);
    await (copy.fetched ??= saveFileBytes(this.bytes, file, path));
    if (input === WHOLE_FILE) return path;
    const source = { path, name: file.name, mimeType: file.mime_type };
    await (copy.unpacked ??= unpackForEngines(source, folder));
    if (existsSync(join(folder, input))) return join(folder, input);
    throw new UnreadableFileError('It could not be unpacked again.');
  }
}
