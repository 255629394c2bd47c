import type { SourceDefinition } from '../../contract/source-kinds.js';
import { BlockedError, checkUrl } from '../outbound/destination.js';
import { blockedError, type Source, type SourceContext } from './source.js';

/** Loads a kind's code when it is first used. Opening makes no request. */
export async function openSource(
  source: SourceDefinition,
  context: SourceContext,
): Promise<Source> {
  switch (source.kind) {
    case 'url':
      return (await import('./web/url-source.js')).openUrl(source, context);
    case 'site':
      return (await import('./web/site-source.js')).openSite(source, context);
    case 'git':
      return (await import('./git/git-source.js')).openGit(source, context);
    case 's3':
      return (await import('./s3-source.js')).openS3(source, context);
    default:
      return (await import('./folder-source.js')).openFolder(source, context);
  }
}

/** Refuses a source that could never be read. It looks up no name and dials nothing. */
export async function checkSource(
  source: SourceDefinition,
  { outbound, roots }: Pick<SourceContext, 'outbound' | 'roots'>,
): Promise<void> {
  if (source.kind === 'folder') {
    await (await import('./folder-roots.js')).grantedFolder(source.settings.path, roots);
    return;
  }
  const address = source.kind === 's3' ? source.settings.endpoint : source.settings.url;
  const under = source.kind === 'site' ? source.settings.under : undefined;
  const allowsHttp = source.kind !== 'git' && !source.credentials;
  for (const url of [address, under].flatMap((text) => text?.split('#')[0] ?? [])) {
    try {
      checkUrl(outbound, url, { allowsHttp });
    } catch (error) {
      throw error instanceof BlockedError ? blockedError(url, error) : error;
    }
  }
}
