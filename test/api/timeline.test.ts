import assert from 'node:assert/strict';
import { newContainer } from '../support/stowage.js';

const ids = (entries = []) => entries.map(({ id }) => id);
const hints = (match) => match._meta.wire;
const on = (month, rest = {}) => ({ occurredAt: `2024-0${month}-10T09:00:00.000Z`, ...rest });

const UNRELATED = [
  'The invoice for the engine repair is due on Friday.',
  'Our cat sleeps on the radiator all winter.',
  'Glaciers carve valleys over thousands of years.',
];

/** Without analysis, so that the only edges are those that a test declares. */
async function containerWith(entries = []) {
  const container = await newContainer({ analysis: { cadence: 'manual' } });
  const { entryIds } = await container.data('POST', '/entries', {
    entries: [...entries, ...UNRELATED.map((content) => ({ content, ...on(9) }))],
  });
  await container.settled();
  return [container, ...entryIds];
}

describe("a match's later entries", () => {
  const OLD = 'The product launch is on 12 March.';
  const UPDATE = `The launch slipped to 3 April. ${'The supplier is late with the parts. '.repeat(8)}`;
  const QUERY = 'When is the product launch?';
  let container, old, update;
  before(async () => {
    [container, old, update] = await containerWith([
      { content: OLD, ...on(1), tags: ['plan'], metadata: { draft: true } },
      { content: UPDATE, ...on(2) },
    ]);
  });

  it('show its update, shortened, and nothing unrelated', async () => {
    const client = await container.mcp();
    const result = await client.callTool({ name: 'wire_search', arguments: { query: QUERY } });
    await client.close();
    const [first, ...rest] = result.structuredContent.matches;
    assert.equal(first.id, old);
    const [{ content, ...later }, ...others] = hints(first).later;
    assert.deepEqual([later, others], [{ id: update, ...on(2) }, []]);
    assert.match(content, /^The launch slipped to 3 April\..{100,220}…$/);
    assert.deepEqual(
      rest.flatMap((match) => hints(match).later ?? []),
      [],
    );
  });

  it('leave out the matches above it', async () => {
    const matches = await container.search('Why has the launch slipped, is the supplier late?');
    assert.deepEqual(ids(matches.slice(0, 2)), [update, old]);
    assert.equal(hints(matches[1]).later, undefined);
  });

  it('have the likeliest update first, and stay with a match that an edge has displaced', async () => {
    const [own, first, likely, other, successor] = await containerWith([
      { content: OLD, ...on(1) },
      { content: 'The product launch is now on 3 April.', ...on(2) },
      { content: 'Marketing ordered banners for the event in spring.', ...on(3) },
      { content: 'Forget that plan.', occurredAt: '2023-12-01' },
    ]);
    const laterOfFirst = async () =>
      ids(hints((await own.search(OLD)).find(({ id }) => id === first)).later);
    assert.deepEqual(await laterOfFirst(), [likely, other]);
    await own.tool('write', { id: successor, update: true, supersedes: [first] });
    assert.deepEqual(await laterOfFirst(), [likely, other]);
  });

  it("stay within the search's filters", async () => {
    const filters = [{ field: 'draft', operator: 'eq', value: true }];
    for (const filter of [
      { filters },
      { tags: ['plan'] },
      { before: '2024-02-01' },
      { asOf: '2024-02-01' },
    ]) {
      const matches = await container.search(QUERY, filter);
      assert.deepEqual([ids(matches), hints(matches[0]).later], [[old], undefined]);
    }
  });

  it('leave out an entry that is deleted, or that is said to be no update', async () => {
    const [own, , rejected, deleted] = await containerWith([
      { content: OLD, ...on(1) },
      { content: 'The launch video is late.', ...on(2) },
      { content: 'The launch slipped to April.', ...on(3) },
    ]);
    const [{ id, _meta }] = await own.search(QUERY);
    assert.deepEqual(ids(_meta.wire.later), [deleted, rejected]);
    await own.tool('write', { id: rejected, update: true, rejects: [id] });
    await own.tool('delete', { entryId: deleted });
    await own.settled();
    assert.equal(hints((await own.search(QUERY))[0]).later, undefined);
  });

  it('are at most two, with the newest of a series, even if the query misses them', async () => {
    const crowd = Array.from({ length: 60 }, (_, n) => ({
      content: `Zorblat asked question ${n} about the ferry.`,
      occurredAt: '2023-01-01',
    }));
    const series = [2, 3, 4, 5].map((month) => ({
      content: `A day ticket for bicycles and riders costs ${month + 10} euros.`,
      ...on(month),
    }));
    const content = 'Zorblat ferry question: a day ticket for bicycles and riders costs 99 euros.';
    const [own, first, ...rest] = await containerWith([{ content, ...on(1) }, ...series, ...crowd]);
    const matches = await own.search('Zorblat ferry question 99 euros', { limit: 30 });
    assert.equal(matches[0].id, first);
    assert.ok(!ids(matches).includes(rest[3]));
    assert.equal(hints(matches[0]).later.length, 2);
    assert.equal(hints(matches[0]).later[0].id, rest[3]);
  });

  it("are never a document's next chunks, a table's next rows or a conversation's next turns", async () => {
    const text = Array.from(
      { length: 90 },
      (_, n) => `The kiln is fired at step ${n} for an hour.`,
    );
    const turns = ['Ada: Is the pottery class on Monday?', 'Ben: The pottery class is on Monday.'];
    const [own] = await containerWith([
      { content: text.join(' ') },
      ...turns.map((content) => ({ content, source: 'chat:1' })),
      ...['Ada', 'Ben'].map((name) => ({
        content: { name, role: 'glaze chemist' },
        object: 'staff',
      })),
    ]);
    await own.ingest('boats.csv', 'name,kind\nTern,wooden rowing boat\nSkua,wooden rowing boat\n');
    for (const query of [
      'firing the kiln',
      'Is the pottery class on Monday?',
      'Ada the glaze chemist',
      'Tern rowing boat',
    ]) {
      const matches = await own.search(query);
      assert.deepEqual(
        matches.flatMap((match) => hints(match).later ?? []),
        [],
        query,
      );
    }
  });

  it('give way to the earlier note only for a question that is plainly about the past', async () => {
    const [own, earlier, later] = await containerWith([
      { content: 'We bank with Tamar Mutual.', ...on(1) },
      { content: 'We switched our bank account to Northlight.', ...on(2) },
    ]);
    const [past] = await own.search('Which bank did we use before we switched to Northlight?', {
      explain: true,
    });
    assert.deepEqual([past.id, ids(hints(past).later)], [earlier, [later]]);
    assert.ok(hints(past).ranking.parts.past > 0);
    assert.equal((await own.search('Which bank did we switch to?'))[0].id, later);
  });
});

describe('a chain of declared updates', () => {
  const STATES = [
    'The launch party is at the Harbour Hotel.',
    'Flooded cellar, so we booked the museum.',
    'The curator said no. Boathouse it is.',
    'Final answer: a marquee on the green.',
  ];
  const QUERY = 'Where is the launch party?';
  let container;
  const chain = [];
  before(async () => {
    [container] = await containerWith();
    for (const [at, content] of STATES.entries()) {
      const tags = at % 2 === 0 ? ['even'] : [];
      chain.push(await container.write(content, on(at + 1, { tags, supersedes: chain.slice(-1) })));
    }
    await container.settled();
  });

  it('has its end first, and each version above the one that it supersedes', async () => {
    const matches = await container.search(QUERY, { limit: 4 });
    assert.deepEqual(ids(matches), chain.toReversed());
    assert.ok(matches.every((match) => !hints(match).later && !hints(match).history));
  });

  it('ends at the last version that passes the filter, past any that do not', async () => {
    const matches = await container.search(QUERY, { tags: ['even'], history: true });
    assert.deepEqual(ids(matches), [chain[2], chain[0]]);
    assert.deepEqual(ids(hints(matches[0]).history), [chain[0], chain[2]]);
  });

  it('answers as things stood at a time, that moment included', async () => {
    const matches = await container.search(QUERY, { asOf: on(2).occurredAt, history: true });
    assert.deepEqual(
      matches.map((match) => [match.id, hints(match).supersededBy, ids(hints(match).history)]),
      [
        [chain[1], undefined, chain.slice(0, 2)],
        [chain[0], chain[1], chain.slice(0, 2)],
      ],
    );
    const earlier = await container.search(QUERY, { asOf: '2024-08-01', before: '2024-02-01' });
    assert.deepEqual(ids(earlier), [chain[0]]);
    assert.match(await container.toolError('search', { query: QUERY, asOf: 'May' }), /^asOf/);
  });

  it('gives a question in the past tense the version of the period that it names', async () => {
    const [match] = await container.search('Where was the launch party in February 2024?');
    assert.equal(match.id, chain[1]);
    const [later] = await container.search('Where was the launch party on 25 March 2024?');
    assert.equal(later.id, chain[2]);
  });

  it('counts "yesterday" from that time', async () => {
    const [first] = await container.search('yesterday', { asOf: '2024-03-11', explain: true });
    assert.deepEqual([first.id, hints(first).ranking.parts.date > 0], [chain[2], true]);
  });

  it('is the history of each of its matches, and of no other', async () => {
    const whole = STATES.map((content, at) => ({ id: chain[at], ...on(at + 1), content }));
    for (const match of await container.search(QUERY, { history: true })) {
      assert.deepEqual(hints(match).history, chain.includes(match.id) ? whole : undefined);
    }
  });

  it('is marked in a list and in an entry fetched by id', async () => {
    const listed = await container.tool('search', { mode: 'list', asOf: '2024-03-01' });
    assert.deepEqual(
      listed.matches.map((match) => [match.id, hints(match).supersededBy]),
      [
        [chain[1], undefined],
        [chain[0], chain[1]],
      ],
    );
    const { matches } = await container.tool('search', {
      mode: 'get',
      id: chain[1],
      history: true,
    });
    assert.deepEqual(
      [hints(matches[0]).supersededBy, ids(hints(matches[0]).history)],
      [chain[2], chain],
    );
  });

  it('shows its current version with a listed entry, if no later one is listed', async () => {
    const listed = async (args) =>
      (await container.search(undefined, { mode: 'list', tags: ['even'], ...args })).map((match) =>
        hints(match).later?.map(({ content }) => content),
      );
    assert.deepEqual(await listed(), [[STATES[3]], undefined]);
    assert.deepEqual(await listed({ asOf: '2024-02-20' }), [[STATES[1]]]);

    await container.data('POST', '/custom-tools', {
      name: 'evens',
      description: 'Lists the even entries.',
      inputSchema: { type: 'object', properties: {} },
      tool: { name: 'wire_search', args: { mode: 'list', tags: ['even'] } },
    });
    const client = await container.mcp();
    const result = JSON.stringify(await client.callTool({ name: 'evens', arguments: {} }));
    await client.close();
    assert.deepEqual([result.includes(STATES[2]), result.includes(STATES[3])], [true, false]);
  });

  it('gives a question about the past the version that it means, with the current one', async () => {
    for (const [query, at] of [
      ['Where was the marquee party originally?', 0],
      ['What was the plan before the museum was booked?', 0],
      ['Where was the launch party previously?', 2],
    ] as const) {
      const [first] = await container.search(query);
      assert.equal(first.id, chain[at], query);
      assert.ok(ids(hints(first).later).includes(chain[3]), query);
    }
  });

  it('is shown by the command line', async () => {
    const search = async (...args) => {
      const env = { STOWAGE_URL: container.url, STOWAGE_API_KEY: container.key };
      return (await container.server.cli(['search', '-n', '1', ...args], { env })).stdout;
    };
    const [stood, past] = await Promise.all([
      search(QUERY, '--as-of', '2024-02-20', '--history'),
      search('Where was the launch party originally?'),
    ]);
    assert.match(stood, /History:\n +2024-01-10 .*Harbour Hotel.*\n +2024-02-10 .*this match\n$/);
    assert.match(past, /Superseded by .*\n +Later:\n +2024-04-10 .*marquee/);
  });

  it('is followed to its end however long it is, and whatever the dates', async () => {
    const own = Array.from({ length: 80 }, () => crypto.randomUUID());
    const [long] = await containerWith(
      own.map((id, at) => ({
        id,
        content: at === 0 ? STATES[0] : `Revision ${at}.`,
        occurredAt: new Date(Date.UTC(2024, 0, 100 - at)).toISOString(),
        supersedes: own.slice(Math.max(0, at - 1), at),
      })),
    );
    assert.equal((await long.search(QUERY))[0].id, own.at(-1));
  });

  it("reaches a long text's chunks, as the old version and as the new", async () => {
    const long = (text) => `${text}\n\n${'Guests are asked to arrive on foot. '.repeat(70)}`;
    const [own, first] = await containerWith([{ content: long(STATES[0]), ...on(1) }]);
    const second = await own.write(long(STATES[1]), on(2, { supersedes: [first] }));
    await own.settled();
    const matches = await own.search(QUERY, { history: true });
    assert.ok(matches[0].content.startsWith(STATES[1]));
    assert.deepEqual(ids(hints(matches[0]).history), [first, matches[0].id]);
    const outdated = matches.find(({ content }) => content.startsWith(STATES[0]));
    assert.equal(hints(outdated).supersededBy, second);
  });
});
