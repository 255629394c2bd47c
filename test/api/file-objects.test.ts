import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { utils, write } from '@e965/xlsx';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { changeContainer } from '#dist/domain/core/containers/change.js';
import { withOutsideStores } from '../support/lifecycle.js';
import { newSqlContainer, rowsOf, writeRecords } from '../support/sql.js';
import { until } from '../support/until.js';

/** Numbers and codes only, so that no time goes into embedding. */
const sales = (rows, amount = 1) =>
  `code,amount\n${Array.from({ length: rows }, (_, at) => `ZQX${at},${amount}`).join('\n')}`;

const tables = async (container) =>
  (await rowsOf(container, 'select distinct object from fields order by 1')).flat();

const derivedPath = (container) => join(container.server.data, 'sql', `${container.id}.db`);

/** Every answer that `sum` gives while the work goes on. Without the table, it is "none". */
async function sumsDuring(container, work) {
  const sums = new Set();
  let hasEnded = false;
  const working = work().finally(() => (hasEnded = true));
  for (let isLast = false; !isLast;) {
    isLast = hasEnded;
    const { body } = await container.request('POST', '/tools/query', {
      sql: 'select sum(amount) from sales',
    });
    if (!body.success) assert.match(body.error.message, /no such table/);
    sums.add(body.data?.rows[0][0] ?? 'none');
  }
  await working;
  return [...sums];
}

describe('the objects of data files', () => {
  it('names objects after the file and its sheets, and keeps the column order', async () => {
    const container = await newSqlContainer();
    const book = utils.book_new();
    for (const sheet of ['Q 1', 'Q-1']) {
      utils.book_append_sheet(
        book,
        utils.aoa_to_sheet([
          ['code', 'n'],
          ['A1', 1],
        ]),
        sheet,
      );
    }
    await container.ingest('2026 plan.xlsx', write(book, { type: 'buffer', bookType: 'xlsx' }));
    await container.ingest('fields.csv', 'code,gap,2025,2024\nA1,,1,2\nB2,3,4,5');
    assert.deepEqual(await tables(container), ['t_2026_plan_Q_1', 't_2026_plan_Q_1_2', 't_fields']);
    const { columns, rows } = await container.tool('query', { sql: 'select * from t_fields' });
    assert.deepEqual(columns, ['_entry_id', '_source', 'code', 'gap', '2025', '2024']);
    const { properties } = await container.entry(rows[0][0]);
    assert.deepEqual(
      [properties._fields, properties.chunkIndex],
      [{ code: 'A1', 2025: 1, 2024: 2 }, 0],
    );

    await container.tool('delete', { entryId: rows[1][0] });
    assert.deepEqual(await rowsOf(container, 'select count(*), sum("2025") from t_fields'), [
      [1, 1],
    ]);
  });

  it('keeps the letters of any script in a name, and gives each table of a file an object', async () => {
    const container = await newSqlContainer();
    await container.ingest('売上.csv', 'code,n,,city,m\nA1,1,,Oslo,5\nB2,2,,Rome,7');
    await container.ingest('Ku\u0308che.json', '{"продажи":[{"n":4}],"बिक्री":[{"n":8}]}');
    const long = `a${'𠮷'.repeat(45)}`;
    const columnData = [{ name: 'n', data: [16n] }];
    await container.ingest(`${long}.parquet`, Buffer.from(parquetWriteBuffer({ columnData })));
    for (const [sql, sum] of [
      ['sum(n) from 売上', 3],
      ['sum(m) from 売上_table_2', 12],
      ['sum(n) from Küche_продажи', 4],
      ['sum(n) from "Küche_बिक्री"', 8],
      [`sum(n) from ${long.slice(0, 79)}`, 16],
    ]) {
      assert.deepEqual(await rowsOf(container, `select ${sql}`), [[sum]]);
    }
    const [match] = await container.search('Oslo', { object: '売上_table_2' });
    assert.match(match.content, /Oslo/);
  });

  it('does not double a sum when a file is uploaded twice', async () => {
    const container = await newSqlContainer();
    await container.ingest('sales.csv', sales(3));
    const again = await container.ingest('Sales.csv', sales(3));
    assert.match(again.warnings[0], /Sales_2.*replaces/);
    assert.deepEqual(await rowsOf(container, 'select sum(amount) from sales'), [[3]]);
    assert.deepEqual(await tables(container), ['sales', 'Sales_2']);
  });

  it('never shows a partial sum while a file is stored, replaced or deleted', async () => {
    const container = await newSqlContainer();
    let file;
    const stored = await sumsDuring(
      container,
      async () => (file = await container.ingest('sales.csv', sales(2001))),
    );
    assert.deepEqual(stored, ['none', 2001]);

    await writeRecords(container, 'sales', [{ amount: 0.5 }]);
    const replaced = await sumsDuring(container, async () => {
      file = await container.ingest('newer.csv', sales(2001, 2), { fields: { replaces: file.id } });
      await container.settled();
    });
    assert.deepEqual(replaced, [2001.5, 4002.5]);
    assert.deepEqual([file.warnings, await tables(container)], [undefined, ['sales']]);

    const deleted = await sumsDuring(container, () =>
      container.data('DELETE', `/files/${file.id}`),
    );
    assert.deepEqual(
      deleted.filter((sum) => sum !== 4002.5),
      [0.5],
    );
  });

  it('leaves nothing of a deleted file, even if no query follows', async () => {
    const container = await newSqlContainer();
    const file = await container.ingest('sales.csv', sales(1001));
    assert.deepEqual(await rowsOf(container, 'select count(*) from sales'), [[1001]]);
    const path = derivedPath(container);
    const holdsRows = () =>
      [path, `${path}-wal`].some((each) => existsSync(each) && readFileSync(each).includes('ZQX'));
    assert.ok(holdsRows());

    await container.data('DELETE', `/files/${file.id}`);
    const status = await container.settled();
    assert.deepEqual([status.entries, status.vectors], [0, 0]);
    await until('the derived table is gone', () => !holdsRows());
    await container.server.withStore(async ({ db }) => {
      for (const table of ['objects', 'profiles', 'object_changes', 'embeddings', 'files']) {
        assert.deepEqual(
          await db.selectFrom(table).selectAll().where('container_id', '=', container.id).execute(),
          [],
        );
      }
    });
    await withOutsideStores(container.server, async ({ bytes }) => {
      for await (const { fileId } of bytes.list(container.id)) assert.fail(`${fileId} is left`);
    });
    await container.ingest('sales.csv', sales(2));
    assert.deepEqual(await tables(container), ['sales']);
  });

  it('keeps the old rows when a replacement is cancelled, and its name when it is retried', async () => {
    const container = await newSqlContainer();
    const old = await container.ingest('sales.csv', sales(2));
    const { body } = await container.upload('sales.csv', sales(8000), {
      fields: { replaces: old.id },
    });
    const { id, workflowId } = body.data;
    await until('rows are stored', async () => (await container.get('/status')).entries > 100);
    await container.data('POST', `/workflows/${workflowId}/cancel`);
    assert.deepEqual(await rowsOf(container, 'select sum(amount) from sales'), [[2]]);

    await container.data('POST', `/workflows/${workflowId}/retry`);
    await container.settled();
    assert.equal((await container.get(`/files/${id}`)).warnings, undefined);
    assert.deepEqual(await rowsOf(container, 'select sum(amount) from sales'), [[8000]]);
  });

  it('replaces the last good version through one that failed', async () => {
    const container = await newSqlContainer();
    const good = await container.ingest('sales.csv', sales(3));
    const broken = await container.ingest('sales.csv', '%PDF-1.7', {
      fields: { replaces: good.id },
    });
    assert.equal(broken.processingStatus, 'failed');
    const mended = await container.ingest('sales.csv', sales(3, 5), {
      fields: { replaces: broken.id },
    });
    await container.settled();
    assert.deepEqual(await container.get('/files'), [mended]);
    assert.deepEqual(await tables(container), ['sales']);
    assert.deepEqual(await rowsOf(container, 'select sum(amount) from sales'), [[15]]);
  });

  it('says so when a table reaches the cap on fields', async () => {
    const container = await newSqlContainer();
    const numbers = Array.from({ length: 501 }, (_, at) => at);
    const wide = await container.ingest(
      'wide.csv',
      `${numbers.map((at) => `f${at}`).join()}\n${numbers.join()}`,
    );
    assert.match(wide.warnings.join(), /limit of 500 fields/);
  });
});

describe('a derived database', () => {
  it('is built anew when it is damaged or belongs to other records', async () => {
    const [container, other] = [await newSqlContainer(), await newSqlContainer()];
    await writeRecords(container, 'items', [{ n: 1 }]);
    await writeRecords(other, 'items', [{ n: 2 }, { n: 3 }]);
    const items = async (each) => (await rowsOf(each, 'select n from items')).flat();
    assert.deepEqual([await items(container), await items(other)], [[1], [2, 3]]);
    copyFileSync(derivedPath(other), derivedPath(container));
    assert.deepEqual(await items(container), [1]);
    writeFileSync(derivedPath(container), 'not a database'.repeat(100));
    assert.deepEqual(await items(container), [1]);
  });

  it('is built anew when the records were set back and have moved on since', async () => {
    const container = await newSqlContainer();
    const TABLES = ['entries', 'objects', 'profiles', 'object_changes'];
    const onRecords = (work) =>
      container.server.withStore((store) => changeContainer(store, container.id, work));
    await writeRecords(container, 'items', [{ n: 1 }]);
    const backup = await onRecords(({ db }) =>
      Promise.all(
        TABLES.map((table) =>
          db.selectFrom(table).selectAll().where('container_id', '=', container.id).execute(),
        ),
      ),
    );
    await writeRecords(container, 'items', [{ n: 2 }]);
    assert.deepEqual(await rowsOf(container, 'select n from items'), [[1], [2]]);
    await onRecords(async ({ db, insertMany }) => {
      for (const [at, table] of TABLES.entries()) {
        await db.deleteFrom(table).where('container_id', '=', container.id).execute();
        await insertMany(table, backup[at]);
      }
    });
    await writeRecords(container, 'items', [{ n: 3 }]);
    assert.deepEqual(await rowsOf(container, 'select n from items'), [[1], [3]]);
  });
});
