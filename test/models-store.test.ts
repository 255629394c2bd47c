import assert from 'node:assert/strict';
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ModelStore } from '#dist/adapters/models/store/model-store.js';
import { CONFIG, startModelHub } from './support/model-hub.js';
import { startProxy, withoutProxy } from './support/proxy.js';

describe('the model store', () => {
  const savedEnvironment = process.env;
  let folder, files, hub, requests;

  beforeEach(async () => {
    folder = await mkdtemp(join(tmpdir(), 'stowage-models-'));
    hub = await startModelHub();
    ({ files, requests } = hub);
    process.env = {
      ...withoutProxy(savedEnvironment),
      HF_ENDPOINT: hub.origin,
      HF_TOKEN: 'token-of-the-test',
    };
  });

  afterEach(async () => {
    process.env = savedEnvironment;
    await hub.close();
    await rm(folder, { recursive: true });
  });

  async function prepare(name, task = 'embedding', onDownload?) {
    const store = new ModelStore(folder, onDownload);
    return store.prepare(await store.identify(name), task);
  }

  it('lets two downloads race, reports progress, and then needs no hub', async () => {
    let progress;
    // Either may find the work done by the other, and so have nothing to report.
    const onDownload = (it) => (progress = it);
    const [first, second] = await Promise.all([
      prepare('acme/tiny', 'embedding', onDownload),
      prepare('acme/tiny', 'embedding', onDownload),
    ]);
    assert.equal(first, second);
    const size = files['model.safetensors'].length;
    assert.deepEqual(progress, { name: 'acme/tiny', received: size, total: size });
    assert.deepEqual(new Set(requests.splice(0)), new Set(['Bearer token-of-the-test']));
    assert.equal(await prepare('acme/tiny'), first);
    assert.deepEqual(requests, []);
  });

  describe('downloading', () => {
    const failing = (...faults) => (hub.fault = () => faults.shift());
    const leftovers = async () =>
      (await readdir(join(folder, 'models'))).filter((name) => name.startsWith('partial-'));

    it('resumes where the connection dropped', async () => {
      failing('drop', 'drop');
      await prepare('acme/tiny');
      assert.deepEqual(hub.offsets, [0, 100, 200]);
      assert.deepEqual(await leftovers(), []);
    });

    it('resumes at the next start what it could not finish', async () => {
      failing('drop', 403);
      await assert.rejects(prepare('acme/tiny'), /Cannot use the model acme\/tiny/);
      await prepare('acme/tiny');
      assert.deepEqual(hub.offsets, [0, 100, 100]);
    });

    it('starts over if what it kept is wrong, or the server sends no ranges', async () => {
      for (const [name, kept] of [
        ['acme/wrong', Buffer.alloc(100)],
        ['acme/overlong', Buffer.alloc(100_000)],
        ['acme/rangeless', undefined],
      ]) {
        failing('drop', 403);
        await assert.rejects(prepare(name));
        if (kept) await writeFile(join(folder, 'models', (await leftovers())[0]), kept);
        else hub.sendsRanges = false;
        await prepare(name);
        assert.equal(hub.offsets.at(-1), 0);
      }
    });

    it('resumes from a mirror that has no listing', async () => {
      hub.hasListing = false;
      failing(403, 'drop', 403);
      await assert.rejects(prepare('acme/tiny'), /answered 403 .* a private model needs HF_TOKEN/);
      await assert.rejects(prepare('acme/tiny'), /Cannot use the model acme\/tiny/);
      await prepare('acme/tiny');
      assert.deepEqual(hub.offsets, [0, 0, 100, 100]);
    });

    it('keeps nothing of a file that fails its checksum', async () => {
      const weights = Buffer.from(files['model.safetensors']);
      hub.tampered = { 'tokenizer.json': '[]' };
      await assert.rejects(prepare('acme/tiny'), /tokenizer.json does not match/);
      hub.tampered = { 'model.safetensors': weights.fill(0, weights.length - 4) };
      for (hub.hasListing of [true, false]) {
        await assert.rejects(prepare('acme/tiny'), /model.safetensors does not match/);
      }
      assert.deepEqual(await leftovers(), []);
    });

    it('goes through the proxy, unless NO_PROXY names the hub', async () => {
      const proxy = await startProxy(hub.origin);
      process.env.HTTP_PROXY = proxy.origin.replace('//', '//ada:secret@');
      await prepare('acme/tiny');
      assert.equal(proxy.requests.length, requests.length);
      failing('drop');
      await prepare('acme/dropped');
      assert.deepEqual(hub.offsets, [0, 0, 100]);
      assert.equal(proxy.requests[0].login, 'ada:secret');

      process.env.NO_PROXY = 'intranet.test,127.0.0.1';
      proxy.requests.length = 0;
      await prepare('acme/other');
      assert.deepEqual(proxy.requests, []);
      proxy.close();
    });
  });

  describe('with a damaged cache', () => {
    const contents = async (model) =>
      Promise.all((await readdir(model)).map((file) => readFile(join(model, file))));

    it('builds the same model again, whichever file was cut short, zeroed or lost', async () => {
      const model = await prepare('acme/tiny');
      const intact = await contents(model);
      for (const file of ['model.onnx', 'tokenizer.json', 'settings.json']) {
        const path = join(model, file);
        const bytes = await readFile(path);
        for (const damaged of [bytes.subarray(1), Buffer.alloc(bytes.length), undefined]) {
          await (damaged ? writeFile(path, damaged) : rm(path));
          assert.equal(await prepare('acme/tiny'), model);
          assert.deepEqual(await contents(model), intact);
        }
      }
    });

    it('refuses a damaged model that it cannot fetch', async () => {
      await writeFile(join(await prepare('acme/tiny'), 'weights.bin'), 'damaged');
      await hub.close();
      await assert.rejects(prepare('acme/tiny'), /is damaged, and cannot be built again/);
    });

    it('looks up a branch again if the commit that it remembered is unreadable', async () => {
      const model = await prepare('acme/tiny');
      const names = await readdir(join(folder, 'models'));
      await writeFile(
        join(
          folder,
          'models',
          names.find((it) => it.startsWith('commit')),
          'commit',
        ),
        '',
      );
      assert.equal(await prepare('acme/tiny'), model);
    });

    it('checks a model without a checksum against its source, and still uses it offline', async () => {
      const model = await prepare('acme/tiny');
      const intact = await contents(model);
      await rm(join(model, 'checksum.json'), { force: true });
      await writeFile(join(model, 'weights.bin'), 'damaged');
      await prepare('acme/tiny');
      assert.deepEqual(await contents(model), intact);

      await rm(join(model, 'checksum.json'));
      await hub.close();
      assert.equal(await prepare('acme/tiny'), model);
    });
  });

  it('follows the window and the prefixes of a model', async () => {
    files['sentence_bert_config.json'] = '{"max_seq_length":3}';
    const saved = await readFile(join(await prepare('acme/e5-small-v2'), 'settings.json'), 'utf8');
    assert.deepEqual(JSON.parse(saved), {
      maxTokens: 3,
      lowerCase: false,
      queryPrefix: 'query: ',
      passagePrefix: 'passage: ',
    });
  });

  it('gives a local folder a new id when its model changes', async () => {
    const local = join(folder, 'local');
    const save = async (file, content) => {
      await mkdir(dirname(join(local, file)), { recursive: true });
      await writeFile(join(local, file), content);
    };
    for (const [file, content] of Object.entries(files)) await save(file, content);
    const store = new ModelStore(folder);
    const before = await store.identify(local);
    await store.prepare(before, 'embedding');
    await save('1_Pooling/config.json', '{"pooling_mode_cls_token":true}');
    assert.notEqual(await store.identify(local), before);
    assert.ok(store.isAvailable(before));
    assert.deepEqual(requests, []);
  });

  it('says why it cannot use a model', async () => {
    await assert.rejects(prepare('nobody/tiny'), /the hub has no such model/);
    await assert.rejects(prepare(join(folder, 'absent')), /no such folder/);
    await assert.rejects(prepare('acme/tiny', 'reranking'), /not a cross-encoder/);
    delete files['model.safetensors'];
    await assert.rejects(
      prepare('acme/tiny'),
      /embedding: it has no ONNX build .* and no model.safetensors$/,
    );
    files['1_Pooling/config.json'] = '{"pooling_mode_max_tokens":true}';
    await assert.rejects(prepare('acme/tiny'), /no ONNX build .* which its pooling/);
    files['config.json'] = JSON.stringify({ ...CONFIG, model_type: 'mpnet' });
    await assert.rejects(prepare('acme/tiny'), /no ONNX build .* which mpnet needs/);
  });
});
