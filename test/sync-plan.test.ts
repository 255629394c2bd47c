import assert from 'node:assert/strict';
import fc from 'fast-check';
import { planSync, removesMostFiles } from '#dist/common/sync-plan.js';

const path = fc.constantFrom(
  'a.md',
  'A.md',
  'b.md',
  'b.csv',
  'x/a.md',
  'x/c.md',
  'xy/a.md',
  'X/c.md',
);
const version = fc.constantFrom('1', '2', '3');
const byPath = { selector: (file) => file.path };
const comparisons = fc.record({
  stored: fc.uniqueArray(fc.record({ path, version, isOwned: fc.boolean() }), byPath),
  found: fc.uniqueArray(fc.record({ path, version }), byPath),
  unknown: fc.subarray(['x', 'b.md', ''], { maxLength: 1 }),
  findsRenames: fc.boolean(),
  followsCase: fc.boolean(),
});

const own = (...paths) => paths.map((each) => ({ path: each, version: each, isOwned: true }));

describe('the plan of a sync', () => {
  it("leads to what was found, and keeps what is unknown or another's", () => {
    const property = fc.property(comparisons, (comparison) => {
      const { stored, found, unknown } = comparison;
      const plan = planSync(comparison);
      const state = new Map(stored.map((file) => [file.path, file.version]));
      for (const { from, to } of plan.rename) {
        assert.equal(from.split('.').at(-1), to.path.split('.').at(-1));
        state.set(to.path, state.get(from)).delete(from);
      }
      for (const file of [...plan.add, ...plan.replace]) state.set(file.path, file.version);
      for (const each of plan.remove) state.delete(each);

      const isUnknown = (file) =>
        unknown.some((place) => place === '' || `${file.path}/`.startsWith(`${place}/`));
      const kept = stored.filter((file) => !file.isOwned || isUnknown(file));
      assert.deepEqual(
        state,
        new Map([...kept, ...found].map((file) => [file.path, file.version])),
      );
    });
    fc.assert(property, { seed: 16, numRuns: 2000 });
  });

  it('pairs equal files by name when their folder moves', () => {
    const stored = ['x/a.md', 'x/b.md'].map((each) => ({
      path: each,
      version: '1',
      isOwned: true,
    }));
    const found = ['y/b.md', 'y/a.md'].map((each) => ({ path: each, version: '1' }));
    const { rename } = planSync({ stored, found, findsRenames: true });
    assert.deepEqual(
      rename.map(({ from, to }) => `${from} ${to.path}`),
      ['x/b.md y/b.md', 'x/a.md y/a.md'],
    );
  });

  it('needs consent to remove more than half of its own files', () => {
    const stored = [...own('a', 'b', 'c', 'd'), { path: 'e', version: '1', isOwned: false }];
    assert.equal(removesMostFiles(planSync({ stored, found: own('a', 'b') })), false);
    assert.equal(removesMostFiles(planSync({ stored, found: own('a', 'f', 'g') })), true);
  });
});
