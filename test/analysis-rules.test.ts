import assert from 'node:assert/strict';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { openAnalysisModels } from '#dist/adapters/models/analysis/analysis-models.js';
import { ModelStore } from '#dist/adapters/models/store/model-store.js';
import { sentencesOf } from '#dist/domain/content/analysis/english.js';
import { findEntitiesLocally } from '#dist/domain/content/analysis/entities/local-entities.js';
import { keyOf } from '#dist/domain/content/analysis/entities/names.js';
import { compareFields, fieldsOf } from '#dist/domain/content/analysis/provenance/field-changes.js';
import { CONFIG } from './support/model-hub.js';

const WORDS =
  `the a is was not now moved to from for of by owns no longer Ada Bo's Monday 3 $5 v2 rent
Dr. I'm Update: , ; : ( . ? 🙂 预算`.split(/\s+/);
const text = fc.array(fc.constantFrom(...WORDS, '\n')).map((words) => words.join(' '));

describe('the rules of analysis', () => {
  const fields = (value) =>
    fieldsOf({ content: JSON.stringify(value), content_type: 'application/json', fields: null });
  for (const [expected, why, earlier, later] of [
    ['changed', 'one value of a subject', { host: 'db1', port: 1 }, { port: 2, host: 'db1' }],
    [
      'changed',
      'a nested value',
      { app: 'a', limits: { cpu: 1 } },
      { app: 'a', limits: { cpu: 2 } },
    ],
    ['changed', 'any values under one id', { id: 7, a: 1, b: 1 }, { id: 7, a: 2, b: 2 }],
    [
      'changed',
      'a value and when it was written',
      { host: 'a', port: 1, updatedAt: 1 },
      { host: 'a', port: 2, updatedAt: 2 },
    ],
    ['unrelated', 'another subject', { host: 'db1', port: 1 }, { host: 'db2', port: 1 }],
    [
      'unrelated',
      'another subject of one type',
      { type: 'pet', animal: 'cat' },
      { type: 'pet', animal: 'dog' },
    ],
    ['unrelated', 'another name', { team: 'red', name: 'Ada' }, { team: 'red', name: 'Bo' }],
    ['unrelated', 'another reference', { shop: 'a', orderId: 1 }, { shop: 'a', orderId: 2 }],
    [
      'unrelated',
      'a series of readings',
      { city: 'Oslo', day: 1, mm: 4 },
      { city: 'Oslo', day: 2, mm: 0 },
    ],
    [
      'unrelated',
      'events',
      { user: 'a', did: 'login', ts: 1 },
      { user: 'a', did: 'logout', ts: 1 },
    ],
    ['unrelated', 'other keys', { host: 'db1', port: 1 }, { host: 'db1', cores: 2 }],
    ['unrelated', 'lists', [1, 2], [1, 3]],
    [
      'unrelated',
      'prose under two ids',
      { id: 1, text: 'The gate is shut' },
      { id: 2, text: 'The gate is open' },
    ],
    ['text', 'prose', { text: 'The gate is shut', day: 1 }, { text: 'The gate is open', day: 2 }],
  ]) {
    it(`compare JSON with ${why} as ${expected}`, () => {
      assert.equal(compareFields(fields(earlier), fields(later)), expected);
    });
  }

  it('accept any JSON, and never find a change between a value and itself', () => {
    const property = fc.property(fc.jsonValue(), fc.jsonValue(), (a, b) => {
      compareFields(fields(a), fields(b));
      assert.notEqual(compareFields(fields(a), fields(a)), 'changed');
    });
    fc.assert(property, { seed: 5 });
  });

  it('cut text into sentences without losing a word', () => {
    const property = fc.property(text, (whole) => {
      const sentences = sentencesOf(whole);
      for (const { text: sentence, start } of sentences)
        assert.ok(whole.startsWith(sentence, start));
      const joined = sentences.map((sentence) => sentence.text).join('');
      assert.equal(joined.replace(/\s/g, ''), whole.replace(/\s/g, ''));
    });
    fc.assert(property, { seed: 5 });
  });

  it('give the spellings of a name one key, and other names another', () => {
    const same = [
      ['Dr. José Núñez', 'jose nunez'],
      ['The Acme Corp.', 'ACME, Inc'],
      ['U.S.', 'United States'],
      ['Wi-Fi', 'WIFI'],
      ['iPhone 15', 'iphone15'],
    ];
    for (const [a, b] of same) assert.equal(keyOf(a), keyOf(b));
    assert.notEqual(keyOf('C++'), keyOf('C#'));
    assert.notEqual(keyOf('Claude 3.5'), keyOf('Claude 35'));
  });
});

describe('the models of analysis', () => {
  it('say why a model cannot be used, when it is first needed', async () => {
    const missing = join(tmpdir(), 'no such model');
    const models = openAnalysisModels({ cacheFolder: missing, entityModel: missing }, () => false);
    const work = { containerId: 'c' };
    assert.deepEqual(await models.findEntitySpans([], work), []);
    await assert
      .rejects(models.findEntitySpans(['Ada'], work), /no such folder/)
      .finally(() => models.close());
  });
});

describe('the pair model', () => {
  it('refuses a checkpoint that it was not trained from', async () => {
    const folder = await mkdtemp(join(tmpdir(), 'stowage-pairs-'));
    const config = { ...CONFIG, model_type: 'deberta-v2' };
    await writeFile(join(folder, 'config.json'), JSON.stringify(config));
    await writeFile(join(folder, 'tokenizer.json'), '{}');
    await writeFile(join(folder, 'model.safetensors'), 'other weights');
    const store = new ModelStore(folder);
    await assert
      .rejects(store.prepare(await store.identify(folder), 'pairs'), /not a copy of MoritzLaurer/)
      .finally(() => rm(folder, { recursive: true }));
  });
});

describe('a tagged span', () => {
  it('is not a name if the database could not store it', async () => {
    const texts = ['Ada Quill', 'Ada\0Quill', 'Ada\ud800Quill', 'Ada Quill '.repeat(300)];
    const whole = { start: 0, labels: { PER: 1 } };
    const findEntitySpans = async (all) => all.map(({ length }) => [{ ...whole, end: length }]);
    const findings = await findEntitiesLocally({ findEntitySpans }, texts, {});
    assert.deepEqual(
      findings.map(({ mentions }) => mentions.length),
      [1, 0, 0, 0],
    );
  });
});
