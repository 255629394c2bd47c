import { listen } from '../../adapters/http/http-server.js';
import type { ExternalTemporal } from '../../adapters/temporal/external-server.js';
import { createSetupLink } from '../../domain/teams/access/installation.js';
import type { OnStop } from '../cleanup.js';
import { claimOwnScratchFolder } from '../data-folder/data-folder.js';
import { openDependencies, type Dependencies } from '../dependencies/dependencies.js';
import { createLog } from '../dependencies/log.js';
import { externalTemporal } from '../dependencies/open-adapters.js';
import { monitor } from '../monitoring/monitor.js';
import { largestUploadOf, addressOf, readSettings, type Settings } from '../settings.js';
import { taskQueueOf } from '../../adapters/temporal/task-queue.js';
import type { LoadApi, LoadWorker } from './entry-points.js';
import { dispatchTo } from './external-temporal.js';

const SHARED_SERVICES = ['DATABASE_URL', 'QDRANT_URL', 'S3_BUCKET', 'TEMPORAL_ADDRESS'] as const;

function readClusterSettings(command: string): { settings: Settings; temporal: ExternalTemporal } {
  const settings = readSettings();
  const missing = SHARED_SERVICES.filter((name) => !settings[name]);
  if (missing.length > 0) {
    throw new Error(
      `\`stowage ${command}\` shares every service with other processes, and an embedded one ` +
        `cannot be shared. Set ${missing.join(', ')}, or run \`stowage serve\`.`,
    );
  }
  return { settings, temporal: externalTemporal(settings)! };
}

function openShared(settings: Settings, onStop: OnStop): Promise<Dependencies> {
  const scratchFolder = claimOwnScratchFolder(settings, onStop);
  return openDependencies(settings, { log: createLog(settings), scratchFolder }, onStop);
}

/** Starts one API process of a cluster. */
export async function startApiProcess(
  loadApi: LoadApi,
  onStop: OnStop,
): Promise<{ url: string; setupUrl?: string; metricsUrl?: string }> {
  const { settings, temporal } = readClusterSettings('api');
  const http = await listen(settings.STOWAGE_HOST, settings.STOWAGE_PORT, {
    largestUpload: largestUploadOf(settings),
  });
  const [dependencies, { serveApi }] = await Promise.all([openShared(settings, onStop), loadApi()]);
  const engine = dispatchTo(temporal, dependencies, onStop);
  const monitoring = await monitor(settings, dependencies, engine, onStop);
  serveApi(http, settings, dependencies, monitoring, onStop);
  onStop(() => http.drain());
  const { publicUrl: url } = addressOf(settings, http.port);
  const setupUrl = await createSetupLink(dependencies.store, url);
  return { url, setupUrl, metricsUrl: monitoring.metricsUrl };
}

/** Starts one worker of a cluster. */
export async function startWorkerProcess(
  loadWorker: LoadWorker,
  onStop: OnStop,
): Promise<{ taskQueue: string; metricsUrl?: string }> {
  const { settings, temporal } = readClusterSettings('worker');
  const [dependencies, { runWorkerOn }] = await Promise.all([
    openShared(settings, onStop),
    loadWorker(),
  ]);
  const engine = runWorkerOn(temporal, dependencies, onStop);
  const { metricsUrl } = await monitor(settings, dependencies, engine, onStop);
  return { taskQueue: taskQueueOf(dependencies.installation.id), metricsUrl };
}
