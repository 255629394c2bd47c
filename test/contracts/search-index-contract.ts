import assert from 'node:assert/strict';
import fc from 'fast-check';
import { weightByIdf } from '#dist/adapters/search-index/ranking.js';
import {
  ascending,
  assertLikeNaiveSearch,
  batch,
  doc,
  isInScope,
  newScope,
  query,
  range,
  revisionsOf,
  stored,
  termsOf,
  unit,
} from './search-index-support.js';

const BERLIN = { lat: 52.52, lng: 13.405 };
const POTSDAM = { lat: 52.39, lng: 13.065 };
const FIJI = { lat: -17, lng: 179.9 };

/** `lose` destroys a scope's data behind the index's back, and gives the index to go on with. */
export function searchIndexContract({ open, lose, runs }) {
  let index, scope;
  beforeEach(() => ([index, scope] = [open(), newScope()]));
  afterEach(() => index.close());

  const apply = (...changes) => index.apply(scope, batch(...changes));
  async function search(text, rest) {
    const { keyword, vector } = await index.candidates(scope, query(text, rest));
    return { keyword: revisionsOf(keyword), vector: revisionsOf(vector) };
  }

  it('reads an unknown scope as empty', async () => {
    scope = newScope('never used');
    await index.check();
    await index.remove(scope, [1]);
    await index.drop(scope);
    assert.equal(await index.position(scope), 0);
    assert.deepEqual(await search('fig'), { keyword: [], vector: [] });
    assert.deepEqual(await stored(index, scope), []);
    assert.deepEqual(await index.termStatistics(scope, ['fig']), {
      documents: 0,
      frequencies: new Map([['fig', 0]]),
    });
  });

  it('ranks by term frequency, IDF and length, and by the best piece', async () => {
    await apply(0, 4, [
      doc(1, 'fig fig', { vectors: [unit(0, 1, 0), unit(9, 1, 0)] }),
      doc(2, 'fig oak', { vectors: [unit(1, 1, 0), unit(1, 0, 1)] }),
      doc(3, `fig ${'oak '.repeat(200)}`, { vectors: [unit(-1, 0, 0)] }),
      doc(4, 'kiln oak', { vectors: [] }),
    ]);
    const terms = weightByIdf(
      termsOf('fig kiln'),
      await index.termStatistics(scope, ['fig', 'kiln']),
    );
    assert.deepEqual(await search('', { terms }), { keyword: [4, 1, 2, 3], vector: [1, 2, 3] });
    assert.deepEqual(await search('', { vector: undefined }), { keyword: [], vector: [] });
  });

  it('takes its dimensions from the first vector, however late that comes', async () => {
    scope = newScope('late vectors');
    await apply(0, 2, [doc(1, 'fig', { vectors: [] }), doc(2, '', { vectors: [] })]);
    assert.deepEqual(await search('fig'), { keyword: [1], vector: [] });
    await apply(2, 3, [doc(3, '')]);
    assert.deepEqual(await search('fig'), { keyword: [1], vector: [3] });
    await assert.rejects(apply(3, 4, [doc(4, '', { vectors: [unit(1, 1)] })]), /dimension/);
    await assert.rejects(search('fig', { vector: unit(1, 1) }), /dimension/);
    assert.equal(await index.position(scope), 3);
  });

  it('keeps containers and models apart', async () => {
    await apply(0, 1, [doc(1, 'fig')]);
    const view = () =>
      Promise.all([
        index.position(scope),
        index.termStatistics(scope, ['fig', 'oak']),
        index.candidates(scope, query('fig oak')),
        stored(index, scope),
      ]);
    const alone = await view();
    for (const other of [newScope(), { ...scope, model: 'another/model' }]) {
      await index.apply(other, batch(0, 5, [doc(1, 'oak'), doc(2, 'fig fig')]));
      assert.deepEqual(await view(), alone);
      await index.remove(other, [1]);
      await index.drop(other);
      assert.deepEqual(await view(), alone);
      assert.deepEqual([await index.position(other), await stored(index, other)], [0, []]);
    }
  });

  it('filters both lists', async () => {
    await apply(0, 4, [
      doc(1, 'fig', { tags: ['a', 'b'], createdAt: 1_800_000_000_001, location: BERLIN }),
      doc(2, 'fig', { tags: ['a'], createdAt: 1_800_000_000_002, location: POTSDAM }),
      doc(3, 'fig', { source: 'Notes "\0\ud800', objectId: 'x', location: FIJI }),
      doc(4, 'fig', { source: '', objectId: 'y' }),
    ]);
    for (const [filter, expected] of [
      [{ tags: [] }, [1, 2, 3, 4]],
      [{ tags: ['a'] }, [1, 2]],
      [{ tags: ['a', 'b'] }, [1]],
      [{ source: 'Notes "\0\ud800' }, [3]],
      [{ source: '' }, [4]],
      [{ after: 1_800_000_000_002 }, [2]],
      [{ after: 2000, before: 1_800_000_000_002 }, [1]],
      [{ objectIds: ['x', 'y'] }, [3, 4]],
      [{ objectIds: [] }, []],
      [{ revisions: new Set([2, 4, 9]) }, [2, 4]],
      [{ revisions: new Set([2, 4]), tags: ['a'] }, [2]],
      [{ within: { ...BERLIN, radiusKm: 27 } }, [1]],
      [{ within: { ...BERLIN, radiusKm: 27.3 } }, [1, 2]],
      [{ within: { lat: -17, lng: -179.9, radiusKm: 30 } }, [3]],
      [{ within: { ...BERLIN, radiusKm: 21_000 } }, [1, 2, 3]],
      [{ tags: ['a'], source: '' }, []],
    ]) {
      const { keyword, vector } = await search('fig', { filter });
      const found = [ascending(keyword), ascending(vector)];
      assert.deepEqual(found, [expected, expected], JSON.stringify(filter));
    }
  });

  it('fills the limit however many duplicates and pieces rank first', async () => {
    const copies = range(60).map((revision) =>
      doc(revision, 'fig fig fig', { duplicateKey: 'same' }),
    );
    const long = doc(61, 'fig fig', { vectors: range(60).map(() => unit(2, 1, 0)) });
    await apply(0, 62, [...copies, long, doc(62, 'fig', { vectors: [unit(1, 1, 0)] })]);
    for (const list of Object.values(await search('fig', { limit: 3 }))) {
      assert.deepEqual([list[0] <= 60, ...list.slice(1)], [true, 61, 62]);
    }
    await index.remove(scope, range(60).slice(1));
    assert.deepEqual(await search('fig', { limit: 1 }), { keyword: [1], vector: [1] });
  });

  it('replaces a document with all its pieces', async () => {
    await apply(0, 1, [doc(1, 'fig', { vectors: [unit(0, 1, 0), unit(1, 0, 0)] })]);
    await apply(1, 2, [doc(1, 'oak', { vectors: [] })]);
    assert.deepEqual(await search('fig'), { keyword: [], vector: [] });
    assert.deepEqual(await search('oak'), { keyword: [1], vector: [] });
  });

  it('stops counting a removed document at once, and leaves the position alone', async () => {
    await apply(
      0,
      9,
      range(9).map((revision) => doc(revision, 'fig')),
    );
    await index.remove(scope, [1, 1, 77]);
    assert.deepEqual(await index.termStatistics(scope, ['fig']), {
      documents: 8,
      frequencies: new Map([['fig', 8]]),
    });
    assert.equal(await index.position(scope), 9);
  });

  it('lets no late batch bring a document back or move the position', async () => {
    await apply(0, 2, [doc(1, 'fig'), doc(2, 'fig')]);
    await apply(2, 3, [], [1]);
    await apply(0, 2, [doc(1, 'fig'), doc(2, 'fig')]);
    assert.deepEqual([await index.position(scope), await stored(index, scope)], [3, [2]]);
  });

  it('takes overlapping batches at once, from the very first', async () => {
    scope = newScope('contended');
    const upTo = (through) => range(through).map((revision) => doc(revision, 'fig'));
    await Promise.all([3, 8, 5, 8, 1, 6].map((through) => apply(0, through, upTo(through))));
    assert.deepEqual([await index.position(scope), await stored(index, scope)], [8, range(8)]);
    assert.equal((await search('fig')).vector.length, 8);
  });

  it('starts again from 0 when its data is lost', async () => {
    scope = newScope('lost');
    await apply(0, 1, [doc(1, 'fig')]);
    index = await lose(index, scope);
    await apply(1, 2, [doc(2, 'fig')]);
    assert.equal(await index.position(scope), 0);
    await apply(0, 2, [doc(1, 'fig'), doc(2, 'fig')]);
    assert.deepEqual(await search('fig'), { keyword: [2, 1], vector: [2, 1] });
  });

  it('never claims a position without its documents when a drop races a batch', async () => {
    for (const delay of range(8)) {
      scope = newScope();
      const applied = apply(0, 2, [doc(1, 'fig'), doc(2, 'fig')]);
      for (let call = 0; call < delay; call++) await index.position(scope);
      await Promise.all([index.drop(scope), applied]);
      const [position, revisions] = [await index.position(scope), await stored(index, scope)];
      assert.ok(position === 0 || revisions.length === 2);
    }
  });

  it('lists more revisions than fit a page', async () => {
    await apply(
      0,
      1100,
      range(1100).map((revision) => doc(revision, '', { vectors: [] })),
    );
    assert.deepEqual(await stored(index, scope), range(1100));
  });

  it('agrees with a naive model after any series of batches', async () => {
    const some = (...values) => fc.constantFrom(...values);
    const text = fc
      .array(some('fig', 'oak', 'kiln', 'barn'), { maxLength: 6 })
      .map((words) => words.join(' '));
    const axis = fc.integer({ min: -9, max: 9 });
    const vector = fc.tuple(axis, axis, some(-3, 1, 5)).map((values) => unit(...values));
    const labels = { source: some('a', 'b'), tags: fc.subarray(['x', 'y']) };
    const revision = fc.integer({ min: 1, max: 30 });
    const document = fc.record({
      ...labels,
      revision,
      terms: text.map(termsOf),
      vectors: fc.array(vector, { maxLength: 3 }),
      duplicateKey: some(...range(12).map(String)),
      scope: some(undefined, '', 'ana', 'Ana'),
      createdAt: fc.nat(5),
      objectId: some(undefined, 'o', 'p'),
      location: some(undefined, BERLIN, FIJI),
    });
    const filter = fc.oneof(
      fc.constant({}),
      {
        weight: 3,
        arbitrary: fc.record({ scope: some('', 'ana', 'bo'), withoutShared: fc.boolean() }),
      },
      ...Object.entries({
        ...labels,
        after: fc.nat(5),
        before: fc.nat(5),
        objectIds: fc.subarray(['o', 'p']),
        within: some({ ...POTSDAM, radiusKm: 50 }),
      }).map(([name, value]) => fc.record({ [name]: value })),
    );
    const step = fc.record({
      start: some(0, 0, 0, -1, -3, 1),
      length: some(1, 2, 4),
      added: fc.uniqueArray(document, { selector: (each) => each.revision, maxLength: 12 }),
      removed: fc.array(revision, { maxLength: 6 }),
      asked: fc.record({ terms: text.map(termsOf), vector, filter, limit: some(1, 3, 20) }),
    });
    const property = fc.asyncProperty(fc.array(step, { minLength: 4 }), async (steps) => {
      scope = newScope();
      const model = new Map();
      let position = 0;
      for (const { start, length, added, removed, asked } of steps) {
        const after = Math.max(0, position + start);
        await apply(after, after + length, added, removed);
        if (after <= position && after + length > position) {
          position = after + length;
          for (const each of added) model.set(each.revision, each);
          for (const gone of removed) model.delete(gone);
        }
        const documents = [...model.values()];
        const holders = documents.filter(({ terms }) => terms.has('fig')).length;
        assert.equal(await index.position(scope), position);
        assert.deepEqual(await stored(index, scope), ascending(model.keys()));
        assert.deepEqual(await index.termStatistics(scope, ['fig']), {
          documents: model.size,
          frequencies: new Map([['fig', holders]]),
        });
        const visible = documents.filter((each) => isInScope(each, asked.filter));
        assert.deepEqual(await index.termStatistics(scope, ['fig'], asked.filter), {
          documents: visible.length,
          frequencies: new Map([['fig', visible.filter(({ terms }) => terms.has('fig')).length]]),
        });
        assertLikeNaiveSearch(await index.candidates(scope, asked), documents, asked);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: runs });
  });
}
