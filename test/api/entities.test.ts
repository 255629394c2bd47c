import assert from 'node:assert/strict';
import { newContainer } from '../support/stowage.js';

/** The first pass on a machine downloads its models. */
const FIRST_PASS = 300_000;

const entitiesOnly = () =>
  newContainer({ analysis: { cadence: 'manual', provenanceGraph: false } });

/** Writes the notes, analyses them in one pass, and returns their ids. */
async function analysed(container, contents, extra = {}) {
  const entries = contents.map((content) => ({ content }));
  const { entryIds } = await container.data('POST', '/entries', { entries, ...extra });
  await container.analyze();
  return entryIds;
}

const entitiesOf = async (container) =>
  (await container.tool('explore', { group: 'entities', limit: 100 })).entities ?? [];

/** Each entity as "name: type × mentions". */
async function summary(container) {
  const entities = await entitiesOf(container);
  return entities.map((it) => `${it.name}: ${it.entityType} × ${it.mentions}`).sort();
}

/** Each of an entry's edges of one type, with the name at its far end. */
async function edgesFrom(container, entryId, type) {
  const names = new Map((await entitiesOf(container)).map(({ id, name }) => [id, name]));
  const { relationships } = await container.tool('navigate', { entryId, type });
  return relationships.from.map(({ toId, properties }) => ({ to: names.get(toId), ...properties }));
}

const idOf = async (container, name) =>
  (await entitiesOf(container)).find((entity) => entity.name === name).id;

describe('entities', function () {
  this.timeout(FIRST_PASS);

  it('are not read from a short foreign sentence, but from English with foreign names', async () => {
    const container = await entitiesOnly();
    await analysed(container, [
      'Javier se mudó a Bilbao.',
      'Anna wohnt jetzt in Berlin.',
      'Björn Müller leads the sales team.',
    ]);
    assert.deepEqual(await summary(container), ['Björn Müller: Person × 1']);
  });

  describe('a first name', () => {
    const FULL = ['Paris Okafor joined the design team.', 'Austin Reyes is our new engineer.'];
    const SHORT = ["Paris said she'd send it", 'Austin owns billing', 'I am flying to Paris.'];

    for (const [when, passes] of Object.entries({
      'was known': [FULL, SHORT],
      'arrives in a later pass': [SHORT, FULL],
      'arrives later in the same pass': [[...SHORT, ...FULL]],
    })) {
      it(`joins the person whose full name ${when}, and a place stays one`, async () => {
        const container = await entitiesOnly();
        for (const notes of passes) await analysed(container, notes);
        assert.deepEqual(await summary(container), [
          'Austin Reyes: Person × 2',
          'Paris Okafor: Person × 2',
          'Paris: Place × 1',
        ]);
      });
    }

    it('keeps its id, and brings its relations and a last name along', async () => {
      const container = await entitiesOnly();
      const [, stated] = await analysed(container, [
        'Mei-Ling called this morning.',
        'Ms Tanaka works at Siemens.',
      ]);
      const id = await idOf(container, 'Mei-Ling');
      await analysed(container, ['Mei-Ling Tanaka signed the form.']);
      assert.deepEqual(await summary(container), [
        'Mei-Ling Tanaka: Person × 3',
        'Siemens: Organization × 1',
      ]);
      assert.deepEqual(await edgesFrom(container, id, 'related_via'), [
        { to: 'Siemens', relation: 'works at', entryId: stated },
      ]);
    });

    it('leaves a person once a second one shares it, unless its note names them', async () => {
      const container = await entitiesOnly();
      const [, bare] = await analysed(container, [
        'Sam Whitlock runs the lab. Sam likes tea.',
        'Sam works at Siemens.',
      ]);
      assert.equal((await summary(container))[0], 'Sam Whitlock: Person × 2');
      await analysed(container, ['Sam Adeyemi joined the sales team.']);
      const expected = [
        'Sam Adeyemi: Person × 1',
        'Sam Whitlock: Person × 1',
        'Sam: Person × 1',
        'Siemens: Organization × 1',
      ];
      assert.deepEqual(await summary(container), expected);
      const relationsOf = async (name) =>
        edgesFrom(container, await idOf(container, name), 'related_via');
      assert.deepEqual(await relationsOf('Sam Whitlock'), []);
      assert.deepEqual(await relationsOf('Sam'), [
        { to: 'Siemens', relation: 'works at', entryId: bare },
      ]);

      await container.analyze({ full: true });
      assert.deepEqual(await summary(container), expected);
    });

    it('moves all its mentions, however many, and leaves no bytes counted', async () => {
      const container = await entitiesOnly();
      const storedBytes = async () => (await container.settled()).storage.usedBytes;
      const empty = await storedBytes();
      const ids = [
        ...(await analysed(container, ['Sam Whitlock left.', ...Array(70).fill('Sam called.')])),
        ...(await analysed(container, ['Sam Adeyemi called.'])),
      ];
      assert.equal((await summary(container)).at(-1), 'Sam: Person × 70');
      for (const entryId of ids) await container.tool('delete', { entryId });
      assert.deepEqual([await summary(container), await storedBytes()], [[], empty]);
    });

    it("never joins another scope's person", async () => {
      const container = await entitiesOnly();
      await analysed(container, ['Austin owns billing'], { scope: 'ann' });
      await analysed(container, ['Austin Reyes is our new engineer.'], { scope: 'bob' });
      await analysed(container, ['Austin called this morning.'], { scope: 'ann' });
      assert.deepEqual(await summary(container), [
        'Austin Reyes: Person × 1',
        'Austin: Person × 2',
      ]);
    });
  });

  describe('a product', () => {
    it('is found whether it is well known or not, and its maker stays a company', async () => {
      const container = await entitiesOnly();
      await analysed(container, [
        'The orders service keeps its data in Postgres 16 and runs on Kubernetes.',
        'The frontend is React.',
        'The crash only happens on iPhone 15.',
        'Tidebook went down on Sunday.',
        'Maria works at Siemens in Munich.',
        'We need to react faster when the database goes down.',
      ]);
      assert.deepEqual(await summary(container), [
        'Kubernetes: Product × 1',
        'Maria: Person × 1',
        'Munich: Place × 1',
        'Postgres: Product × 1',
        'React: Product × 1',
        'Siemens: Organization × 1',
        'Tidebook: Product × 1',
        'iPhone 15: Product × 1',
      ]);
    });

    it('is one entity in any case and punctuation', async () => {
      const container = await entitiesOnly();
      await analysed(container, [
        'tidebook needs a new logo',
        'We shipped Tidebook last week.',
        'The API is written in Node.js.',
        'The worker runs on Node.js too.',
        'We upgraded NodeJS yesterday.',
        'The scripts are written in Node JS.',
      ]);
      assert.deepEqual(await summary(container), ['Node.js: Product × 4', 'Tidebook: Product × 2']);
    });

    it('takes the type that most of its mentions give it, and keeps its id', async () => {
      const container = await entitiesOnly();
      await analysed(container, ['Maria works at Tidebook.']);
      assert.deepEqual(await summary(container), [
        'Maria: Person × 1',
        'Tidebook: Organization × 1',
      ]);
      const id = await idOf(container, 'Tidebook');
      await analysed(container, ['We deployed Tidebook today.', 'Tidebook runs on two servers.']);
      assert.deepEqual(await summary(container), ['Maria: Person × 1', 'Tidebook: Product × 3']);
      assert.equal((await container.entry(id)).properties.entityType, 'Product');
    });
  });
});
