import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import * as fs from 'node:fs/promises';
import { basename, isAbsolute, join, resolve } from 'node:path';
import { describeError } from '../../../common/errors.js';
import { sha256OfFiles } from '../../../common/file-checksum.js';
import type { OnDownload } from '../../http/download.js';
import { withScratchFolder } from '../../http/partial-files.js';
import { PREPARED_FILES, type Task } from '../prepared-model.js';
import { buildSpeechModel, buildTextModel } from './build-model.js';
import { recordChecksum, verifyModel, type ModelIdentity, type Verification } from './checksums.js';
import { folderRevision } from './folder-revision.js';
import { folderSource, type ModelSource } from './model-source.js';
import { pairDeltaBytes } from './pair-delta.js';
import { typeHeadBytes } from './type-head.js';

/** Part of every id. Raise it with any change to graphs or pieces that changes a vector. */
const BUILD_VERSION = 'int8.2';
const ID = /^(?<name>.+)@(?<commit>[0-9a-f]{40})#(?<buildVersion>int8\.\d+)$/;
const HUB_NAME = /^(?<name>\w[\w.-]*(\/\w[\w.-]*)?)(@(?<revision>.+))?$/;
const COMMIT = /^[0-9a-f]{40}$/;
const MODEL_FOLDER = /^(embedding|reranking|tagging|pairs|speech)-/;

/**
 * Replaces a file unless it is already identical, since Windows cannot replace one that is loaded.
 */
async function replaceIfDifferent(source: string, target: string): Promise<void> {
  const present = await sha256OfFiles([target]).catch(() => undefined);
  if (present !== (await sha256OfFiles([source]))) await fs.rename(source, target);
}

/** The cache of prepared models. Each model's folder appears atomically, with its checksum. */
export class ModelStore {
  readonly #root: string;
  readonly #preparing = new Map<string, Promise<string>>();

  constructor(
    cacheFolder: string,
    private readonly onDownload?: OnDownload,
    /** Called for a cached model that fails its checksum, before it is rebuilt. */
    private readonly onDamage?: (folder: string) => void,
  ) {
    this.#root = resolve(cacheFolder, 'models');
  }

  /** The id of a local folder, or of a hub model given as `name` or `name@revision`. */
  async identify(model: string): Promise<string> {
    try {
      if (existsSync(model)) {
        return `${resolve(model)}@${await folderRevision(model)}#${BUILD_VERSION}`;
      }
      const { name, revision = 'main' } = HUB_NAME.exec(model)?.groups ?? {};
      if (!name) throw new Error('there is no such folder');
      return `${name}@${await this.#commitOf(name, revision)}#${BUILD_VERSION}`;
    } catch (error) {
      throw new Error(`Cannot use the model ${model}: ${describeError(error)}`);
    }
  }

  /** Whether the model is in the cache, or can be rebuilt with identical results. */
  isAvailable(id: string): boolean {
    const { name, buildVersion } = ID.exec(id)?.groups ?? {};
    if (!name) return false;
    return (
      (buildVersion === BUILD_VERSION && !isAbsolute(name)) ||
      existsSync(this.#pathOf(id, 'embedding'))
    );
  }

  /**
   * Returns the folder of the prepared model. The first call verifies it, and builds it if it is
   * missing or damaged.
   */
  prepare(id: string, task: Task): Promise<string> {
    const folder = this.#pathOf(id, task);
    let preparing = this.#preparing.get(folder);
    if (!preparing) {
      preparing = this.#verifyOrBuild({ id, task }, folder).then(() => folder);
      preparing.catch(() => this.#preparing.delete(folder));
      this.#preparing.set(folder, preparing);
    }
    return preparing;
  }

  isCached(id: string, task: Task): boolean {
    const folder = this.#pathOf(id, task);
    return this.#preparing.has(folder) || existsSync(folder);
  }

  /** Makes the next use of each model verify it again. */
  clearVerified(): void {
    this.#preparing.clear();
  }

  /** Checks every model in the cache, whether it is configured or not. */
  async *verifyAll(): AsyncIterable<Verification & { folder: string }> {
    for (const name of existsSync(this.#root) ? await fs.readdir(this.#root) : []) {
      const folder = join(this.#root, name);
      if (MODEL_FOLDER.test(name)) yield { folder, ...(await verifyModel(folder)) };
    }
  }

  async #verifyOrBuild(model: ModelIdentity, folder: string): Promise<void> {
    if (!existsSync(folder)) return this.#build(model, folder);
    const { state } = await verifyModel(folder);
    if (state === 'intact') return;
    // With no checksum, only a rebuild can verify it. If that fails, as offline, it is used as it
    // is.
    if (state === 'unchecked') return this.#build(model, folder).catch(() => undefined);
    this.onDamage?.(folder);
    await this.#build(model, folder).catch((cause: unknown) => {
      throw new Error(`The model in ${folder} is damaged, and cannot be built again`, { cause });
    });
  }

  async #sourceOf(id: string): Promise<ModelSource> {
    const { name = id, commit = '', buildVersion } = ID.exec(id)?.groups ?? {};
    if (buildVersion !== BUILD_VERSION) throw new Error('another version of Stowage built it');
    if (!isAbsolute(name)) {
      const { hubSource } = await import('./hub.js');
      return hubSource(name, commit, { cacheFolder: this.#root, onDownload: this.onDownload });
    }
    if ((await folderRevision(name)) !== commit) throw new Error('its folder has changed');
    return folderSource(name);
  }

  async #build({ id, task }: ModelIdentity, folder: string): Promise<void> {
    const name = ID.exec(id)?.groups?.name ?? id;
    try {
      const source = await this.#sourceOf(id);
      const build = task === 'speech' ? buildSpeechModel : buildTextModel;
      await this.#publish(folder, async (draft, scratch) => {
        const fetchFile = (file: string): Promise<string> => source.fetch(file, scratch);
        const { tokenizer, settings } = await build({ name, task, source, fetchFile, draft });
        await fs.writeFile(join(draft, PREPARED_FILES.tokenizer), tokenizer);
        await fs.writeFile(join(draft, PREPARED_FILES.settings), JSON.stringify(settings));
        await recordChecksum(draft, { id, task });
      });
    } catch (error) {
      throw new Error(`Cannot use the model ${name} for ${task}: ${describeError(error)}`);
    }
  }

  /** Resolves a branch to a commit and caches that, so that vectors never change unnoticed. */
  async #commitOf(name: string, revision: string): Promise<string> {
    if (COMMIT.test(revision)) return revision;
    const folder = this.#pathOf(`${name}@${revision}`, 'commit');
    const remembered = await fs.readFile(join(folder, 'commit'), 'utf8').catch(() => '');
    if (COMMIT.test(remembered)) return remembered;
    const { hubCommit } = await import('./hub.js');
    const commit = await hubCommit(name, revision);
    await this.#publish(folder, (draft) => fs.writeFile(join(draft, 'commit'), commit));
    return commit;
  }

  /**
   * Fills a draft and renames it into place. If the folder is there by then, its files are replaced
   * one by one, so that another process that is loading them never finds one missing.
   */
  #publish(folder: string, fill: (draft: string, scratch: string) => Promise<void>): Promise<void> {
    return withScratchFolder(this.#root, async (scratch) => {
      const draft = join(scratch, 'draft');
      await fs.mkdir(draft);
      await fill(draft, scratch);
      const names = await fs.readdir(draft);
      for (const name of names) {
        const file = await fs.open(join(draft, name), 'r+');
        await file.sync().finally(() => file.close());
      }
      await fs.rename(draft, folder).catch(async (error: unknown) => {
        if (!existsSync(folder)) throw error;
        for (const name of names) await replaceIfDifferent(join(draft, name), join(folder, name));
      });
    });
  }

  #pathOf(id: string, kind: Task | 'commit'): string {
    const label = basename(id.slice(0, id.lastIndexOf('@')));
    const hash = createHash('sha256').update(id);
    // A release with another delta or head must not find the graph of this one.
    if (kind === 'pairs') hash.update(pairDeltaBytes());
    if (kind === 'tagging') hash.update(typeHeadBytes());
    return join(this.#root, `${kind}-${label}-${hash.digest('hex').slice(0, 16)}`);
  }
}
