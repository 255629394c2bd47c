import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exportOf, filled, importArchive } from '../support/lifecycle.js';
import { newPerson } from '../support/people.js';
import { newSqlContainer, rowsOf, writeRecords } from '../support/sql.js';
import { newContainer } from '../support/stowage.js';

const AMBIGUOUS = 'Item,Amount,Day\npot,"1,200",03/04/2026\njar,"2,500",05/06/2026\n';

describe('text where a statement needs a number', () => {
  let container;
  const valueOf = async (sql, params?) => (await rowsOf(container, sql, params))[0][0];
  async function assertRefused(sql, cause, tool = 'query') {
    const { status, body } = await container.request('POST', `/tools/${tool}`, sql ? { sql } : {});
    assert.ok(status >= 400 && status < 500, `${sql} gave ${JSON.stringify(body)}`);
    assert.match(body.error.message, cause, sql);
  }

  before(async () => {
    container = await newSqlContainer();
    await container.ingest('grouped.csv', AMBIGUOUS);
    await container.ingest('dotted.csv', 'Item;Amount\npot;1.200\njar;2.500\n');
    await container.ingest('stray.csv', 'Item,Amount\na,950\nb,pending\nc,"1,200.50"\nd,30\n');
    const write = (object, amounts) =>
      writeRecords(
        container,
        object,
        amounts.map((amount) => ({ amount, day: '2026-03-01' })),
      );
    await write('written', [5, '$7']);
    await write('quoted', ['9', '10', ' ', '0.25', '1.250']);
    await write('large', [9007199254740991, 9007199254740991, '9007199254740993']);
    await write('prices', ['950', '1,200']);
    await write('waiting', [5, 'pending']);
    await write('unpaid', ['5', '7', 'pending']);
    await writeRecords(container, 'films', [
      { id: 1, title: '300', zip: '01234', day: '2026-03-01', due: '2026-05-01' },
      { id: 2, title: '1984', zip: '99501', day: '2025-12-31', due: '2026-06-01' },
      { id: 3, title: 'Alien', zip: '10115', day: '2026-01-15', due: 'open' },
      { id: 4, title: 'Zulu' },
      { id: 5, title: 'Brazil' },
    ]);
    const fields = [
      { name: 'id', type: 'text' },
      { name: 'amount', type: 'number' },
    ];
    await container.data('PUT', '/sources/crm/objects/deals', { key: 'id', fields });
    const records = [3, 'tbd'].map((amount, id) => ({ id, amount }));
    await container.data('POST', '/sources/crm/objects/deals/records', { records });
  });

  for (const [object, value] of [
    ['grouped', /'1,200'.*decimalMark/],
    ['dotted', /'1.200'.*decimalMark/],
    ['stray', /'pending'.*nullif/],
    ['written', /'\$7'/],
    ['deals', /'tbd'/],
  ] as const) {
    it(`is an error that names the value, in ${object}`, async () => {
      for (const expression of [
        'sum(Amount)',
        'AVG(DISTINCT t.amount)',
        '"total"(amount) filter (where 1)',
        'sum(amount) over (order by _entry_id)',
        'sum(amount) filter (where 1) over ()',
        'sum(coalesce(amount, 0))',
        'sum(2 * amount)',
        'sum(abs(amount))',
        '-amount',
      ]) {
        await assertRefused(`select ${expression} from ${object} t`, value);
      }
      await assertRefused(
        `with u(n) as (select amount from ${object}) select sum(n) from u`,
        value,
      );
    });
  }

  for (const [object, value] of [
    ['prices', /'1,200' sorts below '950'.*decimalMark/],
    ['quoted', /'10' sorts below '9'/],
    ['waiting', /'pending' among numbers.*nullif/],
    ['unpaid', /'pending' among numbers/],
    ['stray', /'pending'/],
    ['written', /'\$7'/],
    ['deals', /'tbd'/],
  ] as const) {
    it(`is not returned as the greatest number, in ${object}`, async () => {
      for (const sql of [
        'select _entry_id, max(Amount) from @',
        'select max(amount) over () from @',
        'select _entry_id from @ order by amount desc limit 1',
        'select t.amount as n from @ t order by n desc',
        'select _source, amount from @ order by 2 desc',
        'select rank() over (order by amount desc) from @',
      ]) {
        await assertRefused(sql.replace('@', object), value);
      }
    });
  }

  it('is not returned as the least number, or for the latest date', async () => {
    await assertRefused('select min(Amount) from prices', /'1,200'/);
    await assertRefused('select * from prices order by Amount', /'1,200'/);
    await assertRefused('select min(amount) from written', /'\$7'/);
    await assertRefused('select min(amount, 3) from waiting', /'pending'/);
    await assertRefused('select max(due) from films', /'open' among dates/);
  });

  it('is put in order where that order is right, or is asked for', async () => {
    for (const [sql, expected] of [
      ['select max(title), min(title), max(zip), min(zip) from films', 'Zulu,1984,99501,01234'],
      ['select min(day), max(day), min(due) from films', '2025-12-31,2026-03-01,2026-05-01'],
      ['select title from films order by title desc limit 2', 'Zulu,Brazil'],
      ['select max(Amount) from grouped', '2,500'],
      ['select min(amount) from waiting', '5'],
      ['select Amount from stray order by Amount', '30,950,1200.5,pending'],
      ["select Item, max(nullif(Amount, 'pending')) from stray", 'c,1200.5'],
      ["select max(amount) filter (where amount <> 'pending') over () from waiting", '5,5'],
      ['select max(cast(Amount as text)) from prices', '950'],
      ["select replace(Amount, ',', '') + 0 Amount from prices order by Amount desc", '1200,950'],
      [
        'select max(id) from films union all select max(id) from (select title id from films)',
        '5,Zulu',
      ],
    ]) {
      assert.equal((await rowsOf(container, sql)).join(), expected, sql);
    }
  });

  it('is an error in a custom tool too', async () => {
    await container.data('POST', '/custom-tools', {
      name: 'takings',
      description: 'Adds up the amounts.',
      inputSchema: { type: 'object', properties: {} },
      tool: { name: 'wire_query', args: { sql: 'select sum(Amount) from grouped' } },
    });
    await assertRefused(undefined, /'1,200'/, 'takings');
  });

  it('does not count in rows that the statement leaves out', async () => {
    for (const sql of [
      'select sum(nullif(Amount, ?)) from stray',
      'select sum(Amount) from stray where Amount <> ?',
      'select sum(Amount) filter (where Amount <> ?) from stray',
      'select sum(Amount) filter (where Amount <> ?) over () from stray',
      'select sum(case when Amount <> ? then Amount * 1 end) from stray',
    ]) {
      assert.equal(await valueOf(sql, ['pending']), 2180.5, sql);
    }
    assert.equal(await valueOf("select Amount from stray where Item = 'b'"), 'pending');
  });

  it('is neither above nor below a number', async () => {
    assert.equal(await valueOf('select count(*) from stray where Amount > ?', [100]), 2);
    assert.equal(await valueOf('select count(*) from quoted where amount between 2 and 10'), 2);
    assert.equal(await valueOf('select count(*) from quoted where day >= 2026'), 5);
    await assertRefused('select * from grouped where Amount > 1500', /'1,200'/);
  });

  it('is cast only where no formatted number is cut short', async () => {
    await assertRefused('select sum(cast(Amount as real)) from grouped', /'1,200'/);
    assert.equal(await valueOf("select sum(replace(Amount, ',', '')) from grouped"), 3700);
    assert.equal(await valueOf('select sum(cast(Amount as real)) from dotted'), 3.7);
    assert.equal(await valueOf("select cast('12 kg' as integer)"), 12);
  });

  it('counts where it is a plain number, and integers stay exact', async () => {
    assert.equal(await valueOf('select avg(amount) from quoted'), 20.5 / 4);
    const { columns, rows } = await container.tool('query', {
      sql: 'select sum(amount) from large',
    });
    assert.deepEqual([columns, rows], [['sum(amount)'], [['27021597764222975']]]);
  });
});

describe('an ambiguous column', () => {
  const readingOf = (container, object = 'sales') =>
    rowsOf(container, `select sum(Amount), min(Day) from ${object}`);

  it('is settled by the uploader, through replacement, copy, export and import', async () => {
    const owner = await newPerson();
    const container = await owner.container();
    const first = await container.ingest('sales.csv', AMBIGUOUS);
    assert.match(first.warnings.join(), /again with decimalMark .* again with dateOrder /);
    const notation = { decimalMark: 'point', dateOrder: 'month-first' };
    const fields = { ...notation, replaces: first.id };
    const second = await container.ingest('sales.csv', AMBIGUOUS, { fields });
    assert.equal(second.warnings, undefined);
    await container.settled();

    const copy = await owner.data('POST', `/containers/${container.id}/copy`, {});
    const { body } = await importArchive(owner, await exportOf(owner, container));
    for (const filling of [copy, body.data]) {
      const other = await filled(owner, filling);
      assert.deepEqual(await readingOf(other), [[3700, '2026-03-04']]);
      const next = { fields: { replaces: second.id } };
      const { decimalMark, dateOrder } = await other.ingest(
        'sales.csv',
        `${AMBIGUOUS}mug,"1,000",01/02/2026`,
        next,
      );
      assert.deepEqual({ decimalMark, dateOrder }, notation);
      assert.deepEqual(await readingOf(other), [[4700, '2026-01-02']]);
    }
  });

  it('has its header and separator settled too, which a copy and an archive keep', async () => {
    const owner = await newPerson();
    const container = await owner.container();
    const text = 'Sales^May\nAmount^Day\nnet^due\n5^2026-05-01\n7^2026-05-02\n';
    const path = join(container.server.data, 'sales.csv');
    writeFileSync(path, text);
    const options = ['--header-row', '2', '--header-row-count', '2', '--separator', '^'];
    const [{ id }] = await container.server.json('upload', path, ...options, '-c', container.id);

    const copy = await owner.data('POST', `/containers/${container.id}/copy`, {});
    const { body } = await importArchive(owner, await exportOf(owner, container));
    for (const filling of [copy, body.data]) {
      const other = await filled(owner, filling);
      const next = await other.ingest('sales.csv', `${text}1^2026-05-03`, {
        fields: { replaces: id },
      });
      assert.deepEqual([next.headerRow, next.headerRowCount, next.separator], [2, 2, '^']);
      assert.deepEqual(await rowsOf(other, 'select sum("Amount net") from sales'), [[13]]);
    }
    const refused = await container.upload('a.csv', text, { fields: { separator: 'commas' } });
    assert.match(refused.body.error.message, /separator must be comma, semicolon/);
  });

  it('stays settled when its ingestion is cancelled and retried', async () => {
    const container = await newSqlContainer();
    const csv = AMBIGUOUS + 'mug,"1,000",03/04/2026\n'.repeat(2000);
    const fields = { decimalMark: 'point', dateOrder: 'day-first' };
    const { id, workflowId } = (await container.upload('sales.csv', csv, { fields })).body.data;
    await container.data('POST', `/workflows/${workflowId}/cancel`);
    assert.equal((await container.get(`/files/${id}`)).processingStatus, 'failed');

    await container.data('POST', `/workflows/${workflowId}/retry`);
    await container.settled();
    assert.deepEqual(await readingOf(container), [[2_003_700, '2026-04-03']]);
  });

  it('is settled over MCP and on the command line, and a wrong value is refused', async () => {
    const container = await newContainer({ enable: ['wire_query', 'wire_files_upload'] });
    const mcp = await container.mcp();
    const content = '[{"Amount":"1,200","Day":"03/04/2026"},{"Amount":"2,500","Day":"05/06/2026"}]';
    await mcp.callTool({
      name: 'wire_files_upload',
      arguments: { name: 'sales.json', content, decimalMark: 'comma', dateOrder: 'day-first' },
    });
    await mcp.callTool({
      name: 'wire_files_upload',
      arguments: { name: 'bare.csv', content: 'Ada,Oslo\nBo,Rome', headerRow: 0 },
    });
    await mcp.close();
    await container.settled();
    assert.deepEqual(await readingOf(container), [[3.7, '2026-04-03']]);
    assert.deepEqual(await rowsOf(container, 'select min(column_1) from bare'), [['Ada']]);

    const path = join(container.server.data, 'typed.csv');
    writeFileSync(path, AMBIGUOUS);
    const options = ['--decimal-mark', 'point', '--date-order', 'day-first', '-c', container.id];
    await container.server.json('upload', path, ...options);
    assert.deepEqual(await readingOf(container, 'typed'), [[3700, '2026-04-03']]);

    const { status, body } = await container.upload('a.csv', AMBIGUOUS, {
      fields: { dateOrder: 'dmy' },
    });
    assert.equal(status, 400);
    assert.match(body.error.message, /dateOrder.*day-first/);
  });
});
