import { createUseTracker } from '../domain/teams/agents/updates/track-use.js';
import { createToolbox } from '../tools/container/toolbox.js';
import { createApp } from './app.js';
import { createRoutes } from './routes.js';
import type { HttpServer } from '../adapters/http/http-server.js';
import { createOAuthProviders } from './oauth/providers.js';
import { createWriteQueue } from '../domain/content/writes/write-queue.js';
import { openSqlEngine } from '../domain/content/sql/sql-engine.js';
import { createSimilarFinder } from '../domain/content/search/similar-entries.js';
import { createSearch } from '../domain/content/search/search.js';
import { createMeter } from '../domain/teams/usage/meter.js';
import { writeServerAddress } from '../app/data-folder/data-folder.js';
import type { OnStop } from '../app/cleanup.js';
import type { Monitoring } from '../app/monitoring/monitor.js';
import type { Dependencies } from '../app/dependencies/dependencies.js';
import { operatorViewOf } from '../app/dependencies/operator-view.js';
import { addressOf, type ServerAddress, type Settings } from '../app/settings.js';

/** Puts the API behind a server that is already listening. */
export function serveApi(
  http: HttpServer,
  settings: Settings,
  dependencies: Dependencies,
  { checkHealth, observer }: Monitoring,
  onStop: OnStop,
): ServerAddress {
  const { store, bytes, installation, limits, scratchFolder, log } = dependencies;
  const address = addressOf(settings, http.port);
  const meter = createMeter(store, dependencies.creditFloor, log);
  onStop(() => meter.flush());
  const sql = openSqlEngine(store, dependencies.derivedFolder, log);
  onStop(() => sql.close());
  const shared = {
    sql,
    log,
    meter,
    mailer: dependencies.mailer,
    models: dependencies.models,
    recognizers: dependencies.recognizers,
    isSignUpOpen: settings.STOWAGE_SIGNUP === 'open',
    offersEphemeral: settings.STOWAGE_EPHEMERAL,
    oauthProviders: createOAuthProviders({
      store,
      key: dependencies.oauthKey,
      signingSecret: installation.signingSecret,
      log,
      publicUrl: address.publicUrl,
    }),
    allowedOrigins: settings.STOWAGE_ALLOWED_ORIGINS,
    operatorView: operatorViewOf(settings),
    store,
    bytes,
    installation,
    secrets: dependencies.secrets,
    scratchFolder,
    limits,
    observer,
    draining: http.draining,
    publicUrl: address.publicUrl,
    outbound: dependencies.callbacks.outbound,
    callbackKey: dependencies.callbacks.callbackKey,
    trackAgentUse: createUseTracker(store, log),
    write: createWriteQueue(store, limits),
    findSimilar: createSimilarFinder({ ...dependencies, db: store.db }),
    search: createSearch({
      ...dependencies,
      db: store.db,
      languageModelTime: settings.STOWAGE_LLM_SEARCH_MS,
    }),
  };
  const routes = createRoutes({ ...shared, toolbox: createToolbox(shared) });
  const app = createApp(routes, { ...shared, checkHealth, proxies: settings.STOWAGE_PROXIES });
  const handle = app.callback();
  writeServerAddress(settings, address);
  http.serve((request, response) => void handle(request, response));
  return address;
}
