// Takes what was deleted off this machine's disk: out of the database's file and log, and out of
// the embedded index's snapshots. The SQL engine does the same for its derived databases.
import type { Logger } from 'pino';
import type { JobRow } from '../../adapters/database/tables.js';
import { ignoreNotFound } from '../../common/errors.js';
import { throttledTask } from '../../common/throttled-task.js';
import { HOUR, sleep, repeat, SECOND } from '../../common/time.js';
import { getSearchState } from '../../domain/content/search/indexing/search-state.js';
import { listContainers } from '../../domain/core/containers/containers.js';
import type { SearchIndex } from '../../adapters/search-index/search-index.js';
import type { Store } from '../../domain/core/containers/store.js';
import type { CatchUp } from '../../domain/content/search/indexing/index-sync.js';

/** The first full pass waits for the rush after a start. It finishes what a crash interrupted. */
const FIRST_PASS_DELAY = 20 * SECOND;
/** Rows that are no content, such as an account's, are deleted without notice. */
const SCRUB_INTERVAL = HOUR;

interface Dependencies {
  store: Store;
  index: SearchIndex;
  catchUp: CatchUp;
  log: Logger;
}

/** Catches up by itself, so that it depends on no workflow. */
async function eraseFromIndex(
  { store, index, catchUp }: Dependencies,
  containerId: string,
  signal: AbortSignal,
): Promise<void> {
  if (!index.erase) return;
  const tombstones = store.db
    .selectFrom('tombstones')
    .select('revision')
    .where('container_id', '=', containerId);
  if (!(await tombstones.limit(1).executeTakeFirst())) return;
  const state = await getSearchState(store.db, containerId).catch(ignoreNotFound);
  if (!state?.serving) return;
  const { serving, revision } = state;
  if (await catchUp(serving, revision, () => !signal.aborted)) await index.erase(serving);
}

/** `scrubDatabase` resolves to false if it must be tried again. PostgreSQL has none. */
export function startErasure(
  dependencies: Dependencies,
  signal: AbortSignal,
  scrubDatabase = async (): Promise<boolean> => true,
): { request(): void; idle(): Promise<unknown> } {
  const { store, log } = dependencies;
  const onError = (err: unknown): void => log.warn({ err }, 'Cannot erase deleted content yet');
  const database = throttledTask<never>(scrubDatabase, { signal, onError });
  const indexes = throttledTask<string>(
    async (containerIds) => {
      // A container that fails holds up no other.
      let isDone = true;
      for (const id of containerIds) {
        await eraseFromIndex(dependencies, id, signal).catch((error: unknown) => {
          onError(error);
          isDone = false;
        });
      }
      return isDone;
    },
    { signal, onError },
  );

  store.events.on('contentDeleted', (containerId) => {
    database.request();
    indexes.request(containerId);
  });
  store.events.on('jobEnded', ({ type, container_id: containerId }: JobRow) => {
    // A file's own row goes last. A new index may have been told of a deletion halfway.
    if (type === 'delete_file' || type === 'erase_scope') database.request();
    if (type === 'reindex') indexes.request(containerId);
  });

  async function passOverAll(): Promise<void> {
    await sleep(FIRST_PASS_DELAY, signal);
    if (signal.aborted) return;
    void repeat(async () => database.request(), { interval: SCRUB_INTERVAL, signal, onError });
    for (const { id } of await listContainers(store.db)) indexes.request(id);
  }
  passOverAll().catch(onError);

  return {
    request: () => database.request(),
    idle: () => Promise.all([database.idle(), indexes.idle()]),
  };
}
