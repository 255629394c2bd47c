// Hugging Face, or the mirror that HF_ENDPOINT names. Loaded only when a model must be fetched.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { downloadFile, listFiles, modelInfo, type ListFileEntry } from '@huggingface/hub';
import { z } from 'zod';
import { describeError } from '../../../common/errors.js';
import { saveRemoteFile, type OnDownload } from '../../http/download.js';
import {
  fetchLarge,
  fetchSmall,
  HttpStatusError,
  type FetchUrl,
} from '../../http/retrying-fetch.js';
import type { ModelSource } from './model-source.js';

const hubUrl = (): string =>
  (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');

/** Adds HF_TOKEN. The client's own option refuses a mirror's token, unless that starts with `hf_`. */
function withToken(fetchUrl: FetchUrl): typeof fetch {
  return (input, init) => {
    const url = input instanceof Request ? input.url : input.toString();
    const headers = new Headers(init?.headers);
    const token = process.env.HF_TOKEN;
    // fetch itself drops the header when it follows a redirect to another origin.
    if (token && new URL(url).origin === new URL(hubUrl()).origin) {
      headers.set('authorization', `Bearer ${token}`);
    }
    return fetchUrl(url, { ...init, headers }).catch(addHint);
  };
}

function addHint(error: unknown): never {
  if (error instanceof HttpStatusError && (error.status === 401 || error.status === 403)) {
    error.message += ' (check the name; a private model needs HF_TOKEN)';
  }
  throw error;
}

function ignoreMissing(error: unknown): undefined {
  if (!(error instanceof HttpStatusError && error.status === 404)) throw error;
  return undefined;
}

/** A mirror may serve only files, and answer anything else with an error or an unrelated page. */
function ignoreUnsupported(error: unknown): undefined {
  if (![HttpStatusError, SyntaxError, TypeError].some((kind) => error instanceof kind)) throw error;
  return undefined;
}

async function listModel(repo: string, revision: string): Promise<Map<string, ListFileEntry>> {
  const files = new Map<string, ListFileEntry>();
  const options = { hubUrl: hubUrl(), fetch: withToken(fetchSmall) };
  for await (const file of listFiles({ repo, revision, recursive: true, ...options })) {
    files.set(file.path, file);
  }
  return files;
}

/** The hub also gives a large file's SHA-256 and size when it redirects to its storage. */
async function describeUnlisted(url: string): Promise<{ oid?: string; size: number }> {
  const request = withToken(fetchSmall)(url, { method: 'HEAD', redirect: 'manual' });
  const response = await request.catch(ignoreUnsupported);
  const header = (name: string): string | undefined => response?.headers.get(name) ?? undefined;
  const size = header('x-linked-size') ?? (response?.ok ? header('content-length') : undefined);
  return { oid: header('x-linked-etag')?.replaceAll('"', ''), size: Number(size ?? 0) };
}

/** Compares with the file's Git id, or for a large file with its SHA-256. */
function matches(bytes: Buffer, { oid, lfs }: ListFileEntry): boolean {
  const hash = lfs ? createHash('sha256') : createHash('sha1').update(`blob ${bytes.length}\0`);
  const published = lfs?.oid ?? oid;
  return published === undefined || hash.update(bytes).digest('hex') === published;
}

/** The client's streams keep only an error's message, so this puts the causes into that. */
const fetchWeights =
  (file: string): typeof fetch =>
  (input, init) =>
    withToken(fetchLarge)(input, init).catch((error: unknown) => {
      const isMissing = error instanceof HttpStatusError && error.status === 404;
      throw new Error(isMissing ? `it has no ${file}` : describeError(error));
    });

export function hubSource(
  repo: string,
  revision: string,
  options: { cacheFolder: string; onDownload?: OnDownload },
): ModelSource {
  const urlOf = (path: string): string => `${hubUrl()}/${repo}/resolve/${revision}/${path}`;
  let listing: Promise<Map<string, ListFileEntry> | undefined> | undefined;
  const entryOf = async (path: string): Promise<ListFileEntry | undefined> =>
    (await (listing ??= listModel(repo, revision).catch(ignoreUnsupported)))?.get(path);

  /** Without `downloadInfo` the client would ask for an ETag, which not every mirror sends. */
  async function blobOf(path: string, size: number, fetch: typeof globalThis.fetch): Promise<Blob> {
    const downloadInfo = { url: urlOf(path), size, etag: '' };
    return (await downloadFile({ repo, revision, path, downloadInfo, fetch }))!;
  }

  return {
    async read(path) {
      const entry = await entryOf(path);
      const blob = await blobOf(path, entry?.size ?? 0, withToken(fetchSmall));
      const content = await blob.arrayBuffer().catch(ignoreMissing);
      if (!content && !entry) return undefined;
      const bytes = Buffer.from(content ?? new ArrayBuffer());
      if (entry && !matches(bytes, entry)) {
        throw new Error(`${path} does not match its published checksum`);
      }
      return new TextDecoder().decode(bytes);
    },
    async has(file) {
      if (await entryOf(file)) return true;
      const head = withToken(fetchSmall)(urlOf(file), { method: 'HEAD', redirect: 'manual' });
      const error: unknown = await head.then(() => undefined).catch((cause: unknown) => cause);
      if (error === undefined) return true;
      if (!(error instanceof HttpStatusError)) throw error;
      // If a mirror neither lists its files nor answers HEAD, only the download can tell.
      return error.status !== 404 && !(await listing);
    },
    async fetch(file, scratchFolder) {
      const { oid, size } = (await entryOf(file))?.lfs ?? (await describeUnlisted(urlOf(file)));
      // The client asks for ranges up to the size, and a server cuts one that ends too late.
      const blob = await blobOf(file, size || Number.MAX_SAFE_INTEGER, fetchWeights(file));
      const path = join(scratchFolder, encodeURIComponent(file));
      await saveRemoteFile(
        {
          name: file,
          sha256: z.hash('sha256').safeParse(oid).data,
          open: async (offset) => ({
            bytes: (offset < blob.size ? blob.slice(offset) : new Blob([])).stream(),
            length: Math.max(0, size - offset),
          }),
        },
        { ...options, path, label: repo },
      );
      return path;
    },
  };
}

export async function hubCommit(name: string, revision: string): Promise<string> {
  const options = { hubUrl: hubUrl(), fetch: withToken(fetchSmall) };
  const info = await modelInfo({ name, revision, additionalFields: ['sha'], ...options }).catch(
    ignoreMissing,
  );
  if (!info) throw new Error('there is no such folder, and the hub has no such model');
  return z.hash('sha1').parse(info.sha);
}
