// Deletes and renames files by path, for the sync or source that stored them.
import { extname } from 'node:path/posix';
import type { FileRow } from '../../../adapters/database/tables.js';
import { StowageError } from '../../../common/errors.js';
import type { Change } from '../../core/containers/change.js';
import { markChunksRelabeled, markFilesSwitched } from '../../core/containers/updates.js';
import { fileSource } from '../../core/entries/entry-lookup.js';
import { updateEntry } from '../../core/entries/entry-rows.js';
import { hideChunks } from '../../core/entries/hidden-entries.js';
import { MAX_MOVED_CHUNKS, relabelChunks } from '../../core/entries/kept-chunks.js';
import { addToJob } from '../../core/jobs/job-queue.js';
import { compositesOf } from '../files/file-entries.js';
import { cleanFileName } from '../files/file-name.js';
import { versionsAt } from '../files/file-paths.js';
import { updateFile } from '../files/file-rows.js';
import { moveFileProfiles } from '../objects/file-objects.js';
import { reindexChunks } from '../search/indexing/embedding-rows.js';
import { updateOrigin } from './add-versions.js';
import { beginFileDeletion } from './delete-file.js';
import { originColumns, type Origin } from './describe-upload.js';

export type Move =
  | ({ type: 'rename'; from: string; path: string } & Origin)
  /** The bytes are the same, but their version or citation is new. */
  | ({ type: 'touch'; path: string } & Origin)
  | { type: 'delete'; path: string };

export type MoveOutcome =
  | { result: 'renamed' | 'touched' | 'deleted'; file: FileRow }
  /** There was nothing to delete. A sync or source also gets this for another's file. */
  | { result: 'absent' }
  | { result: 'refused'; error: StowageError };

function refused(code: 'NOT_FOUND' | 'BAD_REQUEST' | 'CONFLICT', message: string): MoveOutcome {
  return { result: 'refused', error: new StowageError(code, message) };
}

function keptByAnother(path: string): MoveOutcome {
  return refused('CONFLICT', `${path} belongs to a synced folder or a source; change it there`);
}

type Rename = Extract<Move, { type: 'rename' }>;

/** The renames whose target stays taken: by a file that no rename moves, or that one cannot. */
function blockedRenames(renames: Rename[], isTaken: (path: string) => boolean): Set<Rename> {
  const leaving = new Set(renames.map(({ from }) => from));
  const byTarget = new Map(renames.map((move) => [move.path, move]));
  const blocked = new Set(renames.filter(({ path }) => isTaken(path) && !leaving.has(path)));
  for (const { from } of blocked) if (byTarget.has(from)) blocked.add(byTarget.get(from)!);
  return blocked;
}

/** Gives a file's entries its new name, and the source that follows from it. Nothing is embedded. */
async function renameEntries(change: Change, file: FileRow, name: string): Promise<void> {
  const { id, source, properties } = (await compositesOf(change.db, [file])).get(file.entry_id)!;
  await updateEntry(change, id, {
    content: name,
    properties: JSON.stringify({ ...(JSON.parse(properties) as object), fileName: name }),
  });
  if (file.stored_parts > MAX_MOVED_CHUNKS) return;
  const newSource = source === fileSource(file.name) ? fileSource(name) : source;
  await reindexChunks(change, id, file.stored_parts);
  await relabelChunks(change, { id, source: newSource }, { from: file.name, to: name });
  if (newSource !== source) await moveFileProfiles(change, id, newSource);
  markChunksRelabeled(change);
}

/** Resolves to whether the index must be updated. */
async function rename(change: Change, versions: FileRow[], path: string): Promise<boolean> {
  const name = cleanFileName(path);
  const hasNewName = name !== versions[0]!.name;
  for (const file of versions) {
    if (hasNewName) await renameEntries(change, file, name);
    await updateFile(change, file, { path, name });
  }
  markFilesSwitched(change);
  return hasNewName;
}

/**
 * Applies the deletions, then all renames at once, then the touches. Resolves to their outcomes,
 * and to the files whose entries are now to be removed.
 */
export async function moveFiles(
  change: Change,
  { scope, storedBy }: { scope: string; storedBy: string | null },
  moves: Move[],
): Promise<{ outcomes: Map<Move, MoveOutcome>; deleted: FileRow[] }> {
  const paths = moves.flatMap((move) => ('from' in move ? [move.from, move.path] : move.path));
  const stored = await versionsAt(change, scope, paths);
  const ownAt = (path: string): FileRow[] | undefined =>
    stored.get(path)?.at(-1)!.stored_by === storedBy ? stored.get(path) : undefined;
  const isKeptByAnother = (path: string): boolean =>
    storedBy === null && stored.has(path) && !ownAt(path);
  const outcomes = new Map<Move, MoveOutcome>();
  const deleted: FileRow[] = [];

  for (const move of moves.filter(({ type }) => type === 'delete')) {
    const versions = ownAt(move.path);
    if (versions) outcomes.set(move, { result: 'deleted', file: versions.at(-1)! });
    else if (isKeptByAnother(move.path)) outcomes.set(move, keptByAnother(move.path));
    else outcomes.set(move, { result: 'absent' });
    if (versions) stored.delete(move.path);
    deleted.push(...(versions ?? []));
  }

  const renames = new Map<string, Rename>();
  const leaving = new Set<string>();
  for (const move of moves.filter((each) => each.type === 'rename')) {
    const { from, path } = move;
    if (isKeptByAnother(from)) outcomes.set(move, keptByAnother(from));
    else if (!ownAt(from) || leaving.has(from))
      outcomes.set(move, refused('NOT_FOUND', `There is no ${from} to rename`));
    else if (renames.has(path)) outcomes.set(move, refused('CONFLICT', `${path} is named twice`));
    else if (extname(from).toLowerCase() !== extname(path).toLowerCase())
      outcomes.set(move, refused('BAD_REQUEST', `${path} has another extension; upload it`));
    else {
      renames.set(path, move);
      leaving.add(from);
    }
  }
  // A sync or source mirrors a file that was moved over another. Anyone else must delete that first.
  const blocked = blockedRenames(
    [...renames.values()],
    (path) => storedBy === null && stored.has(path),
  );
  const arriving = new Map<string, FileRow[]>();
  for (const [path, move] of renames) {
    if (blocked.has(move)) {
      outcomes.set(move, refused('CONFLICT', `There is already a file at ${path}`));
      continue;
    }
    const versions = stored.get(move.from)!;
    outcomes.set(move, { result: 'renamed', file: versions.at(-1)! });
    stored.delete(move.from);
    arriving.set(path, versions);
  }
  let needsIndexing = false;
  for (const [path, versions] of arriving) {
    deleted.push(...(stored.get(path) ?? []));
    stored.set(path, versions);
    if (await rename(change, versions, path)) needsIndexing = true;
  }

  for (const move of moves.filter((each) => each.type !== 'delete')) {
    if (outcomes.get(move)?.result === 'refused') continue;
    const file = ownAt(move.path)?.at(-1);
    if (file) await updateOrigin(change, file, originColumns(move));
    if (move.type === 'rename') continue;
    outcomes.set(
      move,
      file ? { result: 'touched', file } : refused('NOT_FOUND', `There is no ${move.path}`),
    );
  }

  // Their entries go in later commits. Until then a search must show none of them, not some.
  for (const file of deleted) await hideChunks(change, file.entry_id);
  if (deleted.length > 0) markFilesSwitched(change);
  if (deleted.length > 0) await beginFileDeletion(change, deleted);
  // Either job brings the index up to date.
  else if (needsIndexing) await addToJob(change, { type: 'delete', subjects: [{ scope }] });
  return { outcomes, deleted };
}
