import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import envPaths from 'env-paths';
import { openModels } from '#dist/adapters/models/open-models.js';
import { startEmbeddingEndpoint } from './support/embedding-endpoint.js';

const cacheFolder = process.env.STOWAGE_CACHE ?? envPaths('stowage', { suffix: '' }).cache;
const filler = (words) => 'the quarterly budget meeting moved again '.repeat(words / 6);
const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const ODD_TEXTS = ['', ' \n', 'a\0b', 'a\ud800b', '<|endoftext|>', '[SEP]', '🦀'.repeat(2000)];

function inferenceProcesses(parent) {
  return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes('inference-process.js'))
    .map((line) => line.trim().split(/\s+/, 2).map(Number))
    .filter(([, ppid]) => ppid === parent)
    .map(([pid]) => pid);
}

describe('local models', () => {
  let models;
  const query = (text) => models.embedQuery(models.embeddingModel, text);
  const embed = (passages, work = {}) =>
    models.embedPassages(models.embeddingModel, passages, { containerId: 'a', ...work });

  before(async function () {
    this.timeout(600_000);
    models = await openModels({ cacheFolder });
  });
  after(() => models.close());

  it('scores as the unquantized cross-encoder does', async () => {
    // The example and its scores are from the model card of cross-encoder/ms-marco-MiniLM-L6-v2.
    const scores = await models
      .reranker(false)
      .rerank('How many people live in Berlin?', [
        'Berlin is well known for its museums.',
        'Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.',
      ]);
    assert.ok(Math.abs(scores[0] + 4.32) < 0.3 && Math.abs(scores[1] - 8.61) < 0.3, `${scores}`);
  });

  it('puts a paraphrase nearer than another topic', async () => {
    const asked = await query('When does the physician see me?');
    const [[near], [far]] = await embed([
      { text: 'My doctor appointment is on Monday' },
      { text: 'The compiler rejects this generic type' },
    ]);
    assert.ok(dot(asked, near) > dot(asked, far) + 0.3);
    assert.equal(near.buffer.byteLength, 384 * 4);
  });

  it('gives a text the same vector whatever it is batched with', async () => {
    const note = { text: 'The kiln is behind the barn' };
    const [alone] = await embed([note]);
    assert.deepEqual((await embed([{ text: filler(60) }, note, { text: '!' }]))[1], alone);
  });

  it('embeds text past the window', async () => {
    const asked = await query('pottery kiln location');
    const [plain, marked] = await embed([
      { text: filler(1800) },
      { text: `${filler(1800)} The pottery kiln is behind the barn.` },
    ]);
    assert.ok(dot(asked, marked.at(-1)) > Math.max(...plain.map((it) => dot(asked, it))) + 0.05);
  });

  it('puts the context, cut if long, before every piece', async () => {
    const asked = await query('volcano');
    const text = filler(600);
    const [bare, led] = await embed([
      { text },
      { text, context: 'Volcano eruptions '.repeat(999) },
    ]);
    assert.ok(led.length >= 3 && led.length <= 5);
    for (const piece of led) assert.ok(dot(asked, piece) > dot(asked, bare[0]) + 0.1);
  });

  it('takes odd text and empty lists', async () => {
    const passages = await embed(ODD_TEXTS.map((text) => ({ text, context: text })));
    assert.equal(passages.filter((pieces) => pieces.length > 0).length, ODD_TEXTS.length);
    for (const vector of [...passages.flat(), ...(await Promise.all(ODD_TEXTS.map(query)))]) {
      assert.ok(Math.abs(dot(vector, vector) - 1) < 1e-5);
    }
    for (const text of ODD_TEXTS) {
      const scores = await models.reranker(false).rerank(text, ODD_TEXTS);
      assert.equal(scores.filter(Number.isFinite).length, ODD_TEXTS.length);
    }
    assert.deepEqual(await query('a [SEP] b'), await query('a [ sep ] b'));
    assert.deepEqual([await embed([]), await models.reranker(false).rerank('x', [])], [[], []]);
  });

  it('serves searches and lone writes during a 4 MB passage, until that is aborted', async () => {
    const controller = new AbortController();
    const bulk = embed([{ text: filler(600_000) }], { signal: controller.signal });
    const others = Promise.all([
      query('kiln'),
      models.reranker(false).rerank('kiln', ['barn']),
      embed([{ text: 'same container' }]),
      embed([{ text: 'another container' }], { containerId: 'b' }),
    ]);
    assert.equal(await Promise.race([bulk, others.then(() => 'others')]), 'others');
    controller.abort(new Error('no longer wanted'));
    await assert.rejects(bulk, /no longer wanted/);
  });

  it('survives Ctrl-C, and a crash fails only the calls in flight', async () => {
    const expected = await query('kiln');
    const [pid] = inferenceProcesses(process.pid);
    process.kill(pid, 'SIGINT');
    await query('kiln');
    assert.deepEqual(inferenceProcesses(process.pid), [pid]);
    const inFlight = embed([{ text: filler(60_000) }]);
    await setImmediate();
    process.kill(pid, 'SIGKILL');
    await assert.rejects(inFlight, { code: 'MODEL_UNAVAILABLE', cause: /model process stopped/ });
    assert.deepEqual(await query('kiln'), expected);
  });

  it('starts warm without the hub, and leaves no process when its parent is killed', async () => {
    const script = `
      const { openModels } = await import('./dist/adapters/models/open-models.js');
      globalThis.fetch = undefined;
      await openModels({ cacheFolder: process.argv[1] });
      console.log('ready');`;
    const parent = spawn(process.execPath, ['--input-type=module', '-e', script, cacheFolder]);
    await once(parent.stdout, 'data');
    assert.equal(inferenceProcesses(parent.pid).length, 1);
    parent.kill('SIGKILL');
    // The inference process shares this pipe, which therefore ends only once both are gone.
    await once(parent.stderr.resume(), 'end');
  });

  describe('beside an embedding endpoint', () => {
    let endpoint, remote;
    before(async () => {
      endpoint = await startEmbeddingEndpoint();
      const embeddingEndpoint = { url: endpoint.url, apiKey: 'key-of-the-test' };
      remote = await openModels({ cacheFolder, embeddingModel: 'words', embeddingEndpoint });
    });
    after(() => Promise.all([remote.close(), endpoint.close()]));

    it('gives unit vectors for every piece, in order', async () => {
      const asked = await remote.embedQuery(remote.embeddingModel, 'kiln');
      const [long, short, ...odd] = await remote.embedPassages(
        remote.embeddingModel,
        [`${filler(6000)} kiln`, 'kiln kiln', ...ODD_TEXTS].map((text) => ({ text })),
        { containerId: 'a' },
      );
      assert.ok(long.length > 32 && dot(asked, long[0]) === 0 && dot(asked, long.at(-1)) > 0);
      assert.deepEqual(short, [asked]);
      for (const [vector] of odd) assert.ok(Math.abs(dot(vector, vector) - 1) < 1e-5);
    });

    it('still embeds with the local model, which cannot stand in for the endpoint', async () => {
      assert.ok(remote.canEmbed(models.embeddingModel));
      assert.deepEqual(await remote.embedQuery(models.embeddingModel, 'kiln'), await query('kiln'));
      assert.ok(!models.canEmbed(remote.embeddingModel));
      await assert.rejects(models.embedQuery(remote.embeddingModel, 'x'), {
        cause: /no longer configured/,
      });
    });

    it('names the cause of a failure but not the key', async () => {
      endpoint.failWhen((text) => text.includes('canary'));
      await assert.rejects(remote.embedQuery(remote.embeddingModel, 'canary'), {
        code: 'MODEL_REFUSED',
        message: /failed: 400 input refused \(Bearer \[key\]\)$/,
      });
      await endpoint.close();
      await assert.rejects(remote.embedQuery(remote.embeddingModel, 'kiln'), {
        code: 'MODEL_UNAVAILABLE',
        cause: /Connection error/,
      });
    });
  });
});
