// Usage: npm run servers -- FOLDER [postgres] [s3] [temporal] [qdrant] [pgbouncer]
import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { runUntilSignalled } from '#dist/app/cleanup.js';
import { writeKeyFile } from '#dist/app/data-folder/secret-keys.js';
import { newSecretKey } from '#dist/domain/core/secrets/cipher.js';
import { SERVER_NAMES, startServers, type ServerName } from './local-servers.js';

const [folder, ...named] = process.argv.slice(2);
if (!folder) {
  console.error(`Usage: npm run servers -- FOLDER [${SERVER_NAMES.join('] [')}]`);
  process.exit(2);
}

await runUntilSignalled(async (onStop) => {
  const names =
    named.length > 0
      ? (named as ServerName[])
      : SERVER_NAMES.filter((name) => name !== 'pgbouncer');
  const started = await startServers(resolve(folder), names);
  const servers = Object.values(started);
  onStop(() => Promise.all(servers.map((server) => server.stop())));

  const path = join(resolve(folder), 'settings.sh');
  // PgBouncer comes last, so its DATABASE_URL wins.
  const settings = new Map(servers.flatMap((server) => Object.entries(server.settings)));
  if (started.postgres) {
    // Beside PostgreSQL, Stowage leaves it to the operator to make a key.
    const keyFile = join(resolve(folder), 'secret.key');
    if (!existsSync(keyFile)) await writeKeyFile(keyFile, [newSecretKey()]);
    settings.set('STOWAGE_SECRET_KEY_FILE', keyFile);
  }
  const lines = [...settings].map(([name, value]) => `export ${name}='${value}'\n`);
  writeFileSync(path, lines.join(''), { mode: 0o600 });
  if (names.includes('qdrant') && !started.qdrant) {
    console.log('There is no `qdrant` on PATH, so only `stowage serve` can use these servers.');
  }
  console.log(`Running ${Object.keys(started).join(', ')}; Ctrl-C stops them. To use them:`);
  console.log(`  source ${path}`);
});
