import { z } from 'zod';
import { label } from '../fields.js';
import { scopeArgument } from '../scope.js';
import { pathPrefix } from './paths.js';
import { tableOptions } from './table-options.js';

export const MOST_REPROCESSED = 100;

const FILE_SELECTIONS = ['outdated', 'failed', 'skipped', 'complete'] as const;

export const reprocessRequest = z.object({
  fileIds: z
    .array(label)
    .min(1)
    .max(MOST_REPROCESSED)
    .optional()
    .describe('Read these files again, whatever read them. Table options need it.'),
  select: z
    .array(z.enum(FILE_SELECTIONS))
    .min(1)
    .optional()
    .describe(
      'Without fileIds: the files that are any of these. "outdated" ones were read, or skipped, ' +
        'by an earlier version or with other OCR or speech settings. Default: outdated and failed.',
    ),
  pathPrefix: pathPrefix.optional().describe('Without fileIds: only files whose path starts so.'),
  cursor: label.optional().describe('The nextCursor of the previous call.'),
  dryRun: z.boolean().optional().describe('Only list the files.'),
  ...tableOptions.shape,
  scope: scopeArgument,
});

const reprocessedFile = z
  .object({
    id: z.string(),
    name: z.string(),
    path: z.string().optional(),
    result: z
      .enum(['started', 'selected', 'unreadable', 'refused'])
      .describe('"selected" in a dry run. "unreadable": there is still no reader for its type.'),
    workflowId: z.string().optional(),
    error: z.string().optional().describe('Why it was refused, or is unreadable.'),
  })
  .meta({ id: 'ReprocessedFile' });

export const reprocessResult = z.object({
  files: z.array(reprocessedFile),
  nextCursor: z.string().nullable().describe('Call again with it until it is null.'),
});

export type ReprocessRequest = z.output<typeof reprocessRequest>;
export type ReprocessedFile = z.output<typeof reprocessedFile>;
