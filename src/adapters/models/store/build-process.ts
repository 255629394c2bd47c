// The child process that downloads and builds a model after start-up. Building blocks its thread
// for seconds, and takes memory that only an exit gives back.
import type { OnDownload } from '../../http/download.js';
import { serve } from '../../processes/serve.js';
import type { ModelIdentity } from './checksums.js';
import { ModelStore } from './model-store.js';

let store: ModelStore | undefined;
let latest: Parameters<OnDownload>[0] | undefined;

const handlers = {
  build({ cacheFolder, id, task }: ModelIdentity & { cacheFolder: string }): Promise<string> {
    store ??= new ModelStore(cacheFolder, (progress) => (latest = progress));
    return store.prepare(id, task);
  },
  /** Of the latest download. */
  progress: () => latest,
};

export type BuildApi = typeof handlers;

serve(handlers);
