// A longer run: SYNC_ROUNDS=100 SYNC_SEED=7 npx mocha test/crash/sync-kills.test.ts
import assert from 'node:assert/strict';
import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { Stowage } from '../support/stowage.js';
import { remotely, startSync, storedTexts, sync, Tree } from '../support/trees.js';
import { until } from '../support/until.js';

const ROUNDS = Number(process.env.SYNC_ROUNDS ?? 3);
const SEED = Number(process.env.SYNC_SEED ?? 16);
/** Who is killed, by round. */
const VICTIMS = ['command', 'server', 'nobody', 'command', 'nobody'];
const [FEWEST_FILES, MOST_FILES] = [4, 8];
const FOLDERS = ['', 'north/', 'north/east/', 'süd/'];
const FILLER = 'The clerk copied each line of the ledger by lamplight, and ruled it off. '.repeat(
  3,
);

const KINDS = ['edit', 'edit', 'rename', 'recase', 'overwrite', 'delete', 'add'];
const change = fc.record({ kind: fc.constantFrom(...KINDS), which: fc.nat(99), where: fc.nat(99) });
const round = fc.record({
  changes: fc.array(change, { minLength: 4, maxLength: 8 }),
  killDelay: fc.integer({ min: 0, max: 300 }),
});

/** Three chunks, of which an edit keeps the second. */
function textOf({ id, version }) {
  const marks = [`v${version}`, 'constant', `v${version}`];
  return marks
    .map((mark, part) => `# Part ${part}\n\n${FILLER}[${id} ${part} ${mark}]\n`)
    .join('\n');
}

/** The tree, and what each of its files has been through since the last whole sync. */
class Model {
  readonly tree = new Tree();
  files = [];
  names = 0;

  newPath(where) {
    return `${FOLDERS[where % FOLDERS.length]}note${this.names++}.md`;
  }

  add(where) {
    const file = { id: this.names, version: 0, path: this.newPath(where), isNew: true };
    this.files.push(file);
    this.tree.write(file.path, textOf(file));
  }

  move(file, path) {
    this.tree.move(file.path, path);
    file.path = path;
  }

  apply({ kind, which, where }) {
    const [file, other] = [which, where].map((at) => this.files[at % this.files.length]);
    const mayShrink = this.files.length > FEWEST_FILES;
    if (kind === 'add' && this.files.length < MOST_FILES) this.add(where);
    else if (kind === 'delete' && mayShrink) {
      this.tree.remove(file.path);
      this.files = this.files.filter((each) => each !== file);
    } else if (kind === 'overwrite' && mayShrink && other !== file) {
      this.move(Object.assign(file, { isMoved: true }), other.path);
      this.files = this.files.filter((each) => each !== other);
    } else if (kind === 'rename')
      this.move(Object.assign(file, { isMoved: true }), this.newPath(where));
    else if (kind === 'recase') {
      const { dir, name } = posix.parse(file.path);
      const flip = (text) =>
        text === text.toLowerCase() ? text.toUpperCase() : text.toLowerCase();
      this.move(
        file,
        where % 2 ? posix.join(flip(dir), `${name}.md`) : posix.join(dir, `${flip(name)}.md`),
      );
    } else {
      Object.assign(file, { version: file.version + 1, isEdited: true });
      this.tree.write(file.path, textOf(file));
    }
  }

  /** A file that was both moved and edited is, to a sync, one file gone and another new. */
  continuousIds() {
    return this.files
      .filter((file) => !file.isNew && !(file.isMoved && file.isEdited))
      .map(({ id }) => id);
  }

  markSynced() {
    for (const file of this.files)
      Object.assign(file, { isNew: false, isMoved: false, isEdited: false });
  }
}

/** One search, as a line for each path that it shows. It fails unless each is one whole version. */
async function searchAll(container) {
  const matches = await container.search('ledger', { limit: 50 });
  const paths = [...new Set(matches.map(({ provenance }) => provenance.path))];
  return paths.map((path) => {
    const marks = matches
      .filter(({ provenance }) => provenance.path === path)
      .flatMap(({ content }) => content.match(/\[.*?\]/g))
      .toSorted();
    const [, id, version] = /(\d+) \d v(\d+)/.exec(marks.join()) ?? [];
    assert.deepEqual(
      marks,
      textOf({ id, version }).match(/\[.*?\]/g),
      `${path} shows ${marks.join()}`,
    );
    return `${id} v${version} ${path}`;
  });
}

describe('a sync that is killed', () => {
  let stowage;
  before(async () => (stowage = await Stowage.start()));
  after(() => stowage.dispose());

  it('leaves one version of each file to every search, and the next makes all equal', async function () {
    this.timeout(180_000 + ROUNDS * 60_000);
    const container = await stowage.container();
    const model = new Model();
    for (let count = 0; count < 6; count++) model.add(count);
    const state = { isDown: false, isOver: false, searches: 0 };

    async function keepSearching() {
      while (!state.isOver) {
        const [expected, wasDown] = [model.continuousIds(), state.isDown];
        const shown = await searchAll(container).catch(async (error) => {
          const isCutOff = (wasDown || state.isDown) && !error.message.includes(' shows ');
          if (!isCutOff) throw error;
          await sleep(100);
        });
        if (!shown) continue;
        state.searches++;
        for (const id of expected.filter((each) => model.continuousIds().includes(each))) {
          const versions = shown.filter((line) => line.startsWith(`${id} `));
          assert.equal(versions.length, 1, `file ${id} among ${shown.join(', ')}`);
        }
      }
    }

    async function syncWhole() {
      const { code, errors, failed } = await sync(container, model.tree.root, '--yes');
      assert.deepEqual([code, errors, failed], [0, '', []]);
      const lines = model.files.map(({ id, version, path }) => `${id} v${version} docs/${path}`);
      assert.deepEqual((await searchAll(container)).toSorted(), lines.toSorted());
      const texts = model.files.map((file) => [`docs/${file.path}`, textOf(file)]);
      assert.deepEqual(await storedTexts(container), Object.fromEntries(texts));
      model.markSynced();
    }

    /** The kill comes a seeded moment after the sync's first change. */
    async function syncAndKill(victim, killDelay) {
      const listed = async () => JSON.stringify(await container.get('/files'));
      const before = await listed();
      const running = startSync(stowage, model.tree.root, ['--yes', ...remotely(container)]);
      await until(
        'it changes something',
        async () => running.child.exitCode !== null || (await listed()) !== before,
      );
      await sleep(killDelay);
      if (victim === 'command') running.child.kill('SIGKILL');
      else {
        state.isDown = true;
        await stowage.stop('SIGKILL');
        await stowage.start();
        state.isDown = false;
      }
      await running.ended;
    }

    async function play() {
      await syncWhole();
      for (const [at, { changes, killDelay }] of fc
        .sample(round, { seed: SEED, numRuns: ROUNDS, unbiased: true })
        .entries()) {
        if (state.isOver) return;
        for (const each of changes) model.apply(each);
        const victim = VICTIMS[at % VICTIMS.length];
        await (victim === 'nobody' ? syncWhole() : syncAndKill(victim, killDelay));
      }
      if (VICTIMS[(ROUNDS - 1) % VICTIMS.length] !== 'nobody') await syncWhole();
    }

    const finish = () => (state.isOver = true);
    await Promise.all([play().finally(finish), keepSearching().finally(finish)]).finally(() =>
      model.tree.dispose(),
    );
    assert.ok(state.searches > ROUNDS, `only ${state.searches} searches ran`);
  });

  it('goes on watching when its server comes back, on another port', async () => {
    const container = await stowage.container();
    const tree = new Tree({ 'a.md': 'Apples' });
    const watch = startSync(stowage, tree.root, ['--watch', '-c', container.id]);
    try {
      await until('the first sync ends', () => watch.reports.length > 0);
      await stowage.stop('SIGKILL');
      tree.write('a.md', 'Apricots');
      await until('it misses the server', () => watch.errors.includes('Cannot reach'));
      await stowage.start();
      await until('the edit is reported', () => watch.reports.at(-1).changed.length > 0);
      assert.equal((await container.search('fruit'))[0].content, 'Apricots');
    } finally {
      watch.child.kill();
      tree.dispose();
    }
  });
});
