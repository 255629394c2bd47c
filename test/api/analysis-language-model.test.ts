import assert from 'node:assert/strict';
import { startChatEndpoint } from '../support/chat-endpoint.js';
import { Stowage } from '../support/stowage.js';
import { until } from '../support/until.js';

const NOTHING = { entities: [], relations: [], label: 'none', confidence: 1 };

describe('analysis with a language model', () => {
  let endpoint, stowage, container;

  /** Answers the questions of analysis, whose input is JSON. */
  const answerWith = (answer) =>
    endpoint.answerWith(async ({ input }) => answer(JSON.parse(input)));
  const namesIn = async () =>
    (await container.tool('explore')).entities?.map(({ name }) => name) ?? [];

  before(async () => {
    endpoint = await startChatEndpoint();
    stowage = await Stowage.start({ STOWAGE_LLM_URL: endpoint.url, STOWAGE_LLM_MODEL: 'mock' });
  });
  beforeEach(async () => {
    container = await stowage.container({ analysis: { cadence: 'manual' } });
  });
  after(async () => {
    await stowage.dispose();
    await endpoint.close();
  });

  it('takes open types and labels, and nothing that the text does not name', async () => {
    answerWith(() => ({
      entities: [
        { name: 'Petrel', type: 'vessels' },
        { name: 'Harbour Lines', type: 'Company' },
        { name: 'Mallory', type: 'Person' },
        { name: 'sails', type: '<script>' },
      ],
      relations: [
        { from: 'Petrel', relation: 'sails for', to: 'Harbour Lines' },
        { from: 'Mallory', relation: 'owns', to: 'Petrel' },
      ],
      label: 'elaborates',
      confidence: 0.8,
    }));
    const earlier = await container.write('The Petrel sails for Harbour Lines.');
    const later = await container.write('The Petrel sails daily for Harbour Lines.');
    await container.analyze();
    const { entities, entityTypes, entryCount } = await container.tool('explore');
    assert.deepEqual([entityTypes, entryCount], [['Company', 'Vessel'], 4]);
    const petrel = entities.find(({ name }) => name === 'Petrel');
    const edges = async (entryId, type) =>
      (await container.tool('navigate', { entryId, type })).relationships;
    const { from, to } = await edges(petrel.id, 'related_via');
    assert.deepEqual(
      [from.map((edge) => edge.properties), to],
      [[{ relation: 'sails for', entryId: later }], []],
    );
    assert.deepEqual((await edges(later, 'elaborates')).from, [
      { fromId: later, toId: earlier, type: 'elaborates', properties: { confidence: 0.8 } },
    ]);
  });

  it('shows the model no pair from two scopes, and no type of another', async () => {
    const asked = [];
    answerWith((question) => {
      asked.push(question);
      return { ...NOTHING, entities: [{ name: 'Zorvex', type: 'Medicine' }] };
    });
    await container.write('I take Zorvex at nine.', { scope: 'ana' });
    await container.analyze();
    await container.write('I take a walk at nine.', { scope: 'bo' });
    await container.write('We take a break at nine.');
    await container.write('I take Zorvex at ten.', { scope: 'ana' });
    await container.analyze();
    assert.deepEqual(
      asked.map(({ text, knownTypes, earlier, later }) => [text ?? earlier, knownTypes ?? later]),
      [
        ['I take Zorvex at nine.', []],
        ['I take a walk at nine.', []],
        ['We take a break at nine.', []],
        ['I take Zorvex at ten.', ['Medicine']],
        ['I take Zorvex at nine.', 'I take Zorvex at ten.'],
      ],
    );
  });

  for (const [fault, answer, cause] of [
    ['fails', () => Promise.reject(new Error('overloaded')), /overloaded/],
    ['talks nonsense', () => 'Certainly! Here you are.', /form asked for/],
    ['invents a label', () => ({ ...NOTHING, label: 'deletes' }), /form asked for/],
  ] as const) {
    it(`leaves entries pending while the model ${fault}, and says why`, async () => {
      answerWith(answer);
      const entries = ['The gate code is 1234.', 'The gate code is 9876.'].map((content) => ({
        content,
      }));
      await container.data('POST', '/entries', { entries });
      const { workflowId } = await container.data('POST', '/analyze', {});
      const status = await until('the cause shows', async () => {
        const now = await container.get('/status');
        return now.analysis.lastError && now;
      });
      assert.match(status.analysis.lastError, cause);
      assert.deepEqual(
        [status.counts.entries.pending, status.indexing.pending, status.indexing.lastError],
        [2, 0, null],
      );

      // Only an outage is retried until it ends.
      if (fault !== 'fails') assert.equal((await container.ended(workflowId)).status, 'failed');
      answerWith(() => NOTHING);
      if (fault !== 'fails') await container.data('POST', `/workflows/${workflowId}/retry`);
      assert.equal((await container.ended(workflowId)).status, 'completed');
      assert.equal((await container.get('/status')).counts.entries.pending, 0);
    });
  }

  it('reads an entry locally when the model fails on it alone', async function () {
    this.timeout(300_000);
    answerWith(({ text }) => (text?.includes('Zorblat') ? 'I cannot help with that.' : NOTHING));
    await container.write('Ada Quill works at Zorblat.');
    await container.analyze({}, 300_000);
    assert.deepEqual((await namesIn()).sort(), ['Ada Quill', 'Zorblat']);
  });

  it('indexes while a slow model thinks, and drops its findings on what was deleted meanwhile', async () => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    let isAsked = false;
    answerWith(async () => {
      isAsked = true;
      await released;
      const entities = ['Zorblat', 'Oslo'].map((name) => ({ name, type: 'Thing' }));
      return { entities, relations: [], label: 'contradicts', confidence: 1 };
    });
    const doomed = await container.write('The office of Zorblat is closed.');
    const kept = await container.write('The office in Oslo is closed.');
    await container.settled();
    const { workflowId } = await container.data('POST', '/analyze', {});
    await until('the model is asked', () => isAsked);

    await container.tool('delete', { entryId: doomed });
    await container.write('Written while the model thinks.');
    assert.equal((await container.settled()).analysis.inProgress, true);
    release();
    await container.ended(workflowId);
    assert.deepEqual(await namesIn(), ['Oslo']);
    const { relationships } = await container.tool('navigate', { entryId: kept });
    assert.deepEqual(Object.keys(relationships.byType), ['mentions']);
    assert.deepEqual((await container.get('/status')).counts.entries, {
      total: 3,
      eligible: 2,
      analyzed: 1,
      pending: 1,
    });
  });
});
