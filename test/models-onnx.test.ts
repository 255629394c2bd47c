import assert from 'node:assert/strict';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import envPaths from 'env-paths';
import { openModels } from '#dist/adapters/models/open-models.js';
import { ModelStore } from '#dist/adapters/models/store/model-store.js';
import { startModelHub } from './support/model-hub.js';
import { denseModule, onnxModel } from './support/onnx-models.js';
import { withoutProxy } from './support/proxy.js';

const pooling = (mode) => ({ '1_Pooling/config.json': JSON.stringify({ [mode]: true }) });

describe('models with a standard ONNX build', () => {
  const savedEnvironment = process.env;
  let cacheFolder, models, reranker;

  async function saved(files, name = 'model-') {
    const folder = await mkdtemp(join(cacheFolder, name));
    for (const [file, content] of Object.entries(files)) {
      await mkdir(dirname(join(folder, file)), { recursive: true });
      await writeFile(join(folder, file), content);
    }
    return folder;
  }

  async function prepare(name, task = 'embedding') {
    const store = new ModelStore(cacheFolder);
    const id = await store.identify(name);
    await store.prepare(id, task);
    return id;
  }

  /** Vectors have unit length, so only the ratio of their two values is compared. */
  async function assertRatio(name, text, expected) {
    const [first, second] = await models.embedQuery(await prepare(name), text);
    assert.ok(Math.abs(first / second - expected) < 1e-4, `${first / second} is not ${expected}`);
  }

  before(async () => {
    cacheFolder = await mkdtemp(join(tmpdir(), 'stowage-onnx-'));
    const inputs = ['attention_mask', 'token_type_ids', 'position_ids'];
    reranker = await saved(onnxModel({ reranks: true, inputs, type: 'xlm-roberta' }));
    const embeddingModel = await saved(onnxModel());
    models = await openModels({ cacheFolder, embeddingModel, rerankingModel: reranker });
  });
  afterEach(() => (process.env = savedEnvironment));
  after(async () => {
    await models.close();
    await rm(cacheFolder, { recursive: true });
  });

  // "one two" has the ids 4, 1, 2 and 5.
  it('pools as the model declares, or as its family does', async () => {
    for (const [files, ratio, name] of [
      [{}, 3],
      [{}, 4, 'bge-small-'],
      [pooling('pooling_mode_mean_tokens'), 3, 'bge-small-'],
      [pooling('pooling_mode_cls_token'), 4],
      [pooling('pooling_mode_lasttoken'), 5],
      [pooling('pooling_mode_max_tokens'), 5],
      [denseModule([0, 1, 2, 0]), 1 / 6],
    ]) {
      await assertRatio(await saved({ ...onnxModel(), ...files }, name), 'one two', ratio);
    }
  });

  it("adds the model's prompts, and reads its special tokens in a text as plain text", async () => {
    const prompts = { 'config_sentence_transformers.json': '{"prompts":{"query":"ask "}}' };
    await assertRatio(await saved({ ...onnxModel(), ...prompts }), '</s>', (4 + 3 + 0 + 5) / 4);
  });

  it('gives a decoder an empty cache', async () => {
    const inputs = ['attention_mask', 'position_ids', 'past_key_values.0.key'];
    await assertRatio(await saved(onnxModel({ inputs, type: 'qwen3' })), 'one two', 3);
  });

  it('frames a pair as the tokenizer does, with the inputs that the graph asks for', async () => {
    const [ids, mask, positions] = [4 + 1 + 5 + 5 + 2 + 5, 6, 2 + 3 + 4 + 5 + 6 + 7];
    assert.deepEqual(await models.reranker(false).rerank('one', ['two']), [ids + mask + positions]);
  });

  it('downloads the graph and its data, also from a mirror without a listing', async () => {
    const hub = await startModelHub();
    hub.files = onnxModel();
    process.env = { ...withoutProxy(savedEnvironment), HF_ENDPOINT: hub.origin };
    try {
      for (hub.hasListing of [true, false]) {
        await assertRatio(`acme/listed-${hub.hasListing}`, 'one two', 3);
      }
    } finally {
      await hub.close();
    }
  });

  it("gives a folder a new id when its graph's data changes", async () => {
    const folder = await saved(onnxModel());
    const before = await prepare(folder);
    await writeFile(join(folder, 'onnx/model.onnx_data'), Buffer.alloc(8196));
    assert.notEqual(await prepare(folder), before);
  });

  it('says why a model cannot run', async () => {
    const { 'onnx/model.onnx_data': _data, ...withoutData } = onnxModel();
    const { 'onnx/model.onnx': _graph, ...withoutGraph } = onnxModel({ type: 'mpnet' });
    for (const [files, cause] of [
      [withoutGraph, /no ONNX build .* which mpnet needs/],
      [withoutData, /it has no onnx\/model.onnx_data/],
      [{ ...onnxModel(), 'onnx/model.onnx': 'version https://git-lfs' }, /is not an ONNX file/],
      [onnxModel({ location: '../../secret' }), /names data outside its folder/],
      [onnxModel({ inputs: ['task_id'] }), /asks for the input task_id/],
      [onnxModel({ output: 'logits' }), /gives no embeddings, only logits/],
      [{ ...onnxModel(), ...pooling('pooling_mode_weightedmean_tokens') }, /pools by weightedmean/],
    ]) {
      await assert.rejects(prepare(await saved(files)), cause);
    }
    await assert.rejects(prepare(reranker), /it is a classifier or a reranker/);
  });

  it('gives the vectors of the checkpoint that a real build was exported from', async function () {
    this.timeout(600_000);
    const real = await openModels({
      cacheFolder: process.env.STOWAGE_CACHE ?? envPaths('stowage', { suffix: '' }).cache,
      embeddingModel: 'Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9',
    });
    try {
      const checkpoint =
        'sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41#int8.2';
      const [exported, built] = await Promise.all(
        [real.embeddingModel, checkpoint].map((id) => real.embedQuery(id, 'The ferry is late.')),
      );
      assert.ok(exported.reduce((sum, value, at) => sum + value * built[at], 0) > 0.98);
    } finally {
      await real.close();
    }
  });
});
