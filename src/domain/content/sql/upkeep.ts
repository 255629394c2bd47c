// Erases deleted records from derived databases, which may otherwise never be updated again, and
// drops the databases of scopes that are gone or idle.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Logger } from 'pino';
import type { ObjectRow } from '../../../adapters/database/object-tables.js';
import { groupBy } from '../../../common/collections.js';
import { throttledTask } from '../../../common/throttled-task.js';
import { MINUTE, repeat } from '../../../common/time.js';
import { SHARED } from '../../core/containers/scopes.js';
import type { Store } from '../../core/containers/store.js';
import { objectsOf } from '../objects/objects.js';
import {
  derivedPath,
  dropDerivedDatabases,
  listDerived,
  listScopeDatabases,
} from './derived-files.js';
import { objectsIn, versionOf, type View } from './views.js';

const INTERVAL = MINUTE;

/** Each of these waits for the others on the same database. */
export interface DerivedDatabases {
  update(view: View): Promise<void>;
  /** Resolves to false if a long query is in the way. */
  scrub(view: View): Promise<boolean>;
  drop(path: string): Promise<void>;
}

/** What a database was known to reflect when it was last scrubbed. */
interface Scrub {
  lastDeletion: number;
  version: string;
}

export function startUpkeep(
  { store, folder, log }: { store: Store; folder: string; log: Logger },
  databases: DerivedDatabases,
): { stop(): Promise<unknown> } {
  const { db } = store;
  const stopping = new AbortController();
  /** By container, then by path. */
  const scrubs = new Map<string, Map<string, Scrub>>();

  function onError(err: unknown): void {
    if (!stopping.signal.aborted)
      log.warn({ err }, 'Cannot erase deleted records from a derived database');
  }

  /** Drops the databases that are not needed, and lists the others with their versions. */
  async function keptViews(containerId: string): Promise<{ view: View; version: string }[]> {
    // Listed first, so that the objects of each listed database are found.
    const files = await listScopeDatabases(folder, containerId);
    const objects = await objectsOf(db, containerId).execute();
    const byScope = groupBy(objects, ({ scope }) => scope);
    const objectsBy = (scope: string): ObjectRow[] => byScope.get(scope) ?? [];
    const scopes = new Map(
      [SHARED, ...byScope.keys()].map((scope) => [
        derivedPath(folder, { containerId, scope }),
        scope,
      ]),
    );
    const kept = [{ view: { containerId } as View, version: versionOf(objects) }];
    for (const { path, isIdle } of files) {
      const scope = scopes.get(path);
      // The shared database is no larger than the container, however many scopes there are.
      if (scope === undefined || (isIdle && scope !== SHARED)) await databases.drop(path);
      else {
        const view = { containerId, scope };
        const visible = [...new Set([SHARED, scope])].flatMap(objectsBy);
        kept.push({ view, version: versionOf(objectsIn(view, visible)) });
      }
    }
    return kept.filter(({ view }) => existsSync(derivedPath(folder, view)));
  }

  async function erase(view: View): Promise<boolean> {
    try {
      await databases.update(view);
      return await databases.scrub(view);
    } catch (error) {
      // If it cannot be updated, as on a full disk, it is dropped so that no deleted record remains.
      if (!stopping.signal.aborted) await databases.drop(derivedPath(folder, view));
      onError(error);
      return false;
    }
  }

  async function maintain(containerId: string): Promise<void> {
    const earlier = scrubs.get(containerId);
    scrubs.delete(containerId);
    if (![derivedPath(folder, { containerId }), join(folder, containerId)].some(existsSync)) return;
    const containers = db.selectFrom('containers').select('id').where('id', '=', containerId);
    if (!(await containers.executeTakeFirst())) return dropDerivedDatabases(folder, containerId);
    const { lastDeletion } = await db
      .selectFrom('tombstones')
      .select(({ fn }) => fn.max<number | null>('revision').as('lastDeletion'))
      .where('container_id', '=', containerId)
      .executeTakeFirstOrThrow();
    const views = await keptViews(containerId);
    if (lastDeletion === null) return;

    const done = new Map<string, Scrub>();
    scrubs.set(containerId, done);
    for (const { view, version } of views) {
      const path = derivedPath(folder, view);
      const last = earlier?.get(path);
      if (last?.lastDeletion === lastDeletion) done.set(path, last);
      else if (last?.version === version || (await erase(view)))
        done.set(path, { lastDeletion, version });
    }
  }

  const task = throttledTask<string>(
    async (containerIds) => {
      for (const containerId of containerIds) await maintain(containerId).catch(onError);
      return true;
    },
    { signal: stopping.signal, onError },
  );
  store.events.on('contentDeleted', task.request);
  // The event covers only this process, so deletions by others are found by polling.
  const polling = repeat(
    async () => {
      for (const containerId of await listDerived(folder)) task.request(containerId);
    },
    { interval: INTERVAL, signal: stopping.signal, onError },
  );

  return {
    stop() {
      stopping.abort();
      store.events.off('contentDeleted', task.request);
      return Promise.all([polling, task.idle()]);
    },
  };
}
