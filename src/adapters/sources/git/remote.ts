// Git's smart HTTP protocol, as far as reading one commit takes.
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { getRemoteInfo2, type HttpClient } from 'isomorphic-git';
import { MEGABYTE } from '../../../common/limits.js';
import { assertOk, followRedirects, type SourceClient } from '../source-client.js';
import { SourceError } from '../source.js';

const MAX_REFS_BYTES = 64 * MEGABYTE;
const MAX_PACK_BYTES = 200 * MEGABYTE;
const CAPABILITIES = ['multi_ack_detailed', 'ofs-delta', 'shallow', 'filter', 'no-progress'];

export interface Remote {
  /** After redirects. */
  url: string;
  commit: string;
  /** What the branch or tag points at, which for an annotated tag is not the commit. */
  tip: string;
  capabilities: string[];
  /** Whether it sends a commit without its files, and then single files. */
  isPartial: boolean;
}

/** Finds a branch's commit, in one request. */
export async function discover(
  client: SourceClient,
  url: string,
  branch?: string,
): Promise<Remote> {
  let redirected = url;
  let body: Readable | undefined;
  const http: HttpClient = {
    async request(request) {
      const headers = { 'accept-encoding': 'gzip' };
      const response = await followRedirects(request.url, (next) => client.send(next, { headers }));
      body = assertOk(response).stream(MAX_REFS_BYTES);
      redirected = response.url.replace(/\/info\/refs(?:\?.*)?$/, '');
      return {
        url: response.url,
        statusCode: 200,
        statusMessage: 'OK',
        headers: Object.fromEntries(response.headers),
        body: body[Symbol.asyncIterator](),
      };
    },
  };
  // Version 2 would take a second request to list the branches.
  const info = await getRemoteInfo2({ http, url, protocolVersion: 1 }).catch((cause: Error) => {
    if (cause instanceof SourceError || cause.name === 'AbortError') throw cause;
    const message = `${url} is not a git repository that can be cloned over HTTPS.`;
    throw new SourceError('SOURCE_INVALID', message, { cause });
  });
  // The library takes a failed read for the end of the list.
  if (body?.errored) throw body.errored;
  const names = branch ? [`refs/heads/${branch}`, `refs/tags/${branch}`] : ['HEAD'];
  const [ref] = names.flatMap((name) => info.refs?.find((it) => it.ref === name) ?? []);
  if (!ref) {
    const missing = branch ? `no branch or tag ${branch}` : 'no default branch';
    throw new SourceError('SOURCE_NOT_FOUND', `${url} has ${missing}.`);
  }
  const commit = ref.peeled ?? ref.oid;
  if (!/^[0-9a-f]{40}$/.test(commit)) {
    throw new SourceError('SOURCE_INVALID', `${url} does not name its commits by SHA-1.`);
  }
  const has = (capability: string): boolean => capability in info.capabilities;
  return {
    url: redirected,
    commit,
    tip: ref.oid,
    capabilities: CAPABILITIES.filter(has),
    isPartial: has('filter') && has('allow-reachable-sha1-in-want'),
  };
}

function packet(line: string): string {
  return `${(line.length + 5).toString(16).padStart(4, '0')}${line}\n`;
}

/**
 * Downloads a pack of the wanted objects. The library's own `fetch` can neither leave files out nor
 * ask for single ones, which for a folder of a large repository is nearly all of the download.
 */
export async function fetchPack(
  client: SourceClient,
  { url, capabilities }: Remote,
  [first, ...others]: string[],
  options: string[] = [],
): Promise<Buffer> {
  const wants = [[first, ...capabilities].join(' '), ...others].map((want) => `want ${want}`);
  const response = await client.send(`${url}/git-upload-pack`, {
    method: 'POST',
    headers: {
      'content-type': 'application/x-git-upload-pack-request',
      accept: 'application/x-git-upload-pack-result',
    },
    body: `${[...wants, ...options].map(packet).join('')}0000${packet('done')}`,
  });
  const answer = await buffer(assertOk(response).stream(MAX_PACK_BYTES));
  // Before the pack come only lines of ids and acknowledgements, or an error.
  const start = answer.indexOf('PACK\0\0\0');
  if (start >= 0) return answer.subarray(start);
  const detail = /ERR ([ -~]{1,200})/.exec(answer.toString('latin1', 0, 4096))?.[1];
  throw new SourceError('SOURCE_INVALID', `${url} sent no files${detail ? `: ${detail}` : ''}.`);
}
