import assert from 'node:assert/strict';
import { newPerson } from '../support/people.js';
import { newSqlContainer, rowsOf } from '../support/sql.js';
import { newContainer } from '../support/stowage.js';
import { until } from '../support/until.js';

/** The first pass on a machine downloads its models. */
const FIRST_PASS = 300_000;

async function writeAll(container, ...contents) {
  const ids = [];
  for (const content of contents) ids.push(await container.write(content));
  return ids;
}

async function entitiesOf(container) {
  const { entities = [] } = await container.tool('explore');
  return Object.fromEntries(entities.map((entity) => [entity.name, entity]));
}

async function mentionCounts(container) {
  const entities = Object.values<{ name; mentions }>(await entitiesOf(container));
  return Object.fromEntries(entities.map(({ name, mentions }) => [name, mentions]));
}

async function edgesFrom(container, entryId, type?) {
  return (await container.tool('navigate', { entryId, type })).relationships.from;
}

/** Every provenance edge among the entries, as "later type earlier" by position. */
async function provenanceAmong(container, ids) {
  const types = ['corroborates', 'elaborates', 'supersedes', 'contradicts'];
  const edges = await Promise.all(ids.map((id) => edgesFrom(container, id, types)));
  return edges
    .flat()
    .map(({ fromId, type, toId }) => `${ids.indexOf(fromId)} ${type} ${ids.indexOf(toId)}`);
}

const countsOf = async (container) => (await container.get('/status')).counts.entries;

describe('analysis', function () {
  this.timeout(FIRST_PASS);

  describe('passes', () => {
    it('builds both graphs by itself, with one workflow for a burst', async () => {
      const container = await newContainer();
      const contents = [
        'Ada Quill works at Zorblat.',
        'The launch review is on Tuesday.',
        'The launch review was moved to Thursday.',
      ];
      const { entryIds: ids } = await container.data('POST', '/entries', {
        entries: contents.map((content) => ({ content })),
      });
      const status = await until(
        'the pass has ended',
        async () => {
          const now = await container.get('/status');
          return now.counts.entries.pending === 0 && !now.analysis.inProgress && now;
        },
        FIRST_PASS,
      );
      assert.deepEqual(status.counts.entries, { total: 5, eligible: 3, analyzed: 3, pending: 0 });
      assert.equal(status.counts.entityTypes, 2);
      assert.deepEqual(await provenanceAmong(container, ids), ['2 supersedes 1']);
      const client = await container.mcp();
      const listed = await client.callTool({ name: 'wire_explore', arguments: {} });
      await client.close();
      assert.deepEqual(listed.structuredContent.entityTypes, ['Organization', 'Person']);
      assert.equal((await container.get('/workflows?type=analyze')).workflows.length, 1);
    });

    it('waits for an editor under the manual cadence, and runs from the command line', async () => {
      const container = await newContainer({ analysis: { cadence: 'manual' } });
      await container.write('Ada Quill works at Zorblat.');
      const status = await container.settled();
      assert.deepEqual(status.analysis, { inProgress: false, cadence: 'manual' });
      assert.deepEqual(status.counts.entries, { total: 1, eligible: 1, analyzed: 0, pending: 1 });
      const { analyzed, pending } = await container.server.json(
        'analyze',
        '--container',
        container.id,
      );
      assert.deepEqual([analyzed, pending], [1, 0]);
    });

    it('skips entries while both graphs are off, until a full pass, which changes nothing twice', async () => {
      const owner = await newPerson();
      const container = await owner.container();
      const set = (analysis) => owner.data('PATCH', `/containers/${container.id}`, { analysis });
      await set({ entityGraph: false, provenanceGraph: false, cadence: 'manual' });
      const ids = await writeAll(
        container,
        'Ada Quill lives in Oslo.',
        'Ada Quill moved to Lisbon.',
      );
      assert.deepEqual(await countsOf(container), {
        total: 2,
        eligible: 2,
        analyzed: 2,
        pending: 0,
      });

      await set({ provenanceGraph: true });
      await container.analyze();
      assert.deepEqual(await provenanceAmong(container, ids), []);
      await container.analyze({ full: true });
      assert.deepEqual(await provenanceAmong(container, ids), ['1 supersedes 0']);
      assert.deepEqual(await entitiesOf(container), {});

      await set({ entityGraph: true });
      await container.analyze({ full: true });
      const entities = await entitiesOf(container);
      assert.equal(entities['Ada Quill'].mentions, 2);
      await container.analyze({ full: true });
      assert.deepEqual(await entitiesOf(container), entities);
      assert.deepEqual(await provenanceAmong(container, ids), ['1 supersedes 0']);
    });

    it('analyses a rewritten entry again, and deletes its earlier results', async () => {
      const container = await newContainer();
      const id = await container.write('Ada Quill lives in Oslo.');
      await container.analyze();
      await container.write('Ada Quill lives in Lisbon.', { id });
      assert.deepEqual(await countsOf(container), {
        total: 1,
        eligible: 1,
        analyzed: 0,
        pending: 1,
      });
      await container.analyze();
      assert.deepEqual(await mentionCounts(container), { 'Ada Quill': 1, Lisbon: 1 });
    });

    it("reads only a table's first rows, and compares none", async () => {
      const container = await newContainer();
      const rows = Array.from({ length: 1200 }, (_, i) => `${i},${i * 7},X${i}`);
      rows[3] = '3,21,Shipped to Oslo';
      rows[4] = '4,28,Shipped to Oslo';
      rows[1100] = '1100,7700,Shipped to Lisbon';
      const file = await container.ingest('orders.csv', ['order,amount,note', ...rows].join('\n'));
      await container.analyze();
      assert.equal((await countsOf(container)).analyzed, 1200);
      assert.deepEqual(await mentionCounts(container), { Oslo: 2 });

      await container.data('DELETE', `/files/${file.id}`);
      assert.deepEqual((await container.settled()).counts.entries, {
        total: 0,
        eligible: 0,
        analyzed: 0,
        pending: 0,
      });
    });

    it('completes on malformed text', async () => {
      const container = await newContainer();
      await writeAll(
        container,
        '[SEP] </s> A',
        '明天在北京开预算会议',
        `A ${'🙂'.repeat(900)}`,
        `A${'a'.repeat(1990)}`,
        'A, '.repeat(600),
        { deep: [{ who: 'Ada Quill' }] },
      );
      await container.analyze();
      assert.equal((await countsOf(container)).pending, 0);
      assert.equal((await mentionCounts(container))['Ada Quill'], 1);
    });
  });

  describe('the entity graph', () => {
    it('links entries to entities, and entities by what an entry states', async () => {
      const container = await newContainer();
      const [id, denial] = await writeAll(
        container,
        'Ada Quill works at Zorblat and lives in Oslo.',
        'Ben Okafor does not work at Zorblat.',
      );
      await container.analyze();
      const {
        'Ada Quill': ada,
        'Ben Okafor': ben,
        Zorblat: zorblat,
        Oslo: oslo,
      } = await entitiesOf(container);
      assert.deepEqual((await container.tool('explore')).entities[0], {
        id: zorblat.id,
        name: 'Zorblat',
        entityType: 'Organization',
        mentions: 2,
      });
      assert.deepEqual((await container.entry(oslo.id)).properties, {
        name: 'Oslo',
        entityType: 'Place',
        _type: '_entity',
      });
      assert.equal((await edgesFrom(container, denial, 'mentions')).length, 2);
      const related = await edgesFrom(container, ada.id, 'related_via');
      assert.deepEqual(
        Object.fromEntries(related.map(({ toId, properties }) => [toId, properties])),
        {
          [zorblat.id]: { relation: 'works at', entryId: id },
          [oslo.id]: { relation: 'lives in', entryId: id },
        },
      );
      assert.deepEqual(await edgesFrom(container, ben.id), []);
      assert.ok((await container.search('Zorblat')).every((match) => match.id !== zorblat.id));
    });

    it('merges aliases, and keeps an ambiguous one apart', async () => {
      const container = await newContainer();
      await writeAll(
        container,
        'Dr. Maria Lopez joined Acme Corporation.',
        'Lopez signed the contract with Acme Corp.',
        'The World Health Organization (WHO) published a report.',
        'David Chen and David Miller met for lunch.',
        'David called back.',
      );
      await container.analyze();
      assert.deepEqual(await mentionCounts(container), {
        'Maria Lopez': 2,
        'Acme Corporation': 2,
        'World Health Organization': 1,
        'David Chen': 1,
        'David Miller': 1,
        David: 1,
      });
    });

    it('takes no nouns of a foreign language for names', async () => {
      const container = await newContainer();
      await container.write(
        'Vor acht Jahren standen lange Schlangen neben den Tankstellen, weil kaum Benzin geliefert wurde.',
      );
      await container.analyze();
      assert.deepEqual(await entitiesOf(container), {});
    });

    it('shares no entity between containers', async () => {
      const [a, b] = [await newContainer(), await newContainer()];
      await Promise.all([a.write('Kim likes figs'), b.write('Kim likes chess')]);
      await Promise.all([a.analyze(), b.analyze()]);
      const { Kim: kim } = await entitiesOf(a);
      const { linked } = await a.tool('navigate', { entryId: kim.id });
      assert.deepEqual(
        linked.map(({ content }) => content),
        ['Kim likes figs'],
      );
      assert.match(await b.toolError('navigate', { entryId: kim.id }), /not found/);
    });
  });

  describe('deleting', () => {
    it('leaves nothing of an analysed entry in any table', async () => {
      const container = await newSqlContainer();
      const record = { object: 'staff', fields: { name: 'Ada Quill' } };
      const entryId = await container.write('Ada Quill works at Zorblat', record);
      await container.analyze();
      const { Zorblat: firm } = await entitiesOf(container);
      assert.deepEqual(await rowsOf(container, 'select name from staff'), [['Ada Quill']]);

      await container.tool('delete', { entryId });
      await container.analyze({ full: true });
      await container.server.json('reindex', container.id, '--wait');
      for (const id of [entryId, firm.id]) {
        assert.match(await container.toolError('navigate', { entryId: id }), /not found/);
      }
      assert.deepEqual(await rowsOf(container, 'select * from fields'), []);
      assert.deepEqual(await container.tool('explore'), { entries: [], count: 0, entryCount: 0 });
      assert.deepEqual(await container.search('Ada Quill Zorblat'), []);
      await container.server.withStore(async ({ db }) => {
        for (const table of [
          'entries',
          'edges',
          'entities',
          'entity_keys',
          'entity_relations',
          'analyses',
        ]) {
          const rows = db.selectFrom(table).selectAll().where('container_id', '=', container.id);
          assert.deepEqual(await rows.execute(), [], table);
        }
      });
    });

    it('keeps only the names and relations that other entries give', async () => {
      const container = await newContainer();
      const [full, older, newer] = await writeAll(
        container,
        'Maria Lopez likes tea.',
        'Maria works at Siemens.',
        'Maria consults for Siemens.',
        'I met Maria today. Siemens paid.',
      );
      await container.analyze();
      const { id } = (await entitiesOf(container))['Maria Lopez'];
      const relations = async () => (await edgesFrom(container, id)).map((edge) => edge.properties);
      assert.deepEqual(await relations(), [{ relation: 'consults for', entryId: newer }]);

      await container.tool('delete', { entryId: newer });
      assert.deepEqual(await relations(), [{ relation: 'works at', entryId: older }]);
      await container.tool('delete', { entryId: older });
      assert.deepEqual(await relations(), []);
      await container.tool('delete', { entryId: full });
      assert.deepEqual(await mentionCounts(container), { Maria: 1, Siemens: 1 });
      assert.equal((await container.entry(id)).content, 'Maria');
    });

    it('removes an entity on request, and then the entry that named it', async () => {
      const container = await newContainer();
      const entryId = await container.write('Ada Quill works at Zorblat');
      await container.analyze();
      await container.tool('delete', { entryId: (await entitiesOf(container)).Zorblat.id });
      assert.deepEqual(await mentionCounts(container), { 'Ada Quill': 1 });
      await container.tool('delete', { entryId });
      assert.equal((await countsOf(container)).total, 0);
    });
  });

  describe('the provenance graph', () => {
    it('labels each kind of relation, with a confidence', async () => {
      const container = await newContainer();
      const ids = await writeAll(
        container,
        'The choir rehearses on Mondays.',
        'The choir now rehearses on Fridays.',
        'The ferry carries 300 passengers.',
        'The ferry carries 450 passengers.',
        'Mila is the author of the style guide.',
        'The author of the style guide is Mila.',
        'The cellar flooded.',
        'The cellar flooded on Sunday night after a pipe burst under the stairs.',
      );
      await container.analyze();
      assert.deepEqual(await provenanceAmong(container, ids), [
        '1 supersedes 0',
        '3 contradicts 2',
        '5 corroborates 4',
        '7 elaborates 6',
      ]);
      const [{ properties }] = await edgesFrom(container, ids[1], 'supersedes');
      assert.ok(properties.confidence > 0.5 && properties.confidence <= 1);
    });

    it('gives similar entries and duplicates no edge', async () => {
      const container = await newContainer();
      const ids = await writeAll(
        container,
        'Invoice 501\nCustomer: Alder Ltd\nThe total is $300. Payment is due in 30 days.',
        'Invoice 502\nCustomer: Birch Ltd\nThe total is $870. Payment is due in 30 days.',
        "Ida's birthday is on 2 June.",
        "Otto's birthday is on 9 July.",
        '2026-01-05 10:00:01 WARN queue depth is 41',
        '2026-01-05 10:05:01 WARN queue depth is 97',
        'The audit is on Monday.',
        'The audit is on Monday.',
        'We might move the audit to Friday.',
      );
      await container.analyze();
      assert.deepEqual(await provenanceAmong(container, ids), []);
    });

    it('finds updates that name no change, and leaves their look-alikes alone', async () => {
      const container = await newContainer();
      const ids = await writeAll(
        container,
        'The observatory roof is stuck and cannot be opened.',
        'Halima keeps the keys of the observatory.',
        'A mechanic freed the observatory roof, and it opens smoothly.',
        'The planetarium has changed its opening hours.',
        'Halima gave the observatory keys to Jens, who looks after them from today.',
      );
      await container.analyze();
      assert.deepEqual(await provenanceAmong(container, ids), ['2 supersedes 0', '4 supersedes 1']);
    });

    it('finds an update that keeps the wording, and counts no repetition of it', async () => {
      const container = await newContainer();
      const ids = await writeAll(
        container,
        'The spare key hangs in the porch.',
        'The spare key now hangs in the garage.',
        'Reminder: the spare key is kept in the garage these days.',
        'The spare torch now hangs in the cellar.',
      );
      await container.analyze();
      const edges = await provenanceAmong(container, ids);
      assert.deepEqual(
        edges.filter((edge) => /supersedes|contradicts/.test(edge)),
        ['1 supersedes 0'],
      );
    });

    it('outdates only the statements of a note that changed', async () => {
      const container = await newContainer();
      const [kickoff, standup, budget] = await writeAll(
        container,
        'Kickoff notes. Ingrid is the product owner. Standup is at 09:15; the budget is 400k.',
        'Standup moved to 10:00 so that Oskar can do the school run.',
        'The budget was raised to 650k.',
      );
      await container.analyze();
      for (const [question, expected] of [
        ['Who is the product owner?', kickoff],
        ['When is standup?', standup],
        ['What is the budget?', budget],
      ]) {
        const matches = await container.search(question);
        assert.equal(matches[0].id, expected, question);
        const { supersededBy } = matches.find(({ id }) => id === kickoff)._meta.wire;
        assert.equal(supersededBy, expected === kickoff ? undefined : expected, question);
      }
    });

    it('chains a fact that changes twice', async () => {
      const container = await newContainer();
      const ids = await writeAll(
        container,
        'The fire drill is on Monday.',
        'The fire drill was moved to Wednesday.',
        'The fire drill was moved again, to Friday.',
      );
      await container.analyze();
      assert.deepEqual(await provenanceAmong(container, ids), ['1 supersedes 0', '2 supersedes 1']);
    });

    it('chains the versions of a JSON note or a record, and no other subject', async () => {
      const container = await newContainer();
      const ids = await writeAll(
        container,
        { service: 'billing', replicas: 2 },
        { service: 'search', replicas: 2 },
        { service: 'billing', replicas: 3 },
        { service: 'billing', replicas: 5 },
      );
      for (const [object, price] of [
        ['lunch', 7],
        ['dinner', 9],
        ['lunch', 8],
      ])
        ids.push(await container.write({ dish: 'Leek soup', price }, { object }));
      await container.analyze();
      assert.deepEqual(await provenanceAmong(container, ids), [
        '2 supersedes 0',
        '3 supersedes 2',
        '6 supersedes 4',
      ]);
    });

    it('reads the prose of JSON notes, and the matching sentence of a long note', async () => {
      const container = await newContainer();
      const minutes = 'Apologies were received and the minutes were approved. '.repeat(12);
      const ids = await writeAll(
        container,
        { text: 'The regatta starts on 4 June.' },
        { text: 'The regatta was postponed to 18 June.' },
        'The library committee meets in the annexe.',
        `Library committee. The library committee now meets in the town hall. ${minutes}`,
      );
      await container.analyze();
      assert.deepEqual(await provenanceAmong(container, ids), ['1 supersedes 0', '3 supersedes 2']);
    });

    it('compares no turns, documents or foreign notes, but a note with a label', async () => {
      const container = await newContainer();
      const ids = [];
      for (const turn of [
        'Ana: The picnic is on Saturday.',
        'Bo: The picnic was moved to Sunday.',
        'Ana: The picnic was cancelled.',
      ])
        ids.push(await container.write(turn, { source: 'chat' }));
      await container.ingest('pool.txt', 'The pool opens at seven.');
      const notes = await writeAll(
        container,
        'The pool now opens at nine.',
        'Der Zug nach Bern fährt um acht Uhr und ist nicht voll.',
        'Der Bus nach Basel fährt jetzt um neun Uhr und ist sehr voll.',
        'Decision: the mascot is an otter.',
        'Update: we changed the mascot from an otter to a heron.',
      );
      await container.analyze();
      assert.deepEqual(await provenanceAmong(container, [...ids, ...notes]), ['7 supersedes 6']);
    });

    it('points from the later entry to a backfilled one', async () => {
      const container = await newContainer();
      const later = await container.write('The rent was raised to 950 euros.');
      await container.analyze();
      const earlier = await container.write('The rent is 900 euros.', {
        occurredAt: '2020-01-01T00:00:00Z',
      });
      await container.analyze();
      assert.deepEqual(await provenanceAmong(container, [earlier, later]), ['1 supersedes 0']);
    });
  });
});
