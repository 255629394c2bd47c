import { isAbsolute, relative, sep } from 'node:path';

/** Whether the path is the folder or lies under it, by their names alone. */
export function isWithin(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== '..' && !isAbsolute(route);
}
