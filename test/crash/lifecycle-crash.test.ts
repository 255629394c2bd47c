import assert from 'node:assert/strict';
import { assertDestroyed, exportOf, filled, importArchive, modelOf } from '../support/lifecycle.js';
import { newPerson } from '../support/people.js';
import { Stowage } from '../support/stowage.js';
import { until } from '../support/until.js';

const ROWS = 12_000;

describe('a kill halfway through', () => {
  let stowage, owner, original;
  before(async () => {
    stowage = await Stowage.start();
    owner = await newPerson(stowage);
    original = await owner.container();
    const rows = Array.from({ length: ROWS }, (_, n) => `${n},1`);
    await original.ingest('counts.csv', ['number,amount', ...rows].join('\n'));
  });
  after(() => stowage.dispose());

  /** Kills the server once the container has some of its rows, but not all. */
  async function killWhilePartial(containerId) {
    await stowage.withStore(({ db }) => {
      const count = db
        .selectFrom('entries')
        .select(({ fn }) => fn.countAll().as('rows'))
        .where('container_id', '=', containerId);
      return until('it is under way', async () => {
        const { rows } = await count.executeTakeFirst();
        return rows > 0 && rows < ROWS;
      });
    });
    await stowage.stop('SIGKILL');
    await stowage.start();
  }

  async function assertWhole(made) {
    const container = await filled(owner, made);
    const { rows } = await container.tool('query', {
      sql: 'select count(*), sum(amount) from counts',
    });
    assert.deepEqual(rows, [[ROWS, ROWS]]);
    assert.equal((await container.get('/status')).counts.entries.eligible, ROWS);
    assert.match((await container.search('11999'))[0].content, /11999/);
  }

  it('a copy and an export leaves both whole, as it does an import', async () => {
    await owner.data('POST', `/containers/${original.id}/exports`);
    const copy = await owner.data('POST', `/containers/${original.id}/copy`);
    await killWhilePartial(copy.id);
    await assertWhole(copy);

    const imported = (await importArchive(owner, await exportOf(owner, original))).body.data;
    await killWhilePartial(imported.id);
    await assertWhole(imported);
  });

  it('a permanent deletion leaves nothing', async () => {
    const model = await modelOf(stowage, original.id);
    await owner.data('DELETE', `/containers/${original.id}`);
    await killWhilePartial(original.id);
    await assertDestroyed(stowage, original.id, model);
  });
});
