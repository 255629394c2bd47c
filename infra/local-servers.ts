// The cluster's servers for development and tests: on loopback, on free ports, without telemetry.
import { execFileSync } from 'node:child_process';
import { randomBytes, randomInt } from 'node:crypto';
import { chmodSync, chownSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import getPort, { portNumbers } from 'get-port';
import pg from 'pg';
import { pickListeners, serverArguments } from '#dist/adapters/temporal/dev-server.js';
import { connectEngine } from '#dist/adapters/temporal/external-server.js';
import { findTemporalBinary } from '#dist/adapters/temporal/temporal-binary.js';
import {
  CACHE,
  findOnPath,
  findOrInstall,
  findOrInstallFromDebian,
  IS_ROOT,
  NOBODY,
} from './programs.js';
import { ServerProcess, type ServerDefinition } from './server-process.js';

const HOST = '127.0.0.1';

/** Each finds a server's program, and installs it if it is missing. */
const PROGRAMS = {
  postgres: () => findOrInstall('postgres', 'postgresql'),
  pgbouncer: () => findOrInstallFromDebian('pgbouncer'),
  s3: () => findOrInstall('weed', 'seaweedfs'),
  temporal: () =>
    findTemporalBinary(CACHE, {
      onInstall: () => console.error(`Installing Temporal into ${CACHE}…`),
      onDownload: () => undefined,
    }),
  qdrant: () => findOnPath('qdrant'),
};

/** Below the ports of outgoing connections, one of which could take it before its server does. */
export function freePort(): Promise<number> {
  return getPort({ host: HOST, port: portNumbers(randomInt(10_000, 30_000), 32_000) });
}

/** Made once for each folder. */
function secretIn(folder: string): string {
  const path = join(folder, 'secret');
  if (!existsSync(path)) writeFileSync(path, randomBytes(16).toString('hex'), { mode: 0o600 });
  return readFileSync(path, 'utf8');
}

function launch(folder: string, definition: ServerDefinition): Promise<ServerProcess> {
  return new ServerProcess(definition, join(folder, 'server.log')).start();
}

/** PostgreSQL and PgBouncer refuse to run as root. */
function handToNobody(folder: string, file: string): void {
  if (!IS_ROOT) return;
  chmodSync(dirname(folder), 0o711);
  for (const path of [folder, join(folder, file)]) chownSync(path, NOBODY.uid, NOBODY.gid);
}

async function postgres(
  folder: string,
): Promise<ServerProcess & { createDatabase(name: string): void }> {
  const command = PROGRAMS.postgres();
  const [port, password, data] = [await freePort(), secretIn(folder), join(folder, 'data')];
  const options = { cwd: folder, env: { PGPASSWORD: password }, ...(IS_ROOT && NOBODY) };
  const run = (program: string, ...parameters: string[]): unknown =>
    execFileSync(join(dirname(command), program), parameters, { ...options, stdio: 'pipe' });
  handToNobody(folder, 'secret');
  if (!existsSync(data)) {
    const account = ['--username=stowage', '--auth=scram-sha-256', '--pwfile=secret'];
    run('initdb', ...account, '--encoding=UTF8', '--no-locale', '--no-sync', data);
  }
  const connection = [`--host=${HOST}`, `--port=${port}`, '--username=stowage'];
  const server = await launch(folder, {
    command,
    parameters: ['-D', data, '-h', HOST, '-p', `${port}`, '-k', ''],
    options,
    settings: { DATABASE_URL: `postgres://stowage:${password}@${HOST}:${port}/postgres` },
    probe: () => run('pg_isready', ...connection),
  });
  return Object.assign(server, {
    createDatabase(name: string) {
      run('createdb', ...connection, name);
    },
  });
}

/** In transaction mode, in front of every database of that server. */
async function pgbouncer(folder: string, behind: ServerProcess): Promise<ServerProcess> {
  const url = new URL(behind.settings.DATABASE_URL!);
  const [serverPort, port] = [url.port, await freePort()];
  url.port = `${port}`;
  const configuration = [
    ['[databases]', `* = host=${HOST} port=${serverPort}`],
    ['[pgbouncer]', `listen_addr = ${HOST}`, `listen_port = ${port}`, 'unix_socket_dir ='],
    ['auth_type = scram-sha-256', 'auth_file = users', 'max_client_conn = 500'],
    // Sessions take turns, which soon shows any reliance on one.
    ['pool_mode = transaction', 'server_round_robin = 1'],
    ['server_idle_timeout = 5', 'server_login_retry = 0.2', 'query_wait_timeout = 5'],
    ['log_connections = 0', 'log_disconnections = 0'],
  ];
  writeFileSync(join(folder, 'pgbouncer.ini'), `${configuration.flat().join('\n')}\n`, {
    mode: 0o644,
  });
  writeFileSync(join(folder, 'users'), `"${url.username}" "${url.password}"\n`, { mode: 0o600 });
  handToNobody(folder, 'users');
  return launch(folder, {
    command: PROGRAMS.pgbouncer(),
    parameters: ['pgbouncer.ini'],
    options: { cwd: folder, ...(IS_ROOT && NOBODY) },
    settings: { DATABASE_URL: url.href },
    async probe() {
      const client = new pg.Client(url.href);
      await client.connect();
      await client.end();
    },
  });
}

async function s3(folder: string): Promise<ServerProcess> {
  const port = await freePort();
  const ports = [`-s3.port=${port}`, `-s3.port.grpc=${await freePort()}`, '-s3.port.iceberg=0'];
  for (const part of ['master', 'volume', 'filer']) {
    ports.push(`-${part}.port=${await freePort()}`, `-${part}.port.grpc=${await freePort()}`);
  }
  const [endpoint, Bucket] = [`http://${HOST}:${port}`, 'stowage'];
  const credentials = { accessKeyId: 'stowage', secretAccessKey: secretIn(folder) };
  const keys = {
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
  };
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const client = new S3Client({ endpoint, credentials, region: 'us-east-1', forcePathStyle: true });
  return launch(folder, {
    command: PROGRAMS.s3(),
    parameters: [
      ['-logtostderr', 'server', '-s3', '-dir=.', `-ip=${HOST}`, `-ip.bind=${HOST}`, ...ports],
      ['-master.telemetry=false', '-master.peers=none', '-master.volumeSizeLimitMB=1024'],
      ['-volume.max=100', '-volume.preStopSeconds=0'],
      ['-filer.localSocket=filer.sock', '-s3.localSocket=s3.sock'],
    ].flat(),
    options: { cwd: folder, env: keys },
    settings: { S3_BUCKET: Bucket, AWS_ENDPOINT_URL_S3: endpoint, ...keys },
    async probe() {
      await client.send(new CreateBucketCommand({ Bucket })).catch((error: Error) => {
        if (!error.name.startsWith('BucketAlready')) throw error;
      });
      // It answers before it can store anything, and holds its second put for seconds.
      for (const Key of ['ready', 'steady']) {
        await client.send(new PutObjectCommand({ Bucket, Key, Body: Key }));
      }
      client.destroy();
    },
  });
}

async function temporal(folder: string): Promise<ServerProcess> {
  const { path, serverVersion } = await PROGRAMS.temporal();
  const port = await freePort();
  const [address, namespace] = [`${HOST}:${port}`, 'stowage'];
  return launch(folder, {
    command: path,
    // Its other ports come from a short list, so another Temporal may take them while it is down.
    parameters: async () => [
      ...serverArguments(`history-${serverVersion}.db`, await pickListeners(port)),
      '--namespace',
      namespace,
    ],
    options: { cwd: folder },
    settings: { TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: namespace },
    probe() {
      const engine = connectEngine({ address, namespace, tls: false }, 'probe');
      return engine.check().finally(() => engine.close());
    },
  });
}

/** Undefined without a `qdrant` on PATH: conda-forge and Debian have no build of the server. */
async function qdrant(folder: string): Promise<ServerProcess | undefined> {
  const command = PROGRAMS.qdrant();
  if (!command) return undefined;
  const port = await freePort();
  const url = `http://${HOST}:${port}`;
  const env = {
    QDRANT__SERVICE__HOST: HOST,
    QDRANT__SERVICE__HTTP_PORT: `${port}`,
    QDRANT__SERVICE__GRPC_PORT: `${await freePort()}`,
    QDRANT__SERVICE__ENABLE_CORS: 'false',
    QDRANT__TELEMETRY_DISABLED: 'true',
  };
  return launch(folder, {
    command,
    parameters: [],
    options: { cwd: folder, env },
    settings: { QDRANT_URL: url },
    async probe() {
      if (!(await fetch(`${url}/readyz`)).ok) throw new Error('Qdrant is not ready');
    },
  });
}

const STARTERS = { postgres, s3, temporal, qdrant };

export type ServerName = keyof typeof STARTERS | 'pgbouncer';

export const SERVER_NAMES = [...Object.keys(STARTERS), 'pgbouncer'] as ServerName[];

/** For a caller whose processes will each start servers, and must not install them at once. */
export async function installServers(): Promise<void> {
  for (const name of SERVER_NAMES) await PROGRAMS[name]();
}

/** Each keeps its data and its log in a folder of its own. They end with this process. */
export async function startServers(
  root: string,
  names: ServerName[],
): Promise<Partial<Record<ServerName, ServerProcess>>> {
  const unknown = names.find((name) => !SERVER_NAMES.includes(name));
  if (unknown) throw new Error(`There is no server ${unknown}, only ${SERVER_NAMES.join(', ')}`);
  const isPooled = names.includes('pgbouncer');
  if (isPooled && !names.includes('postgres')) throw new Error('pgbouncer needs postgres');
  function folderOf(name: ServerName): string {
    mkdirSync(join(root, name), { recursive: true, mode: 0o700 });
    return join(root, name);
  }
  const started = await Promise.all(
    names
      .filter((name) => name !== 'pgbouncer')
      .map(async (name) => [name, await STARTERS[name](folderOf(name))] as const),
  );
  const servers: Partial<Record<ServerName, ServerProcess>> = Object.fromEntries(
    started.filter(([, server]) => server),
  );
  if (isPooled) servers.pgbouncer = await pgbouncer(folderOf('pgbouncer'), servers.postgres!);
  return servers;
}
