// A folder on a branch. An item's version is the id of its blob.
import { hash } from 'node:crypto';
import { posix } from 'node:path';
import { Readable } from 'node:stream';
import pLimit from 'p-limit';
import { MINUTE } from '../../../common/time.js';
import type { DefinitionOf } from '../../../contract/source-kinds.js';
import { endOnFault, inPages, NAME_COLLIDES, pageOf, pathFilter, uniquePaths } from '../listing.js';
import { parserPool } from '../parser-pool.js';
import { SourceClient } from '../source-client.js';
import {
  asSourceError,
  SourceError,
  type ItemContent,
  type ListingPage,
  type Source,
  type SourceContext,
  type SourceItem,
} from '../source.js';
import type { GitBlob, PackApi, TreeEntry } from './main.js';
import { discover, fetchPack, type Remote } from './remote.js';

const EMPTY_BLOB = 'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391';
const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n/;
const SKIPPED_MODES = new Map([
  ['120000', 'It is a link, which is not followed.'],
  ['160000', 'It is a submodule. Add its repository as a source of its own.'],
]);
/** Where a host's web pages show a file at a commit. */
const PERMALINKS = new Map([
  ['github.com', 'blob'],
  ['gitlab.com', '-/blob'],
  ['bitbucket.org', 'src'],
  ['codeberg.org', 'src/commit'],
]);

const parse = parserPool<PackApi>({
  name: 'git',
  entry: new URL('main.js', import.meta.url),
  timeoutMs: 10 * MINUTE,
});

/** What to ask the server for. */
interface PackRequest {
  wants: string[];
  options?: string[];
}

function snapshotOf({ tip, capabilities }: Remote, ...options: string[]): PackRequest {
  const depth = capabilities.includes('shallow') ? ['deepen 1'] : [];
  return { wants: [tip], options: [...depth, ...options] };
}

function permalink(url: string, commit: string, path: string): string {
  const route = PERMALINKS.get(new URL(url).host);
  const encoded = path.split('/').map(encodeURIComponent).join('/');
  return route ? `${url.replace(/\.git$/, '')}/${route}/${commit}/${encoded}` : url;
}

function listingOf(
  entries: TreeEntry[],
  commit: string,
  isWanted: (path: string) => boolean,
): ListingPage {
  const listing = pageOf({ end: { outcome: 'complete', revision: commit } });
  const claim = uniquePaths();
  for (const { name, mode, oid } of entries) {
    if (oid === EMPTY_BLOB || !isWanted(name.normalize())) continue;
    const reason = SKIPPED_MODES.get(mode);
    const path = reason ? undefined : claim(name);
    if (path) listing.items.push({ path, version: oid, memo: JSON.stringify([commit, name]) });
    else listing.skipped.push({ path: name, reason: reason ?? NAME_COLLIDES });
  }
  return listing;
}

export function openGit(source: DefinitionOf<'git'>, context: SourceContext): Source {
  const { settings, credentials } = source;
  const url = new URL(settings.url).href.replace(/\/$/, '');
  const folder = posix.resolve('/', settings.folder ?? '').slice(1);
  const client = new SourceClient(context, {
    authorization: credentials && {
      origin: new URL(url).origin,
      value: `Basic ${btoa(`${credentials.username ?? 'x-access-token'}:${credentials.token}`)}`,
    },
  });
  const maxBytes = context.maxItemBytes;
  const oneAtATime = pLimit(1);
  const failedPacks = new Map<string, SourceError>();
  let discovery: Promise<Remote> | undefined;
  let batch: string[] = [];

  /** Asks the process that reads packs, and downloads the pack if that does not hold it. */
  async function withPack<Result>(
    remote: Remote,
    request: PackRequest,
    ask: (input: { key: string; pack?: Buffer }) => Promise<Result | undefined>,
  ): Promise<Result> {
    const key = hash('sha256', JSON.stringify([context.containerId, url, request]));
    const cached = await ask({ key });
    if (cached) return cached;
    // Otherwise each file of a pack that is too large would download it again.
    if (failedPacks.has(key)) throw failedPacks.get(key)!;
    const pack = await fetchPack(client, remote, request.wants, request.options).catch(
      (error: unknown) => {
        failedPacks.set(key, asSourceError(error));
        throw error;
      },
    );
    return (await ask({ key, pack }))!;
  }

  async function* list(revision?: string): AsyncGenerator<ListingPage> {
    failedPacks.clear();
    const remote = await (discovery = discover(client, url, settings.branch));
    const { commit } = remote;
    if (commit === revision) return yield pageOf({ end: { outcome: 'unchanged' } });
    const request = snapshotOf(remote, ...(remote.isPartial ? ['filter blob:none'] : []));
    const entries = await withPack(remote, request, (input) =>
      parse(context, 'list', { ...input, commit, folder }),
    );
    yield* inPages(listingOf(entries, commit, pathFilter(settings)));
  }

  /** Tries the smallest download that serves most reads first: the batch, the file, the branch. */
  async function readFile(remote: Remote, oid: string, filepath: string): Promise<GitBlob> {
    const read = (
      request: PackRequest,
      target: { oid: string; filepath?: string },
    ): Promise<GitBlob> =>
      withPack(remote, request, (input) =>
        parse(context, 'read', { ...input, ...target, maxBytes }),
      );
    const attempts = [...(batch.includes(oid) && batch.length > 1 ? [batch] : []), [oid]];
    for (const wants of remote.isPartial ? attempts : []) {
      const file = await read({ wants }, { oid }).catch(asSourceError);
      if (!(file instanceof SourceError)) return file;
      const isFinal = file.code === 'SOURCE_LIMIT' && wants !== batch;
      if (isFinal || file.code === 'SOURCE_UNAVAILABLE') throw file;
      batch = [];
    }
    return read(snapshotOf(remote), { oid: remote.commit, filepath });
  }

  async function readItem({ version, memo }: SourceItem): Promise<ItemContent> {
    const [listedAt, name] = JSON.parse(memo!) as [string, string];
    const filepath = posix.join(folder, name);
    const remote = await (discovery ??= discover(client, url, settings.branch));
    const { oid, bytes } = await readFile(remote, version, filepath);
    if (bytes.length < 1024 && LFS_POINTER.test(bytes.toString())) {
      throw new SourceError('SOURCE_INVALID', 'The file is kept in Git LFS, which is not read.');
    }
    const commit = oid === version ? listedAt : remote.commit;
    const origin = { url: permalink(url, commit, filepath), commit };
    return { body: Readable.from(bytes), version: oid, origin };
  }

  return {
    list: (request) => endOnFault(list(request?.revision)),
    async prefetch(items) {
      batch = [...new Set(items.map(({ version }) => version))];
    },
    // Concurrent reads would each download their pack.
    read: (item) => oneAtATime(readItem, item),
    close: () => client.close(),
  };
}
