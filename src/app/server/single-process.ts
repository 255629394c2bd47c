import { listen } from '../../adapters/http/http-server.js';
import type { OnStop } from '../cleanup.js';
import { emptyScratchFolder, lockDataFolder } from '../data-folder/data-folder.js';
import { createLog } from '../dependencies/log.js';
import { externalTemporal } from '../dependencies/open-adapters.js';
import { largestUploadOf, addressOf, readSettings } from '../settings.js';
import { startTemporal } from './embedded-temporal.js';
import type { LoadApi, LoadWorker } from './entry-points.js';
import type { FirstUse } from './first-use.js';

export const FIRST_CONTAINER = 'Default';

interface StartedServer extends FirstUse {
  url: string;
  data: string;
  /** Only of the embedded Temporal. */
  temporalUiUrl?: string;
  temporalAddress: string;
  metricsUrl?: string;
}

/** Starts the API and the worker in this process, and Temporal unless the settings name one. */
export async function startServer(
  loadApi: LoadApi,
  loadWorker: LoadWorker,
  onStop: OnStop,
): Promise<StartedServer> {
  const settings = readSettings();
  const log = createLog(settings);
  onStop(
    lockDataFolder(settings, 'Stop it, or give this one a folder of its own with STOWAGE_DATA.'),
  );
  const http = await listen(settings.STOWAGE_HOST, settings.STOWAGE_PORT, {
    largestUpload: largestUploadOf(settings),
  });
  const external = externalTemporal(settings);
  const scratchFolder = emptyScratchFolder(settings);

  // Loading our own modules takes a second of this thread, so Temporal is set going before that.
  let temporal: ReturnType<typeof startTemporal> | undefined;
  if (!external) {
    await new Promise<void>((resolve, reject) => {
      temporal = startTemporal(settings, log, onStop, resolve);
      temporal.catch(reject);
    });
  }
  const [embedded, dependencies, { runWorker, runWorkerOn }, { serveApi }] = await Promise.all([
    temporal,
    import('../dependencies/dependencies.js').then(({ openDependencies }) =>
      openDependencies(settings, { log, scratchFolder }, onStop),
    ),
    loadWorker(),
    loadApi(),
  ]);
  const [{ startDiskUpkeep }, { monitor }, { prepareFirstUse }] = await Promise.all([
    import('./disk-upkeep.js'),
    import('../monitoring/monitor.js'),
    import('./first-use.js'),
  ]);
  const engine = external
    ? runWorkerOn(external, dependencies, onStop)
    : await runWorker(dependencies, embedded!, onStop);
  await startDiskUpkeep(settings, dependencies, onStop);
  const monitoring = await monitor(settings, dependencies, engine, onStop);

  const { publicUrl: url } = addressOf(settings, http.port);
  const { container, setupUrl } = await prepareFirstUse(dependencies.store, url, FIRST_CONTAINER);
  settings.STOWAGE_TEMPORAL_UI_URL ??= embedded?.uiUrl;
  serveApi(http, settings, dependencies, monitoring, onStop);
  onStop(() => http.drain());

  return {
    url,
    data: settings.STOWAGE_DATA,
    temporalUiUrl: embedded?.uiUrl,
    temporalAddress: (external ?? embedded)!.address,
    metricsUrl: monitoring.metricsUrl,
    container,
    setupUrl,
  };
}
