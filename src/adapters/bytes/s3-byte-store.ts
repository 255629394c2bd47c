import type { Readable } from 'node:stream';
import {
  DeleteObjectCommand,
  GetObjectCommand,
  HeadBucketCommand,
  NoSuchKey,
  paginateListObjectsV2,
  PutObjectCommand,
} from '@aws-sdk/client-s3';
import pLimit from 'p-limit';
import type { ByteKey, ByteStore } from './byte-store.js';
import { createS3Client, type S3ClientOptions } from './s3-client.js';
import { withOutages } from './s3-outages.js';
import { abortUploads, uploadFile } from './s3-uploads.js';

/**
 * How often the health check writes. Each put costs money, and in some buckets leaves a version.
 */
const PROBE_INTERVAL = 60_000;

/** Limits memory, since each upload buffers a few parts. */
const PARALLEL_UPLOADS = 16;

interface S3Options extends S3ClientOptions {
  bucket: string;
  installationId: string;
}

/** Opens a store in S3, with no request until it is used. Installations can share a bucket. */
export function openS3ByteStore(options: S3Options): ByteStore {
  const { bucket: Bucket } = options;
  const client = createS3Client(options);
  const limitUploads = pLimit(PARALLEL_UPLOADS);
  const root = `${options.installationId}/`;
  const objectOf = (key: ByteKey): { Bucket: string; Key: string } => ({
    Bucket,
    Key: `${root}${key.containerId}/${key.fileId}`,
  });

  let writtenAt = 0;

  return withOutages({
    put: (key, localPath) => limitUploads(uploadFile, client, objectOf(key), localPath),
    async putAll(containerId, files) {
      await limitUploads.map(files, ({ fileId, localPath }) =>
        uploadFile(client, objectOf({ containerId, fileId }), localPath),
      );
    },
    async read(key) {
      try {
        return (await client.send(new GetObjectCommand(objectOf(key)))).Body as Readable;
      } catch (error) {
        if (error instanceof NoSuchKey) return undefined;
        throw error;
      }
    },
    async remove(key) {
      await client.send(new DeleteObjectCommand(objectOf(key)));
    },
    async removeAll(containerId) {
      for await (const key of this.list(containerId)) await this.remove(key);
      await abortUploads(client, { Bucket, Prefix: `${root}${containerId}/` });
    },
    removeUnfinished: (startedBefore) =>
      abortUploads(client, { Bucket, Prefix: root }, startedBefore),
    async *list(onlyContainerId) {
      const Prefix = onlyContainerId ? `${root}${onlyContainerId}/` : root;
      for await (const page of paginateListObjectsV2({ client }, { Bucket, Prefix })) {
        for (const { Key, Size, LastModified } of page.Contents ?? []) {
          const [containerId, fileId] = Key!.slice(root.length).split('/');
          if (!containerId || !fileId) continue;
          yield { containerId, fileId, size: Size!, storedAt: LastModified!.getTime() };
        }
      }
    },
    async check() {
      await client.send(new HeadBucketCommand({ Bucket })).catch((cause: unknown) => {
        throw new Error(`The bucket ${Bucket} is missing, forbidden or out of reach`, { cause });
      });
      if (Date.now() < writtenAt + PROBE_INTERVAL) return;
      const probe = { Bucket, Key: `${root}probe` };
      await client
        .send(new PutObjectCommand({ ...probe, Body: 'probe' }))
        .catch((cause: unknown) => {
          throw new Error(`The bucket ${Bucket} takes no writes`, { cause });
        });
      await client.send(new DeleteObjectCommand(probe));
      writtenAt = Date.now();
    },
    close: () => client.destroy(),
  });
}
