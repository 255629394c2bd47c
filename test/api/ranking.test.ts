import assert from 'node:assert/strict';
import { newContainer } from '../support/stowage.js';

const times = (length, make) => Array.from({ length }, (_, n) => make(n));
const contents = (matches) => matches.map((match) => match.content);

async function containerWith(entries) {
  const container = await newContainer();
  await container.data('POST', '/entries', {
    entries: entries.map((entry) => (typeof entry === 'string' ? { content: entry } : entry)),
  });
  // Foreign notes make a new machine download the multilingual models.
  await container.settled(500_000);
  return container;
}

const NOTES = [
  'The invoice for the engine repair is due on Friday.',
  'Life jackets are inspected on the first Monday of each month.',
  'Our cat sleeps on the radiator all winter.',
  'The quarterly budget was approved by the board.',
  'Die Mietverträge für das Lager wurden im Herbst gekündigt.',
  'Der Hausmeister hat die Heizung im Keller repariert.',
  'Договоры с поставщиками хранятся в бухгалтерии.',
  'Собака весь день спит на диване.',
  '明天在北京开预算会议',
  '今天天气很好，我们去公园散步',
];

describe('ranking', () => {
  describe('among mixed notes', () => {
    let container;
    before(async function () {
      this.timeout(600_000);
      container = await containerWith(NOTES);
    });

    for (const [query, note] of [
      ['when do we have to pay for the motor repair', 0],
      ['how often are life vests checked', 1],
      ['Wann wurde der Mietvertrag gekündigt?', 4],
      ['где договор с поставщиком', 6],
      ['预算会议在哪里开', 8],
    ] as const) {
      it(`scores the answer to "${query}" high, and the rest lower`, async () => {
        const [first, second] = await container.search(query);
        assert.equal(first.content, NOTES[note]);
        assert.ok(first.score > 0.5, `${first.score}`);
        assert.ok(second.score < first.score * 0.7, `${second.score}`);
      });
    }

    for (const query of [
      'quantum chromodynamics of gluons',
      'Wer hat die Oper über den fliegenden Holländer komponiert?',
      '恐龙为什么灭绝',
    ]) {
      it(`scores everything low for "${query}"`, async () => {
        const [first] = await container.search(query);
        assert.ok(first.score < 0.15, `${first.score}`);
      });
    }

    it('scores a question low that is on a known subject but has no answer', async () => {
      for (const query of ['How old is our cat?', 'Which company makes the life jackets?']) {
        const [first] = await container.search(query);
        assert.ok(first.score < 0.5, `${query} ${first.score}`);
        assert.deepEqual(await container.search(query, { minScore: 0.5 }), []);
      }
      const answered = await container.search('Where does our cat sleep?', { minScore: 0.5 });
      assert.deepEqual(
        answered.map(({ content }) => content),
        [NOTES[2]],
      );
    });

    it('reranks by an answer deep inside a long entry', async () => {
      const filler = 'The quarterly budget meeting moved again. '.repeat(20);
      const own = await containerWith([
        `${filler}The kiln is behind the barn, next to the well. ${filler}`,
        `${filler}That is all.`,
      ]);
      const matches = await own.search('Where is the kiln?', { explain: true });
      const judged = (word) =>
        matches.find(({ content }) => content.includes(word))._meta.wire.ranking.parts.reranker;
      assert.ok(judged('barn') > 2 * judged('That is all'));
    });

    it('finds a fact at the end of a long entry, also in other words', async () => {
      const filler = (length) =>
        times(length, (n) => `Item ${n} of the agenda was noted without any discussion.`).join(' ');
      const FACT = 'Ottilie is allergic to walnuts and must never be served any.';
      const own = await containerWith([
        `${filler(34)} ${FACT}`,
        { content: { minutes: `${filler(330)} The spare key hangs behind the boiler.` } },
        'The spare tyre is in the boot.',
        'The key points of the talk were sent round.',
        'The caterer brings the food at noon.',
      ]);
      for (const [query, word] of [
        ['What is Ottilie allergic to?', 'walnuts'],
        ['who has a nut intolerance', 'walnuts'],
        ['Where is the spare key?', 'boiler'],
      ]) {
        const matches = await own.search(query, { explain: true });
        const judged = (match) => match._meta.wire.ranking.parts.reranker;
        const [best] = matches.toSorted((a, b) => judged(b) - judged(a));
        assert.ok(best.content.includes(word), query);
        assert.ok(matches.slice(0, 2).includes(best), query);
      }
    });

    it('finds a name from code by its parts', async () => {
      const own = await containerWith([
        'class HTTPRetryBudget extends Base {}',
        'The budget for the summer party was approved.',
      ]);
      for (const query of ['retry budget', 'retryBudget', 'retry_budget']) {
        const [first] = await own.search(query, { explain: true });
        assert.match(first.content, /HTTPRetryBudget/, query);
        assert.equal(first._meta.wire.ranking.keywords, 1, query);
      }
    });

    it('explains a ranking only when asked', async () => {
      const [plain] = await container.search('cat');
      assert.equal(plain._meta.wire.ranking, undefined);
      const client = await container.mcp();
      const result = await client.callTool({
        name: 'wire_search',
        arguments: { query: 'cat', explain: true },
      });
      await client.close();
      const { keywords, vectors, parts } = result.structuredContent.matches[0]._meta.wire.ranking;
      assert.deepEqual([keywords, vectors, Object.keys(parts)], [1, 1, ['fused', 'reranker']]);
    });
  });

  describe('among look-alikes', () => {
    let container;
    before(async () => {
      container = await containerWith([
        ...times(300, (n) => ({
          content: `Ada: daily standup, build ${n} is green`,
          source: 'standups',
          occurredAt: new Date(Date.UTC(2024, 0, 1 + n, 9)).toISOString(),
        })),
        ...times(30, (n) => `ERR_40${10 + n} means that the upload failed in v2.${n}.1`),
      ]);
    });

    it('puts a fresh entry with a distinctive word first, indexed or not', async () => {
      const id = await container.write('Ada: daily standup, build zanzibar is green');
      for (const wait of [() => undefined, () => container.settled()]) {
        await wait();
        for (const query of ['zanzibar', 'daily standup build zanzibar']) {
          assert.equal((await container.search(query))[0].id, id, query);
        }
      }
    });

    it('tells an identifier from its neighbours', async () => {
      for (const query of [
        'ERR_4012',
        'what does err_4012 mean',
        'why did the upload fail in v2.2.1',
      ]) {
        assert.match((await container.search(query))[0].content, /^ERR_4012 /, query);
      }
    });

    it('finds the entry of the day that the query names', async () => {
      for (const query of [
        'standup on 3 February 2024',
        'standup 2024-02-03',
        'Was war am 3. Februar 2024 mit dem Standup?',
      ]) {
        assert.match((await container.search(query))[0].content, /build 33 /, query);
      }
    });
  });

  describe('of numbers beside a date', () => {
    const today = new Date().getUTCDate();
    let container;
    before(async () => {
      container = await containerWith([
        ...times(31, (n) => `Room ${n + 1} is booked for guest ${100 + n}.`),
        ...times(9, (n) => ({ content: `Order ${n + 1} was shipped.`, occurredAt: '2023-05-08' })),
        { content: 'The budget for the roof is $2024.', occurredAt: '2022-03-01' },
        { content: 'The budget for the fence is $900.', occurredAt: '2024-03-01' },
      ]);
    });

    it('searches for a number that equals the day or month asked for', async () => {
      for (const [query, start] of [
        [`who is in room ${today} today`, `Room ${today} `],
        ['order 5 from 8 May 2023', 'Order 5 '],
      ]) {
        const matches = await container.search(query, { explain: true });
        const [first, second] = matches.map((match) => match._meta.wire.ranking.keywords);
        assert.ok(matches[0].content.startsWith(start) && first > 1.2 * second, query);
      }
    });

    it('does not take an amount for a year', async () => {
      const matches = await container.search('budget of $2024', { explain: true });
      assert.match(matches[0].content, /roof/);
      assert.ok(matches.every((match) => !match._meta.wire.ranking.parts.date));
    });
  });

  describe("by the writer's time zone", () => {
    const LATE = '2024-05-08T23:30:00.000-08:00';
    let container;
    before(async () => {
      container = await containerWith([
        { content: 'Dinner was ramen.', occurredAt: LATE, key: 'late' },
        { content: 'Dinner was tacos.', occurredAt: '2024-05-08T03:00:00+09:00' },
        { content: 'Dinner was pizza.', occurredAt: '2024-05-07T19:00:00-08:00' },
        { content: 'Dinner was curry.', occurredAt: '2024-05-09T19:00:00Z' },
        { content: 'Dinner yesterday was stew.', occurredAt: '2024-05-09T23:00:00-08:00' },
      ]);
    });

    const ofTheDay = async (query, options = {}) => {
      const matches = await container.search(query, { explain: true, ...options });
      const boosts = matches.map((match) => match._meta.wire.ranking.parts.date ?? 0);
      const best = matches.filter((_, at) => boosts[at] === Math.max(...boosts));
      return contents(best)
        .map((text) => /was (\w+)/.exec(text)[1])
        .sort();
    };

    it('boosts the entries of the day that the query names', async () =>
      assert.deepEqual(await ofTheDay('dinner on 8 May 2024'), ['ramen', 'stew', 'tacos']));

    it('counts "today" by each writer\'s clock', async () =>
      assert.deepEqual(await ofTheDay('dinner today', { asOf: '2024-05-09T07:45:00Z' }), [
        'ramen',
      ]));

    it('shows the offset, also after a partial update', async () => {
      await container.tool('write', { key: 'late', update: true, tags: ['food'] });
      const [{ provenance }] = await container.search('ramen');
      assert.equal(provenance.occurredAt, LATE);
      assert.equal(provenance.ingestedAt, '2024-05-09T07:30:00.000Z');
      assert.equal((await container.search('curry'))[0].provenance.occurredAt, undefined);
    });
  });

  describe('in a conversation', () => {
    const ANSWER = 'Ben: Biscuit, after the colour.';
    const TURNS = [
      ...times(12, (n) => `Ben: The dog park on street ${n} has a new name.`),
      'Ada: You adopted a puppy! What did you name her?',
      ANSWER,
    ];
    const QUERY = 'What is the name of the puppy that Ben adopted?';

    it('finds the reply to the turn that names the topic, within the filter', async () => {
      const container = await containerWith(
        TURNS.map((content, n) => ({
          content,
          source: `chat:${Math.min(n, 12)}`,
          tags: content === ANSWER ? [] : ['open'],
        })),
      );
      assert.ok(contents(await container.search(QUERY, { limit: 2 })).includes(ANSWER));
      assert.ok(!contents(await container.search(QUERY, { tags: ['open'] })).includes(ANSWER));
    });

    describe('of several people', () => {
      let container;
      before(async () => {
        const turns = [
          ...times(4, (n) => `Ben: Thanks, Ada! That is great, Ada, see you at ${n + 1}.`),
          ...times(4, (n) => `Ada: The bus on line ${n + 1} was late again.`),
          ...times(4, (n) => `Cy: I read chapter ${n + 1} on the train.`),
          'Ada: I play the cello in a quartet.',
          'Cy: I play the trumpet in a band.',
          "Ben: Ada's birthday is on the ninth.",
          "Ben: Cy's birthday is on the fourth.",
          'Ada: I painted the fence, and it looks so much better.',
          'Ada: I painted the fence last weekend, and it looks so much better.',
        ];
        container = await containerWith([
          ...turns.map((content, n) => ({ content, source: `chat:${n}` })),
          'The locker that belongs to Ada has the number 17.',
          'The locker that belongs to Cy has the number 31.',
        ]);
      });

      for (const [what, query, answer] of [
        ['what the named one said', 'Which instrument does Ada play?', /cello/],
        ['what another said of them', "When is Ada's birthday?", /ninth/],
        ['a note about them', "What is the number of Cy's locker?", /31/],
        ['the turn that tells the time', 'When did Ada paint the fence?', /last weekend/],
      ] as const) {
        it(`puts first ${what}`, async () =>
          assert.match((await container.search(query))[0].content, answer));
      }

      it('does not favour a turn that only addresses the named one', async () => {
        const matches = await container.search('What music does Ada like?', {
          explain: true,
          limit: 30,
        });
        assert.match(matches[0].content, /cello/);
        const greetings = matches.filter(({ content }) => content.includes('Thanks'));
        assert.equal(greetings.length, 4);
        assert.ok(greetings.every((match) => !match._meta.wire.ranking.parts.speaker));
      });

      it('favours a turn that opens a session, tells a time or has a name', async () => {
        const turns = ['Ada: A hike.', 'Ben: Two hikes.', 'Ada: Six hikes.', 'Ben: Any hikes?'];
        const own = await containerWith(
          [...turns, 'Ada: Hike today.', 'Ben: Hike in Ely'].map((content) => ({
            content,
            source: 'chat',
          })),
        );
        const matches = await own.search('hikes', { explain: true });
        const prior = (word) =>
          matches.find(({ content }) => content.includes(word))._meta.wire.ranking.parts.answer;
        for (const word of ['Two', 'today', 'Ely'])
          assert.ok(prior(word) > prior('Six') + 0.01, word);
        assert.ok(prior('Any') < prior('Six'));
      });

      it('searches for a name alone as it stands', async () =>
        assert.match((await container.search('Cy'))[0].content, /Cy/));
    });

    it('does not take writes under a default source for one', async () => {
      const matches = await (await containerWith(TURNS)).search(QUERY, { explain: true });
      assert.equal(matches.length, 10);
      assert.ok(matches.every((match) => !match._meta.wire.ranking.parts.neighbours));
    });

    it('does not take notes from the dashboard for one', async () => {
      const notes = await containerWith(TURNS.map((content) => ({ content, source: 'dashboard' })));
      const matches = await notes.search(QUERY, { explain: true });
      assert.equal(matches.length, 10);
      assert.ok(matches.every((match) => !match._meta.wire.ranking.parts.neighbours));
    });
  });

  describe('of facts that supersede each other', () => {
    const STATES = [
      'The launch party is at the Harbour Hotel.',
      'The party has moved to the museum.',
      'New venue: the boathouse.',
    ];
    let container, ids;
    before(async () => {
      container = await containerWith(NOTES);
      ids = [];
      for (const [month, content] of STATES.entries()) {
        ids.push(await container.write(content, { occurredAt: `2024-0${1 + 2 * month}-10` }));
      }
      await container.settled();
      // Stored directly, so that the rule is tested apart from what analysis can recognise.
      const edges = [1, 2].map((later) => ({
        container_id: container.id,
        from_id: ids[later],
        type: 'supersedes',
        to_id: ids[later - 1],
        from_created_at: 0,
        from_revision: 0,
        scope: '',
        properties: '{}',
      }));
      await container.server.withStore((store) =>
        store.transaction(({ db }) =>
          db
            .insertInto('edges')
            .values(edges)
            .onConflict((conflict) => conflict.doNothing())
            .execute(),
        ),
      );
    });

    it('puts the current one first, and marks the others', async () => {
      const matches = await container.search('where is the launch party', { limit: 3 });
      assert.deepEqual(contents(matches), STATES.toReversed());
      assert.deepEqual(
        matches.map((match) => match._meta.wire.supersededBy),
        [undefined, ids[2], ids[1]],
      );
    });

    it('puts an earlier one first for a question about the past', async () => {
      for (const query of [
        'where was the party originally',
        'where was the launch party in February 2024',
      ]) {
        assert.equal((await container.search(query))[0].content, STATES[0], query);
      }
    });

    it('puts the current one first where a word such as "original" describes a thing', async () => {
      for (const query of [
        'Where is the original launch party?',
        'Where is the previously announced launch party?',
      ]) {
        assert.equal((await container.search(query))[0].content, STATES[2], query);
      }
    });

    it('brings in no successor that the filter excludes', async () => {
      const matches = await container.search('launch party', { before: '2024-02-01' });
      assert.deepEqual(contents(matches), [STATES[0]]);
    });
  });
});
