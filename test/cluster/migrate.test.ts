import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { openPostgresDatabase } from '#dist/adapters/database/postgres-database.js';
import { clusterSettings, newDatabase } from '../support/cluster.js';
import { diagnosis, fillSample, refusal } from '../support/sample-content.js';
import { storedSecrets } from '../support/secrets.js';
import { Stowage } from '../support/stowage.js';

function run(url, statement) {
  const records = openPostgresDatabase(url);
  return statement.execute(records.db).finally(() => records.close());
}

describe('moving an embedded installation to shared servers', () => {
  let stowage, assertIntact, parts, container;
  const migrate = async (env) => {
    const { code, stdout, stderr } = await stowage.cli(['migrate', '--json'], { env });
    assert.equal(code, 0, stderr);
    return JSON.parse(stdout);
  };

  before(async () => {
    parts = clusterSettings();
    stowage = await new Stowage({}, {}).start();
    container = await stowage.container();
    assertIntact = await fillSample(container);
    // Several pages of one table.
    await container.data('POST', '/entries', {
      entries: Array.from({ length: 120 }, (_, n) => ({
        content: `Bolt ${n}`,
        tags: Array.from({ length: 20 }, (_each, tag) => `tag ${tag}`),
      })),
    });
    await container.settled();
  });
  after(() => stowage.dispose());

  it('refuses while the server runs, and on the database of another program', async () => {
    assert.match(await refusal(stowage, ['migrate'], parts), /already using/);
    await stowage.stop();
    const DATABASE_URL = newDatabase();
    await run(DATABASE_URL, sql`create table invoices (id int)`);
    assert.match(
      await refusal(stowage, ['migrate'], { DATABASE_URL }),
      /another program.*invoices/,
    );
    const fresh = new Stowage({ DATABASE_URL }, {});
    assert.match(await refusal(fresh, ['container', 'list']), /another program/);
  });

  it('leaves the old stores in use when it is interrupted', async () => {
    assert.match(await refusal(stowage, ['migrate'], { ...parts, S3_BUCKET: 'missing' }), /bucket/);
    const stopAtUsers = sql`alter table users add constraint interruption check (false)`;
    await run(parts.DATABASE_URL, stopAtUsers);
    assert.match(await refusal(stowage, ['migrate'], parts), /interruption/);
    await run(parts.DATABASE_URL, sql`alter table users drop constraint interruption`);
    assert.match(await refusal(new Stowage({}, parts), ['container', 'list']), /not finished/);

    await stowage.start();
    const [{ id }] = (await container.tool('explore', { limit: 1, tag: 'tag 1' })).entries;
    await container.tool('delete', { entryId: id });
    await stowage.stop();
  });

  it('resumes, with what has changed since, and the same keys read the same', async () => {
    const secrets = async () => (await storedSecrets(stowage)).map(({ text }) => text);
    const before = await secrets();
    const { tables, copiedFiles } = await migrate(parts);
    const copyOf = (name) => tables.find(({ table }) => table === name);
    assert.deepEqual([copiedFiles, copyOf('files').written, copyOf('users').written], [0, 0, 1]);
    const { rows } = await run(parts.DATABASE_URL, sql`select count(*) from entry_tags`);
    assert.deepEqual(rows, [{ count: 119 * 20 + 1 }]);

    for (const old of ['records.db', 'secret.key', 'files', 'index']) {
      rmSync(join(stowage.data, old), { recursive: true });
    }
    await assertIntact(await stowage.start(parts));
    assert.deepEqual(await secrets(), before);
    const id = await container.write('The heron came after the move.');
    await container.settled();
    assert.equal((await container.search('wading bird'))[0].id, id);
    assert.equal(await diagnosis(stowage), '');
  });

  it('then refuses a missing or another store, and never copies over the new records', async () => {
    await stowage.stop();
    const list = ['container', 'list'];
    assert.match(await refusal(stowage, list, { DATABASE_URL: '' }), /DATABASE_URL is not set/);
    assert.match(await refusal(stowage, list, { DATABASE_URL: newDatabase() }), /does not hold/);
    assert.match(await refusal(stowage, ['serve'], { S3_BUCKET: '' }), /Set S3_BUCKET=stowage/);
    assert.deepEqual((await migrate()).tables, []);
    const other = new Stowage({}, {});
    await other.json('container', 'create', 'Other');
    assert.match(await refusal(other, ['migrate'], parts), /will not overwrite/);
  });
});
