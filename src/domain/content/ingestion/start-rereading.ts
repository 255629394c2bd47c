// Starts to read a stored file again. One without entries starts over as it is. One with entries
// is read as a new version of itself, which takes over its id (rereads.ts).
import type { FileRow } from '../../../adapters/database/tables.js';
import { StowageError } from '../../../common/errors.js';
import type { ReprocessedFile } from '../../../contract/tools/reprocess.js';
import type { TableOptions } from '../../../contract/tools/table-options.js';
import { type Change, changeContainer } from '../../core/containers/change.js';
import { assertBacklogBelowLimit } from '../../core/containers/containers.js';
import { missingEngine } from '../extraction/reader-version.js';
import type { Recognizers } from '../extraction/recognition/engine.js';
import { SWITCHED_OFF } from '../extraction/recognized.js';
import { updateComposite } from '../files/file-entries.js';
import {
  filesOf,
  findFile,
  getFile,
  isBeingIngested,
  updateFile,
  warningsOf,
} from '../files/file-rows.js';
import { withScratchFile } from '../files/staging.js';
import { addVersions } from './add-versions.js';
import { describeUpload } from './describe-upload.js';
import { startOver } from './ingestion-outcomes.js';
import { saveFileBytes } from './stored-source.js';
import { commitWithBytes, type UploadDependencies } from './upload-file.js';

export interface RereadDependencies extends UploadDependencies {
  recognizers: Recognizers;
  scratchFolder: string;
}

type Outcome = Pick<ReprocessedFile, 'result' | 'workflowId' | 'error'>;

/** Reads the file's row again under the lock. Throws if it, or a version of it, is being ingested. */
async function getIdleFile({ db, container }: Change, seen: FileRow): Promise<FileRow> {
  const file = await getFile(db, container.id, seen.id);
  const successors = await filesOf(db, container.id)
    .selectAll()
    .where('replaces_id', '=', file.id)
    .execute();
  const busy = [file, ...successors].find(isBeingIngested);
  if (busy) throw new StowageError('CONFLICT', `It is being processed, by workflow ${busy.job_id}`);
  if (file.status !== seen.status) throw new StowageError('CONFLICT', 'It has just been processed');
  if (file.replaces_id !== null && !(await findFile(db, container.id, file.replaces_id)))
    throw new StowageError(
      'CONFLICT',
      'The file that it was to replace is gone; retry its workflow',
    );
  return file;
}

/** `fresh` is the row that an upload of the file would get today. */
function startInPlace(
  { store, limits }: RereadDependencies,
  seen: FileRow,
  fresh: FileRow,
  options: TableOptions,
): Promise<Outcome> {
  return changeContainer(store, seen.container_id, async (change) => {
    const file = await getIdleFile(change, seen);
    const { mime_type: mimeType, warnings, reader_version: readerVersion } = fresh;
    await updateFile(change, file, { mime_type: mimeType, reader_version: readerVersion });
    await updateComposite(change, file, options);
    if (fresh.status === 'skipped') {
      if (file.status === 'skipped') await updateFile(change, file, { warnings });
      return { result: 'unreadable', error: warningsOf(fresh)[0] };
    }
    assertBacklogBelowLimit(change.container, limits);
    return { result: 'started', workflowId: await startOver(change, file) };
  });
}

async function startAsVersion(
  dependencies: RereadDependencies,
  seen: FileRow,
  { fresh, localPath }: { fresh: FileRow; localPath: string },
  options: TableOptions,
): Promise<Outcome> {
  if (fresh.status === 'skipped') return { result: 'unreadable', error: warningsOf(fresh)[0] };
  const file: FileRow = {
    ...fresh,
    replaces_id: seen.id,
    is_reread: 1,
    uploaded_at: seen.uploaded_at,
  };
  return commitWithBytes(dependencies, file, localPath, async (change) => {
    await getIdleFile(change, seen);
    const upload = { file: { ...file }, attributes: options };
    const [added] = await addVersions(change, undefined, [upload], dependencies.limits);
    return { result: 'started', workflowId: added!.file.job_id! };
  });
}

/** The options are added to those that the file has. */
export async function startRereading(
  dependencies: RereadDependencies,
  file: FileRow,
  options: TableOptions,
): Promise<Outcome> {
  const { bytes, recognizers, scratchFolder } = dependencies;
  const hasEntries = file.status === 'complete';
  const engine = hasEntries && missingEngine(file.reader_version, recognizers);
  if (engine) throw new StowageError('CONFLICT', `It would lose text: ${SWITCHED_OFF[engine]}`);
  return withScratchFile(scratchFolder, async (localPath) => {
    await saveFileBytes(bytes, file, localPath);
    // Its type is detected again, as more types are known now.
    const upload = { localPath, name: file.name, statedType: file.mime_type };
    const fresh = await describeUpload(file.container_id, file.uploaded_by, upload);
    return hasEntries
      ? startAsVersion(dependencies, file, { fresh, localPath }, options)
      : startInPlace(dependencies, file, fresh, options);
  });
}
