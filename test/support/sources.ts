import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { grantFolder } from '#dist/domain/content/sources/folder-grants.js';
import { changeContainer } from '#dist/domain/core/containers/change.js';
import { SYSTEM } from '#dist/domain/core/feed/feed.js';
import { temporalOf } from './temporal.js';
import { until } from './until.js';

/** Writes files by their paths. Null deletes one. */
export function writeTree(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (content === null) rmSync(join(root, path), { recursive: true });
    else writeFileSync(join(root, path), content);
  }
}

/** A folder with these files, which is removed when the tests end. */
export function newTree(files) {
  const root = mkdtempSync(join(tmpdir(), 'stowage-source-'));
  process.setMaxListeners(0).on('exit', () => rmSync(root, { recursive: true, force: true }));
  writeTree(root, files);
  return root;
}

/** What `stowage source grant` does, without the cost of a process. */
export function grant({ server, id }, path) {
  return server.withStore((store) =>
    changeContainer(store, id, (change) => grantFolder(change, path, SYSTEM)),
  );
}

/** One source, as its admin reaches it. */
export class TestSource {
  constructor(
    readonly container,
    readonly id,
  ) {}

  static async add(container, request) {
    return new TestSource(container, (await container.data('POST', '/sources', request)).id);
  }

  /** Adds a source of a new folder under `docs/`, and waits for its first run. */
  static async ofFolder(container, files, options = {}) {
    const root = newTree(files);
    await grant(container, root);
    const request = { kind: 'folder', settings: { path: root }, prefix: 'docs', ...options };
    const source = await TestSource.add(container, request);
    return { source, root, first: await source.lastRun() };
  }

  request(method, path = '', body?) {
    return this.container.request(method, `/sources/${this.id}${path}`, body);
  }

  data(method, path = '', body?) {
    return this.container.data(method, `/sources/${this.id}${path}`, body);
  }

  get() {
    return this.data('GET');
  }

  ended({ workflowId }) {
    return until(`${workflowId} ends`, async () => {
      const run = await this.data('GET', `/runs/${workflowId}?wait=10`);
      return run.finishedAt && run;
    });
  }

  async lastRun() {
    return this.ended((await this.get()).lastRun);
  }

  /** Its Temporal Schedule, which need not exist. */
  async schedule() {
    const { server, id } = this.container;
    const installation = await server.withStore(async (_, opened) => opened.id);
    return temporalOf(server).schedule.getHandle(`${installation}-source-${id}-${this.id}`);
  }

  /** Has the schedule fire now, and resolves to the id of the workflow that it starts. */
  async trigger() {
    const schedule = await this.schedule();
    await until('it has a schedule', () => schedule.describe());
    await schedule.trigger();
    const started = await until(
      'it fires',
      async () => (await schedule.describe()).info.recentActions[0],
    );
    return started.action.workflow.workflowId;
  }

  async run() {
    return this.ended(await this.data('POST', '/run'));
  }
}

/** A run's status, and those of its counts that are not zero. */
export function resultOf(run) {
  const counts = Object.entries(run).filter(([, value]) => typeof value === 'number' && value > 0);
  return { status: run.status, ...Object.fromEntries(counts) };
}

export async function pathsIn(container) {
  return (await container.get('/files')).map(({ path }) => path).sort();
}
