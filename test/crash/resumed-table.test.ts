import assert from 'node:assert/strict';
import { rowsOf } from '../support/sql.js';
import { Stowage } from '../support/stowage.js';
import { until } from '../support/until.js';

const ROWS = 20_000;

describe('a data file whose server is killed while its rows are stored', () => {
  it('resumes into the same object, with every row once', async () => {
    const stowage = await Stowage.start();
    const container = await stowage.container({ enable: ['wire_query'] });
    const rows = Array.from({ length: ROWS }, (_, at) => `A${at},1`);
    await container.upload('sales.csv', ['code,amount', ...rows].join('\n'));
    await until('rows are stored', async () => (await container.get('/status')).entries > 100);
    await stowage.stop('SIGKILL');
    const { stored_parts: stored } = await stowage.withStore(({ db }) =>
      db.selectFrom('files').select('stored_parts').executeTakeFirst(),
    );
    assert.ok(stored < ROWS);

    await stowage.start();
    const sums = await until('SQL answers', () =>
      rowsOf(container, 'select sum(amount), count(distinct code) from sales'),
    );
    assert.deepEqual(sums, [[ROWS, ROWS]]);
    assert.deepEqual(await rowsOf(container, 'select distinct object, seen from fields'), [
      ['sales', ROWS],
    ]);
    await stowage.dispose();
  });
});
