import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SECOND } from '../../../common/time.js';
import type { OnDownload } from '../../http/download.js';
import { modelProcess } from '../inference/model-process.js';
import { PREPARED_FILES, type SpeechSettings } from '../prepared-model.js';
import type { BuildApi } from '../store/build-process.js';
import { ModelStore } from '../store/model-store.js';

const PROGRESS_INTERVAL = SECOND / 2;

async function checkLanguage(folder: string, language: string): Promise<void> {
  const { multilingual }: SpeechSettings = JSON.parse(
    await readFile(join(folder, PREPARED_FILES.settings), 'utf8'),
  );
  const known = multilingual ? Object.keys(multilingual.languageTokens) : ['en'];
  if (known.includes(language)) return;
  throw new Error(
    `The speech model does not know the language "${language}" of STOWAGE_SPEECH_LANGUAGE. It knows ${known.join(', ')}`,
  );
}

/** Returns a function that resolves to the model's folder, and first builds that if need be. */
export function speechModel(
  cacheFolder: string,
  name: string,
  language?: string,
): (onDownload: OnDownload) => Promise<string> {
  const store = new ModelStore(cacheFolder);
  const builder = modelProcess<BuildApi>({
    entry: new URL('../store/build-process.js', import.meta.url),
    idleTimeoutMs: 2 * SECOND,
  });

  async function build(id: string, onDownload: OnDownload): Promise<void> {
    async function report(): Promise<void> {
      // If the process has died, `build` fails with the cause.
      const progress = await builder.call('progress', undefined).catch(() => undefined);
      if (progress && isBuilding) onDownload(progress);
    }
    let isBuilding = true;
    const timer = setInterval(() => void report(), PROGRESS_INTERVAL);
    await builder.call('build', { cacheFolder, id, task: 'speech' }).finally(() => {
      isBuilding = false;
      clearInterval(timer);
    });
  }

  let id: string | undefined;
  return async (onDownload) => {
    id ??= await store.identify(name);
    if (!store.isCached(id, 'speech')) await build(id, onDownload);
    const folder = await store.prepare(id, 'speech');
    if (language) await checkLanguage(folder, language);
    return folder;
  };
}
