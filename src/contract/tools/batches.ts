// Many files in one request, and what a client needs to keep a prefix equal to a folder.
import { z } from 'zod';
import { defineEndpoints } from '../endpoint.js';
import { label, storableText } from '../fields.js';
import { CONTAINER_API } from '../paths.js';
import { scopeArgument } from '../scope.js';
import { fileSummary } from './files.js';
import { syncPrefix } from './sync.js';
import { fileAttributes, waitForFiles } from './upload-options.js';

/** Of files, renames and deletions together. */
export const MOST_BATCH_ITEMS = 500;

const folderId = z
  .string()
  .regex(/^[\w-]{1,100}$/, 'must be 1 to 100 letters, digits, "_" or "-"')
  .describe("An id of the client's choice that stands for the folder.");

const syncedFolder = z.object({ prefix: syncPrefix, folderId });
const claim = z.object({ prefix: z.string(), label: z.string() }).meta({ id: 'PrefixClaim' });

/** A path here is checked when it is used, so that a bad one fails alone. */
const path = storableText.normalize();

const batchArguments = z.object({
  files: z
    .array(z.object({ path: path.optional(), replaces: label.optional() }))
    .optional()
    .describe('JSON: one item for each part named "file", in the same order.'),
  renames: z
    .array(z.object({ from: path, to: path }))
    .optional()
    .describe('JSON: files to give another path.'),
  deletions: z.array(path).optional().describe('JSON: the paths of files to delete.'),
  sync: syncedFolder.optional().describe('JSON: the claim under which all this is stored.'),
  ...fileAttributes.shape,
  wait: waitForFiles,
  scope: scopeArgument,
});

const batchOutcome = z
  .object({
    result: z.enum(['added', 'changed', 'unchanged', 'renamed', 'deleted', 'absent', 'refused']),
    file: fileSummary.optional(),
    error: z.object({ code: z.string(), message: z.string() }).optional(),
  })
  .meta({ id: 'BatchOutcome' });

const listedPath = z
  .object({
    path: z.string(),
    fileId: z.string(),
    size: z.number(),
    sha256: z.string().describe('Of its bytes, in hex.'),
    processingStatus: fileSummary.shape.processingStatus,
    isSynced: z.boolean().describe('Whether a sync from this folder stored it.'),
  })
  .meta({ id: 'ListedPath' });

const pathListing = z.object({
  prefix: z.string().describe('As it is stored: empty, or ending in "/".'),
  isClaimed: z.boolean().describe('Whether this folder holds the prefix.'),
  rivals: z.array(claim).describe('Other claims at, above or below the prefix.'),
  largestFile: z.number().describe('The most bytes that this caller may send as one file.'),
  files: z.array(listedPath).describe('The newest version of each path.'),
});

export const BATCH_ENDPOINTS = defineEndpoints(
  {
    storeFiles: {
      method: 'post',
      path: `${CONTAINER_API}/files/batch`,
      summary: `Upload, rename and delete up to ${MOST_BATCH_ITEMS} files; a bad one fails alone`,
      takes: 'multipart',
      takesManyFiles: true,
      takesIdempotencyKey: true,
      input: batchArguments,
      output: z.object({
        files: z.array(batchOutcome),
        renames: z.array(batchOutcome),
        deletions: z.array(batchOutcome),
      }),
    },
    awaitFiles: {
      method: 'post',
      path: `${CONTAINER_API}/files/wait`,
      summary: 'These files, once each is searchable or has failed. Deleted ones are left out',
      input: z.object({
        fileIds: z.array(label).max(MOST_BATCH_ITEMS),
        wait: waitForFiles,
        scope: scopeArgument,
      }),
      output: z.object({ files: z.array(fileSummary) }),
    },
    listPaths: {
      method: 'get',
      path: `${CONTAINER_API}/paths`,
      summary: 'The paths under a prefix with their checksums, and who syncs it',
      input: z.object({
        prefix: syncPrefix,
        folderId: folderId.optional(),
        takeOver: z.boolean().optional().describe('List it as it would be after a take-over.'),
        scope: scopeArgument,
      }),
      output: pathListing,
    },
    claimPrefix: {
      method: 'post',
      path: `${CONTAINER_API}/paths/claim`,
      summary: 'Reserve a prefix for the syncs of one folder',
      input: syncedFolder.extend({
        label: label.min(1).describe('Names the folder to whoever is refused the prefix.'),
        takeOver: z.boolean().optional().describe("End rival claims. A source's needs an admin."),
        scope: scopeArgument,
      }),
      output: claim.extend({ takenOver: z.array(claim) }),
    },
  },
  { tag: 'Files' },
);

export type BatchArguments = z.output<typeof batchArguments>;
export type BatchOutcome = z.output<typeof batchOutcome>;
export type PathListing = z.output<typeof pathListing>;
