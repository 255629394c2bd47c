import { stat } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { getUser } from '../accounts/users.js';
import type { ArchiveRow } from '../../../adapters/database/lifecycle-tables.js';
import type { Queryable } from '../../../adapters/database/database.js';
import type { JobRow, JobState } from '../../../adapters/database/tables.js';
import { StowageError } from '../../../common/errors.js';
import { newOrderedId, sha256 } from '../../../common/ids.js';
import { HOUR, isoTime } from '../../../common/time.js';
import type { Change } from '../../core/containers/change.js';
import { getContainer } from '../../core/containers/containers.js';
import { entriesOf } from '../../core/entries/entry-lookup.js';
import { withScratchFile } from '../../content/files/staging.js';
import { addToJob } from '../../core/jobs/job-queue.js';
import { changeForJob } from '../../core/jobs/job-runs.js';
import { objectsOf } from '../../content/objects/objects.js';
import { describeSource, listSources } from '../../content/sources/source-rows.js';
import { recordEvent, type Actor } from '../../core/feed/feed.js';
import type { ProgressOptions } from '../../core/jobs/work-options.js';
import type { ByteStore } from '../../../adapters/bytes/byte-store.js';
import type { Store } from '../../core/containers/store.js';
import type { Mailer } from '../../../adapters/mail/mailer.js';
import { archivesOf, expiryOf, updateArchive } from './archives.js';
import { readSnapshotFile } from './snapshot-bytes.js';
import { assertComplete } from '../../core/jobs/completeness.js';

const REUSED_FOR = HOUR;

export type Export = ArchiveRow & { status: 'queued' | 'running' | 'completed' | 'failed' };

interface ExportRequest {
  /** Who gets an email when it is ready. */
  userId: string;
  actor: Actor;
  publicUrl: string;
  installId?: string;
}

function statusOf(archive: ArchiveRow, state: JobState | null): Export['status'] {
  if (archive.completed_at !== null) return 'completed';
  if (state === 'failed' || state === 'cancelled') return 'failed';
  return state === 'running' ? 'running' : 'queued';
}

/** Lists the container's exports, newest first. */
export async function listExports(db: Queryable, containerId: string): Promise<Export[]> {
  const rows = await db
    .selectFrom('archives')
    .leftJoin('jobs', 'jobs.id', 'archives.job_id')
    .selectAll('archives')
    .select('jobs.state')
    .where('archives.container_id', '=', containerId)
    .where('purpose', '=', 'export')
    .orderBy('archives.id', 'desc')
    .execute();
  return rows.map(({ state, ...archive }) => ({ ...archive, status: statusOf(archive, state) }));
}

export async function getExport(db: Queryable, containerId: string, id: string): Promise<Export> {
  const found = (await listExports(db, containerId)).find((archive) => archive.id === id);
  if (!found) throw new StowageError('NOT_FOUND', `Export ${id} not found`);
  return found;
}

export function downloadUrlOf(
  publicUrl: string,
  archive: Pick<ArchiveRow, 'container_id' | 'id'>,
): string {
  return `${publicUrl}/api/v1/containers/${archive.container_id}/exports/${archive.id}/download`;
}

/** A hash that changes when the archive's content would, and not with jobs or analysis. */
async function fingerprintOf(db: Queryable, containerId: string): Promise<string> {
  const { name, description, visibility, language, composite_count, switched_revision } =
    await getContainer(db, containerId);
  const [newest, removed, objects, sources] = await Promise.all([
    entriesOf(db, containerId)
      .select('revision')
      .where('kind', 'in', ['note', 'chunk', 'composite'])
      .orderBy('revision', 'desc')
      .limit(1)
      .execute(),
    db
      .selectFrom('tombstones')
      .select('revision')
      .where('container_id', '=', containerId)
      .orderBy('revision', 'desc')
      .limit(1)
      .execute(),
    objectsOf(db, containerId).orderBy('id').execute(),
    listSources(db, containerId),
  ]);
  return sha256(
    JSON.stringify([
      name,
      description,
      visibility,
      language,
      composite_count,
      switched_revision,
      newest,
      removed,
      objects,
      ...sources.map(describeSource),
    ]),
  );
}

export async function queueExport(change: Change, request: ExportRequest): Promise<Export> {
  await assertComplete(change.db, change.container);
  const key = { container_id: change.container.id, id: newOrderedId('exp') };
  const archive: ArchiveRow = {
    ...key,
    purpose: 'export',
    job_id: await addToJob(change, { type: 'export', subjectId: key.id }),
    fingerprint: await fingerprintOf(change.db, key.container_id),
    size: null,
    user_id: request.userId,
    link: `${request.publicUrl}/containers/${key.container_id}/settings`,
    install_id: request.installId ?? null,
    created_at: Date.now(),
    snapshot_at: null,
    completed_at: null,
  };
  await change.insertMany('archives', [archive]);
  await recordEvent(change, key.container_id, {
    type: 'container.exported',
    actor: request.actor,
    resultIds: [key.id],
  });
  return { ...archive, status: 'queued' };
}

/** Starts an export for a person, or reuses a recent one if the container has not changed since. */
export async function requestExport(
  change: Change,
  request: ExportRequest,
): Promise<Export & { reused: boolean }> {
  const { db, container } = change;
  const [latest] = await listExports(db, container.id);
  const isRecent =
    latest &&
    latest.status !== 'failed' &&
    (latest.completed_at ?? Infinity) > Date.now() - REUSED_FOR;
  if (isRecent && latest.fingerprint === (await fingerprintOf(db, container.id)))
    return { ...latest, reused: true };
  return { ...(await queueExport(change, request)), reused: false };
}

/** Finds the job's archive. If the export has been deleted, the job has nothing left to do. */
function archiveOfJob(db: Queryable, job: JobRow): Promise<ArchiveRow | undefined> {
  return archivesOf(db, job.container_id).where('id', '=', job.subject_id).executeTakeFirst();
}

/** Writes the job's archive to file storage, and resolves to its size in bytes. */
export async function buildArchive(
  { store, bytes, scratchFolder }: { store: Store; bytes: ByteStore; scratchFolder: string },
  job: JobRow,
  options: ProgressOptions,
): Promise<number> {
  const archive = await archiveOfJob(store.db, job);
  if (!archive || archive.completed_at !== null) return archive?.size ?? 0;
  store.assertDiskSpace();
  const { writeArchive } = await import('./archive/write-archive.js');
  const containerId = job.container_id;
  const built = await withScratchFile(scratchFolder, async (path) => {
    const snapshotAt = Date.now();
    const fingerprint = await store.snapshot(async (db) => {
      const readFile = (fileId: string): Promise<Readable> =>
        readSnapshotFile({ store, bytes }, { containerId, fileId });
      await writeArchive({ db, readFile }, containerId, { path, snapshotAt, ...options });
      return fingerprintOf(db, containerId);
    });
    await bytes.put({ containerId, fileId: archive.id }, path);
    return { fingerprint, snapshot_at: snapshotAt, size: (await stat(path)).size };
  });
  await changeForJob(store, job, ({ db }) =>
    updateArchive(db, archive, { ...built, completed_at: Date.now() }),
  );
  return built.size;
}

/** Tells the person who asked for the archive that it is ready. Resolves to the number of emails. */
export async function announceArchive(db: Queryable, mailer: Mailer, job: JobRow): Promise<number> {
  const archive = await archiveOfJob(db, job);
  if (!archive) return 0;
  const { name } = await getContainer(db, job.container_id);
  const { email } = await getUser(db, archive.user_id);
  const until = isoTime(expiryOf(archive)!).slice(0, 10);
  const text = `The export of "${name}" is ready. Sign in to download it, until ${until}:\n\n${archive.link}\n`;
  if (email) await mailer.send({ to: email, subject: 'Your Stowage export is ready', text });
  return email ? 1 : 0;
}
