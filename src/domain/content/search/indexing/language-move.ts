// Moves a container between the English and the multilingual models. A move is a reindex job that
// chooses its model itself, so that whoever asks for one needs no models.
import type { Queryable } from '../../../../adapters/database/database.js';
import type { ContainerRow, JobRow } from '../../../../adapters/database/tables.js';
import { changeContainer, type Change } from '../../../core/containers/change.js';
import type { Store } from '../../../core/containers/store.js';
import { setLanguage } from '../../../core/containers/updates.js';
import type { Preview } from '../../../core/entries/previews.js';
import { unfinishedJobs } from '../../../core/jobs/job-lookup.js';
import { addToJob, closeJob } from '../../../core/jobs/job-queue.js';
import { hasForeignShare, mayChangeVerdict } from './language-sample.js';
import { getSearchState, languageInEffect } from './search-state.js';

/** The cursor of a reindex job that is a move. */
const MOVE = 'language';

export const isMove = (job: JobRow): boolean => job.cursor === MOVE;

export async function findMove(db: Queryable, containerId: string): Promise<JobRow | undefined> {
  return (await unfinishedJobs(db, containerId, ['reindex'])).find(isMove);
}

export async function cancelReindexes(change: Change, cause: string): Promise<void> {
  for (const job of await unfinishedJobs(change.db, change.container.id, ['reindex'])) {
    await closeJob(change, job, 'cancelled', { code: 'CANCELLED', cause });
  }
}

async function startMove(change: Change): Promise<void> {
  await cancelReindexes(change, "The container's language changed");
  await addToJob(change, { type: 'reindex', cursor: MOVE });
}

/** Changes the setting. Back under `auto`, the container is judged afresh. */
export async function chooseLanguage(
  change: Change,
  language: ContainerRow['language'],
): Promise<void> {
  const { db, container } = change;
  if (language === container.language) return;
  const before = await getSearchState(db, container.id);
  // Entries that are not embedded yet are read when they are.
  setLanguage(change, { language, detected_language: before.serving ? 'unknown' : 'english' });
  if (before.serving && languageInEffect(container) !== before.language) await startMove(change);
}

/** Call in the change that saves the entries' embeddings, so that a crash loses no verdict. */
export function noteNewText(change: Change, entries: Preview[]): void {
  const { container } = change;
  const isOpen = container.language === 'auto' && container.detected_language === 'english';
  if (isOpen && mayChangeVerdict(container, entries)) {
    setLanguage(change, { detected_language: 'unknown' });
  }
}

/** Judges a container whose language is unknown. Once multilingual, it stays so. */
export async function judgeLanguage(
  store: Store,
  container: ContainerRow,
  { isMoving = false } = {},
): Promise<void> {
  if (languageInEffect(container) !== 'unknown') return;
  const isForeign = await hasForeignShare(store.db, container);
  await changeContainer(store, container.id, async (change) => {
    const { language, detected_language: detected } = change.container;
    if (language !== 'auto' || detected === 'multilingual') return;
    setLanguage(change, { detected_language: isForeign ? 'multilingual' : 'english' });
    const { serving } = await getSearchState(change.db, container.id);
    if (isForeign && serving && !isMoving) await startMove(change);
  });
}

/** Starts a move unless a reindex is under way or was stopped. */
export async function ensureMove(store: Store, containerId: string): Promise<void> {
  await changeContainer(store, containerId, async (change) => {
    const { next } = await getSearchState(change.db, containerId);
    if (!next && !(await findMove(change.db, containerId))) await startMove(change);
  });
}
