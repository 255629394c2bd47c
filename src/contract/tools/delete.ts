import { z } from 'zod';
import { label, storableText } from '../fields.js';
import { scopeArgument } from '../scope.js';
import { declareTool } from './declaration.js';
import { entryKey } from './entries.js';

export const deleteTool = declareTool({
  name: 'wire_delete',
  title: 'Delete an entry',
  description:
    'Delete an entry for good, with its chunks and edges. Equal copies of it stay unless ' +
    'includeDuplicates is true. An unknown id answers deleted: false, so a retry is safe.',
  effect: 'destroys',
  permission: 'editor',
  credits: 0,
  onByDefault: ['mcp', 'rest'],
  input: z.object({
    entryId: label.optional().describe('The entry to delete. Required, unless key is given.'),
    key: entryKey.optional().describe('The key that it was written with.'),
    includeDuplicates: z.boolean().optional().describe('Also delete every equal copy.'),
    withLinked: z
      .strictObject({
        types: z.array(storableText.max(64)).min(1).max(10),
        direction: z.enum(['incoming']),
      })
      .optional()
      .describe('Also delete the entries, at most 500, whose links of these types point at it.'),
    scope: scopeArgument,
  }),
  inCustomTools: { requires: ['entryId'] },
  output: z
    .object({
      entryId: z.string(),
      workflowId: z.string(),
      deleted: z.boolean(),
      cascadedChunks: z.number(),
      duplicatesDeleted: z.number().optional(),
      linkedDeleted: z.array(z.string()).optional(),
    })
    .meta({ id: 'DeleteResult' }),
  publishedRequired: ['entryId', 'deleted'],
});

export type DeleteArguments = z.output<typeof deleteTool.input> & { entryId: string };
