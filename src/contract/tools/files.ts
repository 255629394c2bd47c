import { z } from 'zod';
import { label } from '../fields.js';
import { declareTool } from './declaration.js';
import { citation, pathPrefix } from './paths.js';
import { fileAttributes, uploadOptions } from './upload-options.js';
import { scopeArgument, shownScope } from '../scope.js';

export const LARGEST_FILE_PAGE = 1000;

export const namedFile = z.object({
  fileId: label.describe("The file's id, as wire_files_list gives it."),
  scope: scopeArgument,
});

const fileProgress = z
  .object({
    stage: z.enum(['downloading', 'recognizing', 'transcribing', 'indexing', 'waiting']),
    done: z.number(),
    total: z.number(),
    unit: z.enum(['bytes', 'pages', 'seconds', 'chunks']),
    message: z.string().describe('The same in words. While it is `waiting`, what for.'),
  })
  .meta({ id: 'FileProgress' });

export const fileSummary = z
  .object({
    id: z.string(),
    name: z.string(),
    path: z.string().optional(),
    ...citation.shape,
    scope: shownScope,
    size: z.number(),
    mimeType: z.string(),
    uploadedAt: z.string(),
    processingStatus: z.enum(['pending', 'processing', 'complete', 'skipped', 'failed']),
    chunkCount: z.number().nullable(),
    entryId: z.string().describe('Its composite, from which wire_navigate reaches the chunks.'),
    replaces: z
      .string()
      .optional()
      .describe('The version that stays in use until this one is complete.'),
    workflowId: z.string().optional(),
    progress: fileProgress.optional(),
    readerVersion: z
      .string()
      .optional()
      .describe('The version of what read it, with those of OCR and speech to text.'),
    error: z.string().optional(),
    warnings: z.array(z.string()).optional(),
  })
  .meta({ id: 'FileSummary' });

export const fileDetails = fileSummary.extend(fileAttributes.shape).meta({ id: 'FileDetails' });

/** What an upload adds to its answer when it has waited. */
const outcomeOfWait = fileSummary
  .pick({ chunkCount: true, error: true, warnings: true })
  .partial().shape;

export const uploadReceipt = fileSummary
  .pick({ id: true, name: true, path: true, size: true, uploadedAt: true, workflowId: true })
  .extend({
    processingStatus: fileSummary.shape.processingStatus,
    unchanged: z.boolean().optional().describe('The path had these bytes, so this is that file.'),
    ...outcomeOfWait,
  })
  .meta({ id: 'UploadReceipt' });

export const filesListTool = declareTool({
  name: 'wire_files_list',
  title: 'List files',
  description: 'List the uploaded files, newest first, with the state of their processing.',
  effect: 'reads',
  permission: 'viewer',
  credits: 0,
  onByDefault: ['rest'],
  listKey: 'files',
  input: z.object({
    name: label.optional().describe('Only files with exactly this name.'),
    pathPrefix: pathPrefix.optional().describe('Only files whose path starts with this.'),
    limit: z
      .number()
      .optional()
      .describe(`At most this many, up to ${LARGEST_FILE_PAGE}. Default: all.`),
    cursor: label.optional().describe('The id of the last file of the previous page.'),
    scope: scopeArgument,
  }),
  output: z.array(fileSummary),
});

export const filesUploadTool = declareTool({
  name: 'wire_files_upload',
  title: 'Upload a file',
  description:
    'Upload a small file, or one at a URL. It is turned into searchable entries in the background; ' +
    'wire_files_list shows how far that has come.',
  effect: 'adds',
  reachesOutside: true,
  event: 'file.uploaded',
  permission: 'editor',
  credits: 0,
  onByDefault: ['rest'],
  input: z.object({
    name: label
      .optional()
      .describe(
        'The file name, needed without "url" or "path". Its extension selects the processing.',
      ),
    content: z.string().optional().describe('The content as text.'),
    contentBase64: z.string().optional().describe('The content as base64, instead of "content".'),
    mimeType: label.optional().describe('Used only when the name has no extension.'),
    ...uploadOptions.shape,
  }),
  output: z.object({
    id: z.string(),
    name: z.string(),
    path: z.string().optional(),
    status: z
      .enum(['processing', 'stored', 'unchanged', 'complete', 'failed'])
      .describe(
        '"stored": it can only be downloaded. "unchanged": the path had these bytes. The last two only with "wait".',
      ),
    ...outcomeOfWait,
    workflowId: z.string().optional(),
  }),
});

export const filesDeleteTool = declareTool({
  name: 'wire_files_delete',
  title: 'Delete a file',
  description: 'Delete an uploaded file for good, with every entry that was made from it.',
  effect: 'destroys',
  event: 'file.deleted',
  permission: 'editor',
  credits: 0,
  onByDefault: ['rest'],
  input: namedFile,
  output: z
    .object({
      message: z.string(),
      fileId: z.string(),
      entriesDeleted: z.number(),
      workflowId: z.string(),
    })
    .meta({ id: 'FileDeletion' }),
});

export type FileProgress = z.output<typeof fileProgress>;
export type FileSummary = z.output<typeof fileSummary>;
export type UploadReceipt = z.output<typeof uploadReceipt>;
