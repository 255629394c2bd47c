// A folder on the server, under a root that the operator has granted.
import { realpath } from 'node:fs/promises';
import { relative } from 'node:path';
import type { DefinitionOf } from '../../contract/source-kinds.js';
import { versionOf, walkFolder } from '../folders/walk-folder.js';
import { behindLink, diskError, grantedFolder, openWithoutLinks } from './folder-roots.js';
import { limitSize, MAX_ITEMS, tooLarge, tooMany } from './limits.js';
import { endOnFault, inPages, pathFilter } from './listing.js';
import { SourceError, type ListingPage, type Source, type SourceContext } from './source.js';

export function openFolder({ settings }: DefinitionOf<'folder'>, context: SourceContext): Source {
  const { roots, signal, maxItemBytes } = context;
  const isWanted = pathFilter(settings);

  async function* list(): AsyncGenerator<ListingPage> {
    const top = await grantedFolder(settings.path, roots);
    const { files, failed, skipped, folders } = await walkFolder(top, {
      signal,
      maxFiles: MAX_ITEMS,
    }).catch((error: Error) => {
      signal.throwIfAborted();
      throw new SourceError('SOURCE_UNAVAILABLE', `${error.message}.`);
    });
    if (files.length > MAX_ITEMS) throw tooMany('files', MAX_ITEMS, 'Name a smaller folder.');
    // A folder that became a link during the walk would give away names from elsewhere.
    for (const folder of [top, ...folders]) {
      const real = await realpath(folder).catch(() => folder);
      if (real !== folder) throw behindLink(`A folder in ${settings.path}`);
    }
    yield* inPages({
      items: files
        .filter(({ path }) => isWanted(path))
        .map(({ path, version, location }) => ({ path, version, memo: relative(top, location) })),
      failed,
      skipped: skipped.filter(({ path }) => isWanted(path)),
      end: { outcome: 'complete' },
    });
  }

  return {
    list: () => endOnFault(list()),

    async read({ path, memo: name = path }) {
      const top = await grantedFolder(settings.path, roots);
      const file = await openWithoutLinks(top, name);
      const stats = await file.stat({ bigint: true });
      if (stats.size > maxItemBytes) {
        await file.close();
        throw tooLarge(path, maxItemBytes);
      }
      const toError = (cause: unknown): SourceError => diskError(path, cause);
      const body = limitSize(file.createReadStream(), maxItemBytes, path, toError);
      // Taken before the bytes, so a write during the read shows as a change in the next run.
      return { body, version: versionOf(stats), origin: {} };
    },

    async close() {},
  };
}
