// Measures calls under one scope as the container gains others, over HTTP against a real server.
// Each scope has five records, beside a shared table of 20,000 rows. The arguments are the numbers
// of scopes to measure at. TEST_SERVERS=postgres measures PostgreSQL.
import { stopServers } from '../test/support/cluster.js';
import { disposeAll, Stowage } from '../test/support/stowage.js';
import { percentile, repeatTimed, send, timed, untilIndexed } from './measure.js';

const SIZES = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100, 5000];
const SHARED_ROWS = 20_000;
const RECORDS = 5;
const ROUNDS = 20;
const JOIN = 'select sum(count * price) from orders join prices on prices._rowid_ = orders.item';

const recordsOf = (scope) =>
  Array.from({ length: RECORDS }, (_, n) => ({
    scope,
    object: 'orders',
    content: { item: 100 + n, count: n },
  }));

try {
  const server = await Stowage.start();
  const container = await server.container({
    enable: ['wire_query'],
    analysis: { cadence: 'manual' },
  });
  const rows = Array.from({ length: SHARED_ROWS }, (_, n) => `${n},${n % 90}\n`);
  await container.ingest('prices.csv', `item,price\n${rows.join('')}`);
  const post = (path, body) => send(container, 'POST', path, body);
  const query = (scope, sql = JOIN) => post('/tools/query', { scope, sql });
  await query('nobody', 'select count(*) from prices');

  let scopes = 0;
  for (const size of SIZES) {
    while (scopes < size) {
      const batch = Array.from({ length: Math.min(100, size - scopes) }, () => `user-${scopes++}`);
      await post('/entries', { entries: batch.flatMap(recordsOf) });
    }
    await untilIndexed(container);
    const recent = (round) => `user-${size - 1 - round}`;
    const measures = {
      "A scope's first query": (round) => query(recent(round)),
      'Its next query': (round) => query(recent(round)),
      'Its status': (round) => send(container, 'GET', `/status?scope=${recent(round)}`),
      'A write': (round) => post('/tools/write', recordsOf(recent(round))[0]),
      'A page of scopes': () => send(container, 'GET', '/scopes'),
    };
    console.log(`${size} scopes, medians:`);
    const report = (title, ms) => console.log(`  ${title}: ${ms.toFixed(1)} ms`);
    const measure = async (title, work) =>
      report(title, percentile(await repeatTimed(ROUNDS, work), 0.5));
    for (const [title, work] of Object.entries(measures)) await measure(title, work);
    report('The first query over all scopes', await timed(() => query(undefined)));
    await measure('A write, then a query over all scopes', async (round) => {
      await post('/tools/write', recordsOf(recent(round))[0]);
      await query(undefined);
    });
    await measure('An erasure', (round) => send(container, 'DELETE', `/scopes/${recent(round)}`));
  }
} finally {
  await disposeAll();
  await stopServers();
}
