import type { WorkflowEngine } from '../../adapters/temporal/workflow-engine.js';
import { listen } from '../../adapters/http/http-server.js';
import { isLoopback } from '../../common/loopback.js';
import { readFailure } from '../../domain/core/jobs/failures.js';
import { createHealthCheck, type HealthCheck } from './health-checks.js';
import type { Observer } from '../../tools/gate/observer.js';
import type { OnStop } from '../cleanup.js';
import type { Dependencies } from '../dependencies/dependencies.js';
import { addressOf, type Settings } from '../settings.js';

export interface Monitoring {
  checkHealth: HealthCheck;
  observer?: Observer;
  metricsUrl?: string;
}

/** Logs the end of each job, and serves metrics if the settings name a port for them. */
export async function monitor(
  settings: Settings,
  dependencies: Pick<Dependencies, 'store' | 'index' | 'bytes' | 'scratchFolder' | 'log'>,
  engine: WorkflowEngine,
  onStop: OnStop,
): Promise<Monitoring> {
  const { store, log } = dependencies;
  store.events.on(
    'jobEnded',
    ({ id: workflowId, container_id: containerId, type, state, error }) => {
      // The cause may quote what a user stored, so only the code is logged.
      const errorCode = state === 'failed' && error ? readFailure(error).code : undefined;
      log[state === 'failed' ? 'warn' : 'info'](
        { workflowId, containerId, type, state, errorCode },
        'A job ended',
      );
    },
  );
  const checkHealth = createHealthCheck(dependencies, engine);
  const { STOWAGE_METRICS_HOST: host, STOWAGE_METRICS_PORT: port } = settings;
  const { STOWAGE_METRICS_TOKEN: token } = settings;
  if (port === undefined) return { checkHealth };
  if (!token && !isLoopback(host)) {
    throw new Error('Metrics beyond loopback need a credential: set STOWAGE_METRICS_TOKEN');
  }

  const [{ createMetrics }, { createMonitoringApp }, http] = await Promise.all([
    import('./metrics.js'),
    import('./monitoring-app.js'),
    listen(host, port, { settings: 'STOWAGE_METRICS' }),
  ]);
  onStop(() => http.drain());
  const metrics = createMetrics(store, checkHealth);
  const handle = createMonitoringApp({ metrics, checkHealth, token, log }).callback();
  http.serve((request, response) => void handle(request, response));
  const { localUrl } = addressOf({ ...settings, STOWAGE_HOST: host }, http.port);
  return { checkHealth, observer: metrics, metricsUrl: `${localUrl}/metrics` };
}
