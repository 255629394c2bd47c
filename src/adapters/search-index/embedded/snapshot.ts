import { type FileHandle, open, rename, rm, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { Deserializer, Serializer } from 'node:v8';
import { crc32 } from 'node:zlib';
import { TERMS_VERSION } from '../ranking.js';
import type { PartitionState } from './partition.js';
import type { Segment } from './segment.js';

/** Raise this when segments change. */
const VERSION = 2;
const PREFIX_BYTES = 8;

interface Header {
  version: number;
  termsVersion: number;
  name: string;
  position: number;
  segments: number;
}

/** Writes a header and then each segment, each preceded by its length and checksum. */
export async function writeSnapshot(path: string, state: PartitionState): Promise<void> {
  const { position, segments } = state;
  const header = {
    version: VERSION,
    termsVersion: TERMS_VERSION,
    name: basename(path),
    position,
    segments: segments.length,
  };
  // No fsync is needed: a file torn by a power cut fails its checksums.
  try {
    await writeFile(temporaryPathOf(path), frames([header satisfies Header, ...segments]), {
      mode: 0o600,
    });
    await rename(temporaryPathOf(path), path);
  } catch (error) {
    // The partial file may be what filled the disk.
    await rm(temporaryPathOf(path), { force: true });
    throw error;
  }
}

/** Reads a snapshot. Undefined if it is missing, damaged, or of another version or scope. */
export async function readSnapshot(path: string): Promise<PartitionState | undefined> {
  let file: FileHandle | undefined;
  try {
    file = await open(path);
    const { size } = await file.stat();
    const header = await readFrame<Header>(file, size);
    if (header.version !== VERSION || header.termsVersion !== TERMS_VERSION) {
      // It may hold documents that are deleted before anything replaces it.
      await rm(path, { force: true });
      return undefined;
    }
    if (header.name !== basename(path)) return undefined;
    const segments: Segment[] = [];
    while (segments.length < header.segments) segments.push(await readFrame(file, size));
    return { position: header.position, segments };
  } catch {
    return undefined;
  } finally {
    await file?.close();
  }
}

export function temporaryPathOf(path: string): string {
  return `${path}.draft`;
}

function* frames(values: unknown[]): Iterable<Buffer> {
  for (const value of values) {
    // Unlike `v8.serialize`, this gives each array its own memory when it is read back.
    const serializer = new Serializer();
    serializer.writeHeader();
    serializer.writeValue(value);
    const body = serializer.releaseBuffer();
    const prefix = Buffer.alloc(PREFIX_BYTES);
    prefix.writeUInt32LE(body.length, 0);
    prefix.writeUInt32LE(crc32(body), 4);
    yield prefix;
    yield body;
  }
}

async function readFrame<Value>(file: FileHandle, fileSize: number): Promise<Value> {
  const { buffer: prefix } = await file.read(Buffer.alloc(PREFIX_BYTES));
  const length = Math.min(prefix.readUInt32LE(0), fileSize);
  const { buffer: body } = await file.read(Buffer.alloc(length));
  if (crc32(body) !== prefix.readUInt32LE(4)) throw new Error('The snapshot is damaged');
  const deserializer = new Deserializer(body);
  deserializer.readHeader();
  return deserializer.readValue() as Value;
}
