import { mkdirSync } from 'node:fs';
import { utimes } from 'node:fs/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Logger } from 'pino';
import { StowageError } from '../../../common/errors.js';
import type { Store } from '../../core/containers/store.js';
import { visibleObjects } from '../objects/objects.js';
import { catchUp } from './catch-up.js';
import { derivedPath, dropDatabase } from './derived-files.js';
import {
  DamagedDatabaseError,
  type DerivedFile,
  type ResultSet,
  type Statement,
} from './messages.js';
import { createQueryProcesses, STATEMENT_TIMEOUT, type QueryProcess } from './query-process.js';
import { startUpkeep, type DerivedDatabases } from './upkeep.js';
import { objectsIn, versionOf, viewsToOpen, type View } from './views.js';

/** Fewer than there are processes, so that one container cannot hold them all. */
const RUNNING_PER_CONTAINER = 3;
const MAX_WAITING = 200;

export interface SqlEngine {
  /** Sees every change that was acknowledged before the call, as far as the scope sees it. */
  query(caller: View, statement: Statement): Promise<ResultSet>;
  close(): Promise<void>;
}

/** A concurrency limit for each key, with a bounded queue. */
function limitPerKey(
  concurrency: number,
): <Result>(key: string, work: () => Promise<Result>) => Promise<Result> {
  const queues = new Map<string, { limit: LimitFunction; users: number }>();
  return async (key, work) => {
    const queue = queues.get(key) ?? { limit: pLimit(concurrency), users: 0 };
    if (queue.users >= MAX_WAITING) {
      const message = 'Too many queries are waiting in this container; try again shortly';
      throw new StowageError('RATE_LIMITED', message, { retryAfterSeconds: 2 });
    }
    queues.set(key, queue);
    queue.users++;
    try {
      return await queue.limit(work);
    } finally {
      if (--queue.users === 0) queues.delete(key);
    }
  };
}

/** Marks a database as in use. One that does not exist yet is about to be built. */
async function touch(path: string): Promise<void> {
  await utimes(path, new Date(), new Date()).catch(() => undefined);
}

/** SQL over objects, from derived databases. Processes may share the folder. */
export function openSqlEngine(store: Store, folder: string, log: Logger): SqlEngine {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const processes = createQueryProcesses(folder);
  const [admit, exclusively] = [limitPerKey(RUNNING_PER_CONTAINER), limitPerKey(1)];
  const pathOf = (view: View): string => derivedPath(folder, view);

  const write = <Result>(
    view: View,
    work: (process: QueryProcess) => Promise<Result>,
  ): Promise<Result> => exclusively(pathOf(view), () => processes.use(view.containerId, work));
  const databases: DerivedDatabases = {
    update: (view) => write(view, (process) => catchUp(store, process, view, pathOf(view))),
    scrub: (view) => write(view, (process) => process.call('scrub', pathOf(view))),
    drop: (path) => exclusively(path, () => dropDatabase(path)),
  };
  const upkeep = startUpkeep({ store, folder, log }, databases);

  /** Runs the statement, after updating those of its databases that are out of date. */
  async function answer(
    files: (DerivedFile & { view: View })[],
    statement: Statement,
  ): Promise<ResultSet> {
    for (;;) {
      const result = await processes.use(files[0]!.view.containerId, (child) =>
        child.call('run', [files, statement], { timeoutMs: STATEMENT_TIMEOUT }),
      );
      if (!('stale' in result)) return result;
      for (const file of files.filter(({ path }) => result.stale.includes(path))) {
        await databases.update(file.view);
        file.version = null;
      }
    }
  }

  async function query(caller: View, statement: Statement): Promise<ResultSet> {
    const visible = await visibleObjects(store.db, caller).execute();
    const files = viewsToOpen(caller, visible).map((view) => ({
      view,
      path: pathOf(view),
      version: versionOf(objectsIn(view, visible)),
    }));
    if (files.length > 1) await touch(files[0]!.path);
    return answer(files, statement).catch(async (error: unknown) => {
      if (!(error instanceof DamagedDatabaseError)) throw error;
      const { containerId } = caller;
      log.warn({ err: error, containerId }, 'Rebuilding a damaged derived database');
      for (const { path } of files) await databases.drop(path);
      return answer(files, statement);
    });
  }

  return {
    query: (caller, statement) => admit(caller.containerId, () => query(caller, statement)),
    async close() {
      const stopped = upkeep.stop();
      processes.close();
      await stopped;
    },
  };
}
