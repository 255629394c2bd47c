// TEST_SERVERS is `all`, or some of postgres, pgbouncer, s3, temporal and qdrant. Without it nothing
// starts.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const { TEST_SERVERS: wanted, QDRANT_URL, QDRANT_API_KEY } = process.env;

async function start() {
  const { SERVER_NAMES, startServers } = await import('../../infra/local-servers.js');
  const names = wanted === 'all' ? SERVER_NAMES : wanted.split(',');
  const folder = mkdtempSync(join(tmpdir(), 'stowage-servers-'));
  const isGiven = (name) => name === 'qdrant' && QDRANT_URL;
  const started = await startServers(
    folder,
    names.filter((name) => !isGiven(name)),
  );
  process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  const given = names.some(isGiven) ? { QDRANT_URL, QDRANT_API_KEY } : {};
  const all = Object.assign(given, ...Object.values(started).map((server) => server.settings));
  // Where the index's contract suite looks for a server.
  if (all.QDRANT_URL) process.env.QDRANT_URL = all.QDRANT_URL;
  return [started, all];
}

const [servers, settings] = wanted ? await start() : [{}, {}];

// The AWS client takes its keys from the environment, here as in Stowage. Lacking them, it would
// ask a cloud's metadata service, and tests dial only what they started.
const awsSettings = {
  ...Object.fromEntries(Object.entries(settings).filter(([name]) => name.startsWith('AWS_'))),
  AWS_EC2_METADATA_DISABLED: 'true',
};
for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) delete process.env[name];
Object.assign(process.env, awsSettings);

/** By name, for tests that kill or freeze them. */
export { servers };

/** Reached through PgBouncer, if that runs. */
export function newDatabase(server = servers.pgbouncer ?? servers.postgres) {
  const name = `test_${randomBytes(6).toString('hex')}`;
  servers.postgres.createDatabase(name);
  return new URL(name, server.settings.DATABASE_URL).href;
}

export const newKey = () => randomBytes(32).toString('base64');

/** Settings for a new installation on the running servers. */
export function clusterSettings() {
  return {
    ...settings,
    ...(servers.postgres && { DATABASE_URL: newDatabase(), STOWAGE_SECRET_KEY: newKey() }),
  };
}

export function isWholeCluster(env = settings) {
  return ['DATABASE_URL', 'QDRANT_URL', 'S3_BUCKET', 'TEMPORAL_ADDRESS'].every((name) => env[name]);
}

export async function stopServers() {
  await Promise.all(Object.values(servers).map((server) => server.stop()));
}
