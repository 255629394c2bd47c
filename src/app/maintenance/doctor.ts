import { existsSync } from 'node:fs';
import { ModelStore } from '../../adapters/models/store/model-store.js';
import { connectEngine } from '../../adapters/temporal/external-server.js';
import { probeFolder } from '../../common/disk.js';
import { describeError } from '../../common/errors.js';
import { SECOND } from '../../common/time.js';
import { listContainers } from '../../domain/core/containers/containers.js';
import {
  checkCounters,
  checkFiles,
  checkIndex,
  checkJobs,
  checkSources,
  checkVersions,
} from './container-checks.js';
import { recount } from './counters.js';
import { problem, type Finding } from './findings.js';
import { checkVectors, tryEmbedder, tryLanguageModel, tryReranker } from './model-checks.js';
import { checkModelCache } from './model-cache.js';
import { assertSound, assertWritable } from '../monitoring/database-health.js';
import { checkSecrets } from './secret-key.js';
import { checkUnknownFiles } from './unknown-files.js';
import { faultOf } from '../monitoring/faults.js';
import { dataPath, readServerAddress } from '../data-folder/data-folder.js';
import { withCleanup, type OnStop } from '../cleanup.js';
import { downloadReporter } from '../dependencies/download-progress.js';
import { openBytes, openIndex, externalTemporal } from '../dependencies/open-adapters.js';
import { openConfiguredLanguageModel, openConfiguredModels } from '../dependencies/open-models.js';
import { openExistingStore, type OpenStore } from '../dependencies/open-store.js';
import { claimByteStore } from '../data-folder/remembered-stores.js';
import { readSettings, type Settings } from '../settings.js';

export interface Repairs {
  recount?: boolean;
  removeUnknown?: boolean;
}

const REMEDIES = {
  records: 'Check STOWAGE_DATA, or DATABASE_URL and its server. A damaged file needs a restore.',
  bytes: 'Check the data folder, or S3_BUCKET, the AWS_ settings and their server.',
  index: 'Check the data folder, or QDRANT_URL and its server. Writes are still accepted.',
  scratch: 'Check the data folder. Uploads, ingestion and exports need it.',
  models: 'Check STOWAGE_CACHE and the STOWAGE_EMBEDDING_ settings. Writes are still accepted.',
  reranker: 'Check STOWAGE_CACHE and the STOWAGE_RERANKING_ settings. Searches go on without it.',
  'language model': 'Check the STOWAGE_LLM_ settings. Analysis and summaries need it.',
  workflows: 'Start `stowage serve`, or check the TEMPORAL_ settings and their server.',
};

const MAKE_ROOM =
  'Make room on the disk, or delete files or containers. Stowage then goes on by itself.';

async function checkWorkflows(settings: Settings, installationId: string): Promise<void> {
  const temporal = externalTemporal(settings);
  if (temporal) {
    const engine = connectEngine(temporal, installationId);
    return engine.check().finally(() => engine.close());
  }
  // The embedded Temporal lives and dies with the server, which alone knows its port.
  if (!existsSync(dataPath(settings, 'address'))) throw new Error('Stowage has not been started');
  const url = `${readServerAddress(settings).localUrl}/readyz`;
  const response = await fetch(url, { signal: AbortSignal.timeout(10 * SECOND) }).catch(() => {
    throw new Error('Stowage is not running');
  });
  const { degraded } = (await response.json()) as { degraded?: string[] };
  if (degraded?.includes('workflows') !== false) throw new Error('Temporal does not answer');
}

async function examine(settings: Settings, repairs: Repairs, onStop: OnStop): Promise<Finding[]> {
  const findings: Finding[] = [];
  async function checked<Component>(
    subject: keyof typeof REMEDIES,
    open: () => Promise<Component>,
  ): Promise<Component | undefined> {
    try {
      const component = await open();
      findings.push({ subject, level: 'ok', message: 'In order' });
      return component;
    } catch (error) {
      const remedy = faultOf(error) === 'DISK_FULL' ? MAKE_ROOM : REMEDIES[subject];
      findings.push(problem(subject, describeError(error), remedy));
      return undefined;
    }
  }

  // A database that only refuses writes can still be compared with the other components.
  let opened: OpenStore | undefined;
  await checked('records', async () => {
    const database = await openExistingStore(settings, onStop);
    await assertSound(database.store);
    opened = database;
    await assertWritable(database.store);
  });
  if (!opened) return findings;
  const { store, installation } = opened;
  findings.push(await checkSecrets(settings, store));
  const bytes = await checked('bytes', async () => {
    await claimByteStore(store, settings);
    const component = await openBytes(settings, installation.id, onStop);
    return component.check().then(() => component);
  });
  const index = await checked('index', async () => {
    const component = await openIndex(settings, installation.id, onStop);
    return component.check().then(() => component);
  });
  await checked('scratch', () => probeFolder(dataPath(settings, 'scratch')));
  // First, because opening the models repairs them.
  findings.push(
    ...(await checkModelCache(new ModelStore(settings.STOWAGE_CACHE, downloadReporter()))),
  );
  const embedder = await checked('models', async () => {
    const models = await openConfiguredModels(settings, onStop);
    await checked('reranker', () => tryReranker(models));
    return tryEmbedder(models);
  });
  if (settings.STOWAGE_LLM_URL) {
    await checked('language model', async () =>
      tryLanguageModel((await openConfiguredLanguageModel(settings, onStop))!),
    );
  }
  await checked('workflows', () => checkWorkflows(settings, installation.id));

  const isSnapshot = !settings.QDRANT_URL;
  for (const container of await listContainers(store.db)) {
    if (repairs.recount) await recount(store, container.id);
    findings.push(
      ...(await checkCounters({ store }, container)),
      ...(await checkJobs({ store }, container)),
      ...(await checkSources({ store }, container)),
      ...(await checkVersions({ store }, container)),
      ...(await checkVectors(store.db, container, embedder)),
      ...(bytes ? await checkFiles({ store, bytes }, container) : []),
      ...(index ? await checkIndex({ store, index }, container, { isSnapshot }) : []),
    );
  }
  if (bytes) findings.push(...(await checkUnknownFiles({ store, bytes }, repairs.removeUnknown)));
  return findings;
}

/** Checks each component, and compares the index and the stored files with the database. */
export function diagnose(repairs: Repairs): Promise<Finding[]> {
  return withCleanup((onStop) => examine(readSettings(), repairs, onStop));
}
