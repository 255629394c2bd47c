// Keeps a folder source inside the roots that the operator has granted.
import { constants, lstat, open, readlink, realpath, type FileHandle } from 'node:fs/promises';
import { isAbsolute, resolve } from 'node:path';
import { isWithin } from '../folders/is-within.js';
import { describeFileError } from '../folders/walk-folder.js';
import { SourceError } from './source.js';

export function diskError(subject: string, cause: unknown): SourceError {
  const { code } = cause as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ENOTDIR') {
    return new SourceError('SOURCE_NOT_FOUND', `${subject} does not exist.`);
  }
  if (code === 'ELOOP') return behindLink(subject);
  const message = `${subject} cannot be read: ${describeFileError(cause)}.`;
  return new SourceError('SOURCE_UNAVAILABLE', message, { cause });
}

export function behindLink(subject: string): SourceError {
  return new SourceError('SOURCE_BLOCKED', `${subject} is behind a link, which is not followed.`);
}

/** The folder's real location. Outside the roots, the error does not tell whether it exists. */
export async function grantedFolder(path: string, roots: string[]): Promise<string> {
  const refusal = new SourceError(
    'SOURCE_BLOCKED',
    `${path} is not under a folder that the operator has granted to this container.`,
  );
  const realRoots = await Promise.all(roots.map((root) => realpath(root).catch(() => root)));
  const written = resolve(path);
  const isGranted = [...roots, ...realRoots].some((root) => isWithin(root, written));
  if (!isAbsolute(path) || !isGranted) throw refusal;
  const real = await realpath(written).catch((cause: unknown) => {
    throw diskError(path, cause);
  });
  if (!realRoots.some((root) => isWithin(root, real))) throw refusal;
  return real;
}

/** Whether the open file is the one at this real location, with no link on the way to it. */
async function isAt(file: FileHandle, location: string): Promise<boolean> {
  // Linux says where an open file is, which leaves no moment in which to swap a link in and out.
  if (process.platform === 'linux') {
    return (await readlink(`/proc/self/fd/${file.fd}`)) === location;
  }
  if ((await realpath(location)) !== location) return false;
  const [opened, named] = await Promise.all([file.stat(), lstat(location)]);
  return opened.dev === named.dev && opened.ino === named.ino;
}

/** Opens first and checks afterwards, since a link can be swapped in after any check of a name. */
export async function openWithoutLinks(folder: string, name: string): Promise<FileHandle> {
  const location = resolve(folder, name);
  if (!isWithin(folder, location)) {
    throw new SourceError('SOURCE_BLOCKED', `${name} is outside the source's folder.`);
  }
  let file: FileHandle | undefined;
  try {
    // Opening a pipe would otherwise wait for its writer.
    file = await open(location, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    if (!(await isAt(file, location))) throw behindLink(name);
    if ((await file.stat()).isFile()) return file;
    throw new SourceError('SOURCE_INVALID', `${name} is not a regular file.`);
  } catch (error) {
    await file?.close();
    throw error instanceof SourceError ? error : diskError(name, error);
  }
}
