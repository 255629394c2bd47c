import { z } from 'zod';
import { byteLength, clamp, jsonObject, label } from '../fields.js';
import { SYSTEM_KEYS } from './entries.js';
import { filePath } from './paths.js';
import { tableOptions } from './table-options.js';
import { writeArguments } from './write.js';
import { scopeArgument } from '../scope.js';
import { webUrl } from '../source-kinds.js';

/** A file's metadata is shown with each of its entries, so a page repeats it many times. */
const LARGEST_METADATA_KILOBYTES = 64;

const metadata = jsonObject
  .refine(
    (value) => byteLength(JSON.stringify(value)) <= LARGEST_METADATA_KILOBYTES * 1024,
    `must be at most ${LARGEST_METADATA_KILOBYTES} KB of JSON`,
  )
  .refine(
    (value) => !SYSTEM_KEYS.some((key) => Object.hasOwn(value, key)),
    `must not use a system key: ${SYSTEM_KEYS.join(', ')}`,
  );

/** What an uploader says about a file: what its entries show, and how its tables are written. */
export const fileAttributes = z.object({
  source: writeArguments.shape.source.describe('Where it came from. Default: "file:<name>".'),
  tags: writeArguments.shape.tags.describe('Labels to filter by, put on each of its entries.'),
  metadata: metadata.optional().describe('Any keys and values; in the "properties" of each entry.'),
  ...tableOptions.shape,
});

const LONGEST_WAIT_SECONDS = 300;
/** Less than proxies and MCP clients allow a request. */
const USUAL_WAIT_SECONDS = 50;

export const waitForFiles = z
  .union([z.number(), z.boolean()])
  .optional()
  .describe(
    `Seconds to hold the answer until it is searchable, up to ${LONGEST_WAIT_SECONDS}. true: ${USUAL_WAIT_SECONDS}.`,
  )
  .transform((wait = 0) =>
    clamp(wait === true ? USUAL_WAIT_SECONDS : Number(wait), 0, LONGEST_WAIT_SECONDS),
  );

/** All that may be sent beside a file: as form fields, or as arguments of the upload tool. */
export const uploadOptions = z.object({
  url: webUrl.optional().describe('A page or file for the server to fetch, in place of the bytes.'),
  ...fileAttributes.shape,
  path: filePath
    .optional()
    .describe('Such as "docs/guide.md". Uploading to it again replaces the file, if it changed.'),
  replaces: label
    .optional()
    .describe('A file to delete once this one is complete. What was sent with it carries over.'),
  wait: waitForFiles,
  scope: scopeArgument,
});

export type FileAttributes = z.output<typeof fileAttributes>;
export type UploadOptions = Omit<z.output<typeof uploadOptions>, 'url' | 'wait'>;
