import { z } from 'zod';
import { jsonObject, label, storableText, uuid, zonedTimestamp } from '../fields.js';
import { scopeArgument } from '../scope.js';
import { declareTool } from './declaration.js';
import { edgeOrigin, entryKey, entrySummary } from './entries.js';
import { objectName } from './objects.js';

export const LARGEST_BATCH = 1000;

const link = z.strictObject({
  to: label.describe('The id of an entry in this container.'),
  type: z.string().regex(/^[a-z0-9_:-]{1,64}$/, 'must be 1 to 64 of a-z, 0-9, "_", ":" and "-"'),
  properties: jsonObject.optional(),
});

const entryIds = z.array(label).max(100);

export const writeArguments = z.object({
  content: z
    .union(
      [storableText, jsonObject, z.array(z.unknown())],
      'must be a string, an object or an array',
    )
    .optional()
    .describe(
      'Text, Markdown or structured data. Long text is split into chunks. Required, except with update.',
    ),
  tags: z.array(label).max(100).optional().describe('Labels to filter by.'),
  metadata: jsonObject.optional().describe('Any keys and values; returned as "properties".'),
  source: label.optional().describe('Where this came from.'),
  occurredAt: zonedTimestamp
    .optional()
    .describe('When it happened, in ISO 8601 with your UTC offset. Default: now.'),
  object: objectName
    .optional()
    .describe('Makes the entry a record of this kind, which wire_query sees as a table.'),
  fields: jsonObject
    .optional()
    .describe("The record's values. Default: the keys of content, if that is an object."),
  id: uuid.optional().describe('A UUID of your choice. Writing it again replaces that entry.'),
  key: entryKey
    .optional()
    .describe(
      'A name of your choice, such as "user/timezone", in place of id. Writing under a used key replaces its entry, and keeps no history.',
    ),
  update: z
    .boolean()
    .optional()
    .describe('With id or key: change only the arguments sent, and keep the rest.'),
  supersedes: entryIds
    .optional()
    .describe('Ids of all the entries that this one makes outdated. They stay as history.'),
  rejects: entryIds
    .optional()
    .describe('Ids of entries that this one was wrongly found to supersede or contradict.'),
  links: z.array(link).max(32).optional().describe('Edges from this entry to others.'),
  scope: scopeArgument,
});

export type WriteArguments = z.output<typeof writeArguments>;

export const singleWriteArguments = writeArguments.extend({
  similar: z
    .boolean()
    .optional()
    .describe('List earlier entries that this may outdate. Default: true over MCP only.'),
});

export const writeTool = declareTool({
  name: 'wire_write',
  title: 'Write an entry',
  description:
    'Store a note or structured data in this container. It is durable once this call returns. ' +
    'Write one self-contained fact or document per call, with enough context to be understood ' +
    'when it is found later. For things to count or add up, give "object" and "fields", and ' +
    'reuse one object name for all records of a kind. When a fact changes, write the new one with ' +
    '"supersedes". If the result\'s "similar" shows an entry that is now outdated, call again with ' +
    'just id, update: true and supersedes.',
  effect: 'adds',
  permission: 'editor',
  credits: 0,
  onByDefault: ['mcp', 'rest'],
  input: singleWriteArguments,
  inCustomTools: { requires: ['content'], lacks: ['update', 'similar'] },
  output: z
    .object({
      entryId: z.string(),
      workflowId: z.string(),
      message: z.string(),
      status: z.string(),
      chunks: z.number(),
      links: z.number().optional(),
      object: z.string().optional(),
      unknownFields: z.array(z.string()).optional(),
      similar: z.array(entrySummary).optional(),
    })
    .meta({ id: 'WriteResult' }),
  publishedRequired: ['entryId'],
});

export const batchArguments = z.object({
  entries: z.array(writeArguments).min(1).max(LARGEST_BATCH),
  scope: scopeArgument.describe('Of all the entries. Without it, each may have its own.'),
});

export const writeReceipt = z
  .object({
    entryIds: z.array(z.string()),
    workflowId: z.string(),
    records: z
      .array(
        z.object({
          entryId: z.string(),
          object: z.string(),
          unknownFields: z.array(z.string()).optional(),
        }),
      )
      .optional()
      .describe('One item for each entry that is a record. Absent if none is.'),
  })
  .meta({ id: 'WriteReceipt' });

export type WriteReceipt = z.output<typeof writeReceipt>;

export const edgeReview = z.object({
  fromId: label.describe('The entry that the edge starts at: the later one.'),
  toId: label,
  verdict: z.enum(['confirm', 'reject']),
  scope: scopeArgument,
});

export const reviewedEdge = z
  .object({
    fromId: z.string(),
    toId: z.string(),
    type: z.string().nullable().describe('Null if a rejected pair had no edge.'),
    status: z.enum([...edgeOrigin.exclude(['inferred']).options, 'rejected']),
  })
  .meta({ id: 'ReviewedEdge' });

export type EdgeReview = z.output<typeof edgeReview>;
export type ReviewedEdge = z.output<typeof reviewedEdge>;
