import { createWriteStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { finished, pipeline } from 'node:stream/promises';
import busboy from 'busboy';
import type { Context } from 'koa';
import { groupBy } from '../common/collections.js';
import { describeError, StowageError } from '../common/errors.js';
import { throttleUpload } from '../common/event-loop.js';
import type { JsonObject } from '../contract/json.js';
import { resemblesScope } from '../contract/scope-spelling.js';
import { unescapeFileName } from '../domain/content/files/file-name.js';
import type { StagedFile } from '../domain/content/ingestion/upload-file.js';
import { badRequest, tooLarge } from './request-body.js';
import { ownerOf } from './request-memory.js';

const MULTIPART_FRAMING = 64 * 1024;
const LARGEST_FIELD = 256 * 1024;
const MOST_PARTS = 200;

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

/** Streams the part named `file` to the path. Every other part becomes an argument. */
export async function readUpload(
  context: Context,
  path: string,
  limit: number,
): Promise<JsonObject & { file: StagedFile }> {
  const { req } = context;
  if (req.headers['content-length'] === undefined) {
    throw new StowageError('LENGTH_REQUIRED', 'An upload needs a Content-Length header');
  }
  if (context.request.length > limit + MULTIPART_FRAMING) throw tooLarge('A file', limit);

  const fields: Field[] = [];
  let file: StagedFile | undefined;
  let refusal: StowageError | undefined;
  let saving: Promise<void> | undefined;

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

  try {
    // Busboy reports what reaches a limit, so each is one past ours.
    const limits = { fileSize: limit + 1, fieldSize: LARGEST_FIELD + 1, parts: MOST_PARTS + 1 };
    const parser = busboy({ headers: req.headers, defParamCharset: 'utf8', limits });
    parser.on('partsLimit', () => (refusal = badRequest(`Send at most ${MOST_PARTS} form fields`)));
    parser.on('field', (name, value, { valueTruncated }) => takeField(name, value, valueTruncated));
    parser.on('file', (name, bytes, { filename, mimeType }) => {
      if (name === 'file' && file) refusal = badRequest('Send one file per request');
      if (name !== 'file' || file) return takeAttachedField(name, bytes);
      file = { localPath: path, name: unescapeFileName(filename ?? ''), statedType: mimeType };
      bytes.on('limit', () => (refusal = tooLarge('A file', limit)));
      saving = pipeline(
        bytes,
        (chunks) => throttleUpload(ownerOf(context), chunks),
        createWriteStream(path),
      );
      saving.catch((error: Error) => parser.destroy(error));
    });
    // Not a pipeline, which would close the connection before a refusal could be sent.
    req.on('error', (error) => parser.destroy(error));
    await finished(req.pipe(parser));
  } catch (error) {
    req.unpipe().resume();
    await saving?.catch(() => undefined);
    if ((error as NodeJS.ErrnoException).syscall) throw error;
    throw badRequest(`The body is not valid multipart/form-data: ${describeError(error)}`);
  }
  await saving;
  if (!file) throw badRequest('The multipart body has no file in a part named "file"');
  if (refusal) throw refusal;
  return { ...argumentsOf(fields), file };
}
