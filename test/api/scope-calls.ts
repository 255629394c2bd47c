// Every kind of call that a scope can make, as arbitraries for scope-isolation.test.ts.
// Each owner puts its own marker word in all that it writes, and otherwise uses the same words,
// names and keys as the others, so that duplicates, entities, edges and tables could meet.
import fc from 'fast-check';
import { document } from '../support/texts.js';

const PLACES = ['Lisbon', 'Oslo', 'Quito'];
const KEYS = ['launch', 'home'];
const QUERIES = ['when is the launch', 'Ben Okafor', 'orders', 'kiln', 'paragraph about boats'];

const of = (...values) => fc.constantFrom(...values);
const sometimes = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });

/** Stands for an existing id of this kind. The test tries one of each owner's in turn. */
const ref = (kind) => fc.record({ ref: fc.constant(kind), at: fc.nat(1000) });
const [entryId, noteId, fileId, jobId] = ['entries', 'notes', 'files', 'jobs'].map(ref);

/** `MARK` becomes the caller's marker. */
const launchNote = (place, day) =>
  `Ben Okafor said that the launch in ${place} is on the ${day}th, says MARK.`;
const note = fc.oneof(
  fc.tuple(of(...PLACES), fc.integer({ min: 4, max: 9 })).map((each) => launchNote(...each)),
  of('The kiln is behind the barn.', `${document(12, 'boats')} MARK`),
);
const order = (total) => ({ item: 'MARK', MARK: total, total, lat: 38.7, lng: -9.1, type: 'MARK' });
const ordersCsv = (total) => `item,total,MARK\nMARK,${total},1\nkiln,2,MARK\n`;
const PEOPLE = {
  key: 'id',
  fields: ['id', 'MARK']
    .map((name) => ({ name, type: 'text' }))
    .concat({ name: 'boss', type: 'text', lookup: 'people' }),
};
const people = (boss) => ({ records: [{ id: 'a', boss, MARK: 'MARK' }, { id: 'b' }] });

const tool = (name, args) => fc.record({ tool: fc.constant(name), args: fc.record(args) });
const rest = (method, path, body?) =>
  fc.record({
    method: fc.constant(method),
    path: fc.tuple(...path),
    body: body ?? fc.constant(undefined),
  });
const at = (text) => fc.constant(text);

const write = {
  content: note,
  key: sometimes(of(...KEYS)),
  tags: of(['plan'], ['MARK']),
  metadata: of({ by: 'MARK' }, { type: 'plan' }),
};

const CHANGES = [
  tool('write', { ...write, similar: at(true) }),
  tool('write', { ...write, supersedes: fc.tuple(noteId) }),
  tool('write', { ...write, rejects: fc.tuple(noteId) }),
  tool('write', { content: note, id: noteId }),
  tool('write', { id: noteId, update: at(true), tags: at(['MARK']) }),
  tool('write', { content: note, links: fc.tuple(fc.record({ to: noteId, type: at('about') })) }),
  tool('write', { content: fc.nat(9).map(order), object: of('orders', 'Stock', 'MARK') }),
  tool('delete', {
    entryId: noteId,
    includeDuplicates: fc.boolean(),
    withLinked: sometimes(at({ types: ['about'] })),
  }),
  tool('delete', { key: of(...KEYS) }),
  tool('files_upload', {
    name: of('orders.csv', 'MARK.csv'),
    content: fc.nat(9).map(ordersCsv),
    replaces: sometimes(fileId),
  }),
  tool('files_delete', { fileId }),
  rest('POST', [at('/entries')], fc.record({ entries: fc.tuple(fc.record(write)) })),
  rest(
    'POST',
    [at('/edges/review')],
    fc.record({ fromId: noteId, toId: noteId, verdict: of('confirm', 'reject') }),
  ),
  rest('PUT', [at('/sources/crm/objects/people')], at(PEOPLE)),
  rest('POST', [at('/sources/crm/objects/people/records')], of('a', 'b', 'c').map(people)),
  rest('DELETE', [at('/files/'), fileId]),
  rest('POST', [at('/files/reprocess')], at({ select: ['complete'] })),
  rest('POST', [at('/workflows/'), jobId, of('/retry', '/cancel')], at({})),
];

const READS = [
  tool('search', { query: of(...QUERIES), history: fc.boolean(), explain: fc.boolean() }),
  tool('search', {
    query: of(...QUERIES),
    object: sometimes(at('orders')),
    asOf: at('2099-01-01'),
  }),
  tool('search', { query: at('Ben'), matchLinked: at({ objects: ['people', 'orders'] }) }),
  tool('search', { filters: of([{ field: 'total', operator: 'gte', value: 0 }], []) }),
  tool('search', { near: at({ lat: 38, lng: -9 }) }),
  tool('search', { mode: at('get'), id: entryId }),
  tool('explore', { group: sometimes(of('entities', 'schemas', 'composites')) }),
  tool('explore', { tag: at('plan') }),
  tool('explore', { mode: of('get', 'read'), id: fc.oneof(entryId, fileId) }),
  tool('explore', { mode: at('get'), key: of(...KEYS) }),
  tool('navigate', { entryId, mode: of('relationships', 'siblings', 'source') }),
  tool('query', {
    sql: of(
      ...['fields', 'orders', 'orders_2', 'stock', 'people'].map((name) => `select * from ${name}`),
      ...['sqlite_master', 'temp.sqlite_master', '_tables', 'pragma_table_list', 'dbstat'].map(
        (name) => `select * from ${name}`,
      ),
      'select sum(item) from orders',
    ),
  }),
  tool('status', {}),
  tool('files_list', { name: sometimes(at('orders.csv')) }),
  rest('GET', [at('/files/'), fileId, of('', '/download')]),
  rest('GET', [at('/workflows/'), jobId]),
  rest('GET', [at('/workflows?entryId='), entryId]),
  rest('GET', [of('/workflows', '/status', '/tools', '/scopes', '/custom-tools')]),
  fc.record({ rpc: at('resources/list') }),
  fc.record({ rpc: at('resources/read'), fileId }),
];

/** One call of every kind, in any order, each with a way to name its scope. */
export const callsOfEveryKind = fc
  .tuple(
    ...[...CHANGES, ...READS].map((call, kind) =>
      fc.record({
        call,
        isRead: at(kind >= CHANGES.length),
        binding: of('key', 'url', 'argument'),
        transport: of('rest', 'mcp'),
      }),
    ),
  )
  .chain((calls) => fc.shuffledSubarray(calls, { minLength: calls.length }));

/** Gives an owner something of every kind. */
export const FIRST_CALLS = [
  {
    tool: 'write',
    args: { content: launchNote('Lisbon', 4), occurredAt: '2020-01-01', tags: ['plan'] },
  },
  { tool: 'write', args: { content: launchNote('Lisbon', 9), key: 'launch' } },
  { tool: 'write', args: { content: 'The kiln is behind the barn.' } },
  { tool: 'write', args: { content: `${document(12, 'boats')} MARK` } },
  { tool: 'write', args: { content: order(1), object: 'stock' } },
  { tool: 'write', args: { content: order(2), object: 'MARK' } },
  { tool: 'files_upload', args: { name: 'orders.csv', content: ordersCsv(1) } },
  { tool: 'files_upload', args: { name: 'MARK.md', content: '# MARK\n\nBen Okafor has a kiln.' } },
  { method: 'PUT', path: ['/sources/crm/objects/people'], body: PEOPLE },
  { method: 'POST', path: ['/sources/crm/objects/people/records'], body: people('b') },
];
