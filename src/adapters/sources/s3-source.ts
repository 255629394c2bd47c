// A folder in a bucket, read with the source's own keys.
import type { Readable } from 'node:stream';
import {
  GetObjectCommand,
  ListObjectsV2Command,
  type S3Client,
  type S3ClientConfig,
} from '@aws-sdk/client-s3';
import { MEGABYTE } from '../../common/limits.js';
import type { DefinitionOf } from '../../contract/source-kinds.js';
import { createS3Client } from '../bytes/s3-client.js';
import { tooLarge, tooMany } from './limits.js';
import { endOnFault, NAME_COLLIDES, pageOf, pathFilter, uniquePaths } from './listing.js';
import { SourceClient, statusError } from './source-client.js';
import { SourceError, type ListingPage, type Source, type SourceContext } from './source.js';

const MAX_KEYS = 1_000_000;
const KEYS_PER_PAGE = 1000;
const MAX_XML_BYTES = 16 * MEGABYTE;

type RequestHandler = S3ClientConfig['requestHandler'];

interface SignedRequest {
  protocol: string;
  hostname: string;
  port?: number;
  path: string;
  query: Record<string, string>;
  headers: Record<string, string>;
}

/** Sends the AWS client's requests through the address policy. Redirects are not followed. */
function requestHandler(client: SourceClient, maxItemBytes: number): RequestHandler {
  return {
    async handle({ protocol, hostname, port, path, query, headers }: SignedRequest) {
      const search = Object.entries(query).map((pair) => pair.map(encodeURIComponent).join('='));
      const url = `${protocol}//${hostname}${port ? `:${port}` : ''}${path}?${search.join('&')}`;
      const response = await client.send(url, { headers });
      const isObject = response.status === 200 && !('list-type' in query);
      return {
        response: {
          statusCode: response.status,
          headers: Object.fromEntries(response.headers),
          body: response.stream(isObject ? maxItemBytes : MAX_XML_BYTES),
        },
      };
    },
  };
}

function connect(
  { settings: { endpoint, region }, credentials }: DefinitionOf<'s3'>,
  handler: RequestHandler,
): S3Client {
  // The client would take each of these from the server's environment or its AWS profile.
  return createS3Client(
    { endpoint, region, credentials: { ...credentials } },
    {
      requestHandler: handler,
      ignoreConfiguredEndpointUrls: true,
      // In the mode `auto` it asks the instance metadata service for its region.
      defaultsMode: 'standard',
      authSchemePreference: ['sigv4'],
      useFipsEndpoint: false,
      useDualstackEndpoint: false,
      retryMode: 'standard',
      maxAttempts: 3,
    },
  );
}

export function openS3(source: DefinitionOf<'s3'>, context: SourceContext): Source {
  const { bucket: Bucket, prefix = '' } = source.settings;
  const folder = prefix.replace(/^\/+/, '').replace(/[^/]$/, '$&/');
  const isWanted = pathFilter(source.settings);
  const client = new SourceClient(context);
  const s3 = connect(source, requestHandler(client, context.maxItemBytes));
  const urlOf = (key: string): string =>
    `s3://${Bucket}/${key.split('/').map(encodeURIComponent).join('/')}`;

  function rethrow(key: string, error: Error & { $metadata?: { httpStatusCode?: number } }): never {
    context.signal.throwIfAborted();
    if (error instanceof SourceError) throw error;
    const status = error.$metadata?.httpStatusCode ?? 0;
    if (status === 301) throw statusError(urlOf(key), status, 'the bucket is in another region');
    if (status >= 300) throw statusError(urlOf(key), status, error.name.slice(0, 100));
    throw notS3(error);
  }

  function notS3(cause?: Error): SourceError {
    const message = `The answer for ${urlOf(folder)} is not that of an S3 server.`;
    return new SourceError('SOURCE_INVALID', message, { cause });
  }

  async function* list(cursor?: string): AsyncGenerator<ListingPage> {
    let [pages, token] = JSON.parse(cursor ?? '[0]') as [number, string?];
    const claim = uniquePaths();
    do {
      if (pages++ * KEYS_PER_PAGE >= MAX_KEYS) throw tooMany('keys', MAX_KEYS, 'Set a prefix.');
      const answer = await s3
        .send(new ListObjectsV2Command({ Bucket, Prefix: folder, ContinuationToken: token }))
        .catch((error: Error) => rethrow(folder, error));
      token = answer.IsTruncated ? answer.NextContinuationToken : undefined;
      // Any other web server's page would read as an empty bucket.
      if (answer.IsTruncated !== false && !token) throw notS3();
      const page = pageOf(
        token ? { cursor: JSON.stringify([pages, token]) } : { end: { outcome: 'complete' } },
      );
      for (const { Key = '', ETag, Size } of answer.Contents ?? []) {
        const name = Key.slice(folder.length);
        if (!Size || !name || !Key.startsWith(folder) || !isWanted(name.normalize())) continue;
        const path = claim(name);
        if (path) page.items.push({ path, version: versionOf(ETag), memo: name });
        else page.skipped.push({ path: name, reason: NAME_COLLIDES });
      }
      yield page;
    } while (token);
  }

  return {
    list: (request) => endOnFault(list(request?.cursor)),

    async read({ path, memo: name = path }) {
      const Key = folder + name;
      const object = await s3
        .send(new GetObjectCommand({ Bucket, Key }))
        .catch((error: Error) => rethrow(Key, error));
      const body = object.Body as Readable;
      const { ETag, ContentLength: size = 0, ContentType: mimeType } = object;
      if (size <= context.maxItemBytes) {
        return { body, version: versionOf(ETag), mimeType, origin: { url: urlOf(Key) } };
      }
      body.destroy();
      throw tooLarge(urlOf(Key), context.maxItemBytes);
    },

    close: () => client.close(),
  };
}

/** Servers differ in whether they quote it. */
function versionOf(etag = ''): string {
  return etag.replaceAll('"', '');
}
