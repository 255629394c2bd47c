import type { Readable } from 'node:stream';

/** Identifies a file's content. File names never reach storage. */
export interface ByteKey {
  containerId: string;
  fileId: string;
}

export interface LocalFile {
  fileId: string;
  localPath: string;
  /** Its bytes, if the caller has read them already. */
  content?: Buffer;
}

export interface ByteStore {
  /** Stores a copy of the local file atomically. Durable once it resolves. */
  put(key: ByteKey, localPath: string): Promise<void>;
  /** Stores each as `put` does, but shares what it can. If it rejects, any of them may be stored. */
  putAll(containerId: string, files: LocalFile[]): Promise<void>;
  /** Opens the content for reading. Undefined if there is none. */
  read(key: ByteKey): Promise<Readable | undefined>;
  /** Deletes the content, if there is any. */
  remove(key: ByteKey): Promise<void>;
  list(containerId?: string): AsyncIterable<ByteKey & { size: number; storedAt: number }>;
  /** Deletes all of a container's files, and any trace of its id. */
  removeAll(containerId: string): Promise<void>;
  /** Deletes what interrupted uploads left behind, in a store where `list` does not show that. */
  removeUnfinished?(startedBefore: number): Promise<void>;
  /** Rejects when the store cannot be reached, or takes no writes. */
  check(): Promise<void>;
  close(): void;
}
