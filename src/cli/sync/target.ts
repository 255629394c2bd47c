// The prefix that a folder is synced to, and the folder's claim on it.
import { createHash } from 'node:crypto';
import { realpath } from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, resolve } from 'node:path';
import type { PathListing } from '../../contract/tools/batches.js';
import { syncPrefix } from '../../contract/tools/sync.js';
import type { ContainerConnection } from '../container-connection.js';

const LONGEST_LABEL = 500;

export interface Target {
  connection: ContainerConnection;
  folder: string;
  prefix: string;
  folderId: string;
  label: string;
}

/** A folder is known by its machine's name and its real location. */
export async function targetOf(
  connection: ContainerConnection,
  given: string,
  prefix = basename(resolve(given)),
): Promise<Target> {
  const { data, error } = syncPrefix.safeParse(prefix);
  if (error) throw new Error(`The prefix ${error.issues[0]!.message}. Give another with --prefix`);
  const folder = await realpath(given);
  const label = `${folder} on ${hostname()}`;
  return {
    connection,
    folder,
    prefix: data,
    folderId: createHash('sha256').update(label).digest('hex').slice(0, 32),
    label: label.slice(-LONGEST_LABEL).toWellFormed(),
  };
}

/** What is stored under the prefix, as it will be once the folder holds it. */
export async function listStored(
  { connection: { client, containerId }, prefix, folderId }: Target,
  takeOver = false,
): Promise<PathListing> {
  const stored = await client.listPaths({ containerId, prefix, folderId, takeOver });
  if (takeOver || stored.rivals.length === 0) return stored;
  const holders = stored.rivals.map((rival) => `  ${rival.prefix || '/'} from ${rival.label}`);
  throw new PrefixTakenError(
    [
      `The prefix ${stored.prefix || '/'} overlaps what is synced from elsewhere:`,
      ...holders,
      'Nothing was changed. Choose another with --prefix, or pass --take-over.',
    ].join('\n'),
  );
}

export class PrefixTakenError extends Error {}

export async function claim(
  { connection: { client, containerId }, prefix, folderId, label }: Target,
  takeOver = false,
): Promise<void> {
  await client.claimPrefix({ containerId, prefix, folderId, label, takeOver });
}
