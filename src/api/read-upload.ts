import { createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { finished, pipeline } from 'node:stream/promises';
import busboy from 'busboy';
import type { Context } from 'koa';
import { groupBy } from '../common/collections.js';
import { describeError, StowageError } from '../common/errors.js';
import { throttleUpload } from '../common/event-loop.js';
import { describeSize, MEGABYTE } from '../common/limits.js';
import type { JsonObject } from '../contract/json.js';
import { resemblesScope } from '../contract/scope-spelling.js';
import { MOST_BATCH_ITEMS } from '../contract/tools/batches.js';
import { unescapeFileName } from '../domain/content/files/file-name.js';
import type { StagedFile } from '../domain/content/ingestion/upload-file.js';
import type { StagedPart } from '../tools/operations/operation.js';
import { badRequest, tooLarge } from './request-body.js';
import { ownerOf } from './request-memory.js';

const MULTIPART_FRAMING = 64 * 1024;
const LARGEST_FIELD = 256 * 1024;
const MOST_FIELDS = 200;
/** How much more than the largest file a batch may hold. */
const BATCH_ALLOWANCE = 8 * MEGABYTE;

type Field = [name: string, value: string];

/**
 * A repeated field is a list, and so are `tags` in any case. An empty field counts as absent, but an
 * empty scope must not make the file shared.
 */
function argumentsOf(fields: Field[]): JsonObject {
  const given = fields.filter(([name, value]) => value !== '' || resemblesScope(name));
  return Object.fromEntries(
    [...groupBy(given, ([name]) => name)].map(([name, repeats]) => {
      const values = repeats.map(([, value]) => value);
      const isList = values.length > 1 || (name === 'tags' && !/^\s*(\[|null$)/.test(values[0]!));
      return [name, isList ? values : values[0]];
    }),
  );
}

interface FormLimits {
  fileSize: number;
  files: number;
  tooMany: string;
}

function assertLength(context: Context, most: number, refusal: StowageError): void {
  if (context.req.headers['content-length'] === undefined) {
    throw new StowageError('LENGTH_REQUIRED', 'An upload needs a Content-Length header');
  }
  if (context.request.length > most) throw refusal;
}

/** Streams each part named `file` to a path. Every other part becomes an argument. */
async function readForm(
  context: Context,
  pathOf: (position: number) => string,
  most: FormLimits,
): Promise<JsonObject & { file: StagedPart[] }> {
  const { req } = context;
  const fields: Field[] = [];
  const files: StagedPart[] = [];
  const saving: Promise<void>[] = [];
  let refusal: StowageError | undefined;

  function takeField(name: string | undefined, value: string, isTruncated: boolean): void {
    if (name === undefined) refusal = badRequest('A part of the multipart body has no name');
    else if (isTruncated) refusal ??= tooLarge(`The form field ${name}`, LARGEST_FIELD);
    else fields.push([name, value]);
  }

  /** `curl -F metadata=@file.json` sends a field as an attachment. */
  function takeAttachedField(name: string, bytes: Readable): void {
    const chunks: Buffer[] = [];
    let size = 0;
    bytes.on(
      'data',
      (chunk: Buffer) => (size += chunk.length) <= LARGEST_FIELD && chunks.push(chunk),
    );
    bytes.on('end', () => takeField(name, Buffer.concat(chunks).toString(), size > LARGEST_FIELD));
    bytes.on('error', () => undefined);
  }

  function saveFile(bytes: Readable, { filename, mimeType }: busboy.FileInfo): Promise<void> {
    const [localPath, name] = [pathOf(files.length), unescapeFileName(filename ?? '')];
    const file: StagedPart = { localPath, name, statedType: mimeType };
    files.push(file);
    bytes.on('limit', () => (file.refusal = tooLarge('A file', most.fileSize)));
    return pipeline(
      bytes,
      (chunks) => throttleUpload(ownerOf(context), chunks),
      createWriteStream(localPath),
    );
  }

  try {
    // Busboy reports what reaches a limit, so each is one past ours.
    const parts = MOST_FIELDS + most.files;
    const limits = { fileSize: most.fileSize + 1, fieldSize: LARGEST_FIELD + 1, parts };
    const parser = busboy({ headers: req.headers, defParamCharset: 'utf8', limits });
    parser.on(
      'partsLimit',
      () => (refusal ??= badRequest(`Send at most ${MOST_FIELDS} form fields`)),
    );
    parser.on('field', (name, value, { valueTruncated }) => takeField(name, value, valueTruncated));
    parser.on('file', (name, bytes, info) => {
      const isSurplus = name === 'file' && files.length === most.files;
      if (isSurplus) refusal = badRequest(most.tooMany);
      if (name !== 'file' || isSurplus) return takeAttachedField(name, bytes);
      const saved = saveFile(bytes, info);
      saved.catch((error: Error) => parser.destroy(error));
      saving.push(saved);
    });
    // Not a pipeline, which would close the connection before a refusal could be sent.
    req.on('error', (error) => parser.destroy(error));
    await finished(req.pipe(parser));
  } catch (error) {
    req.unpipe().resume();
    await Promise.allSettled(saving);
    if ((error as NodeJS.ErrnoException).syscall) throw error;
    throw badRequest(`The body is not valid multipart/form-data: ${describeError(error)}`);
  }
  await Promise.allSettled(saving);
  await Promise.all(saving);
  if (refusal) throw refusal;
  return { ...argumentsOf(fields), file: files };
}

export async function readUpload(
  context: Context,
  path: string,
  limit: number,
): Promise<JsonObject & { file?: StagedFile }> {
  assertLength(context, limit + MULTIPART_FRAMING, tooLarge('A file', limit));
  const most = { fileSize: limit, files: 1, tooMany: 'Send one file per request' };
  const form = await readForm(context, () => path, most);
  const [file] = form.file;
  if (file?.refusal) throw file.refusal;
  return { ...form, file };
}

export async function readUploads(
  context: Context,
  folder: string,
  limit: number,
): Promise<JsonObject & { file: StagedPart[] }> {
  const largest = limit + BATCH_ALLOWANCE;
  const message = `A file may be at most ${describeSize(limit)}, and a batch ${describeSize(largest)}`;
  assertLength(context, largest, new StowageError('PAYLOAD_TOO_LARGE', message));
  await mkdir(folder);
  return readForm(context, (position) => join(folder, `${position}`), {
    fileSize: limit,
    files: MOST_BATCH_ITEMS,
    tooMany: `A batch has at most ${MOST_BATCH_ITEMS} files`,
  });
}
