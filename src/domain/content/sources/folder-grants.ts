// The folders of the server that the operator lets one container's sources read.
import { isAbsolute, resolve } from 'node:path';
import type { Queryable } from '../../../adapters/database/database.js';
import { isWithin } from '../../../adapters/folders/is-within.js';
import { StowageError } from '../../../common/errors.js';
import type { Change } from '../../core/containers/change.js';
import { recordEvent, type Actor } from '../../core/feed/feed.js';

/** It is part of a key, and PostgreSQL limits those. */
const MAX_PATH_BYTES = 2000;

export async function listGrantedFolders(db: Queryable, containerId: string): Promise<string[]> {
  const rows = await db
    .selectFrom('source_folders')
    .select('path')
    .where('container_id', '=', containerId)
    .orderBy('path')
    .execute();
  return rows.map(({ path }) => path);
}

/** Judges by name. Links are for the worker to resolve, when it opens the folder. */
export async function isGranted(
  db: Queryable,
  containerId: string,
  path: string,
): Promise<boolean> {
  const roots = await listGrantedFolders(db, containerId);
  return isAbsolute(path) && roots.some((root) => isWithin(root, path));
}

/** The folder need not exist here: only workers read it. */
function normalizeFolder(path: string): string {
  if (isAbsolute(path) && Buffer.byteLength(path) <= MAX_PATH_BYTES) return resolve(path);
  throw new StowageError(
    'BAD_REQUEST',
    `path must be absolute, in ${MAX_PATH_BYTES} bytes at most`,
  );
}

export async function grantFolder(change: Change, path: string, actor: Actor): Promise<void> {
  const { db, container } = change;
  await db
    .insertInto('source_folders')
    .values({ container_id: container.id, path: normalizeFolder(path) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  await recordEvent(change, container.id, { type: 'source_folder.granted', actor });
}

/** A run that is reading the folder fails at its next commit, and so stores nothing more. */
export async function revokeFolder(change: Change, path: string, actor: Actor): Promise<void> {
  const { db, container } = change;
  await db
    .deleteFrom('source_folders')
    .where((where) => where.and({ container_id: container.id, path: normalizeFolder(path) }))
    .returning('path')
    .executeTakeFirstOrThrow(
      () => new StowageError('NOT_FOUND', `${path} is not granted to this container`),
    );
  await recordEvent(change, container.id, { type: 'source_folder.revoked', actor });
}
