import { z } from 'zod';
import { clamped, label, offset } from '../fields.js';
import { scopeArgument, shownScope } from '../scope.js';
import { declareTool } from './declaration.js';
import { entry, entryKey, relationships, resourceLink } from './entries.js';
import { VALUE_TYPES } from './objects.js';
import { locator } from './locator.js';

/** The lists that an overview holds beside the entries. */
export const OVERVIEW_GROUPS = ['entities', 'entityTypes', 'schemas', 'composites'] as const;

const schemaSummary = z
  .object({
    id: z.string(),
    object: z.string(),
    source: z.string(),
    mode: z.enum(['accreted', 'declared']),
    fields: z.array(z.object({ name: z.string(), type: z.enum([...VALUE_TYPES, 'mixed']) })),
  })
  .meta({ id: 'SchemaSummary' });

const compositeSummary = z
  .object({
    id: z.string(),
    compositeType: z.enum(['file', 'write']),
    fileName: z.string().optional(),
    path: z.string().optional(),
    chunkCount: z.number(),
    source: z.string(),
    scope: shownScope,
  })
  .meta({ id: 'CompositeSummary' });

const entitySummary = z
  .object({
    id: z.string(),
    name: z.string(),
    entityType: z.string(),
    mentions: z.number(),
    scope: shownScope,
  })
  .meta({ id: 'EntitySummary' });

const document = z
  .object({
    id: z.string(),
    source: z.string(),
    occurredAt: z.string(),
    fileName: z.string().optional(),
    path: z.string().optional(),
    lastPage: z.number().optional(),
    start: locator.optional().describe('Where in its file the first chunk of the text is.'),
    end: locator.optional().describe('Where its last chunk is.'),
    text: z.string(),
    nextOffset: z.number().optional().describe('If the text goes on: the offset of the rest.'),
  })
  .meta({ id: 'DocumentText' });

export const exploreTool = declareTool({
  name: 'wire_explore',
  title: 'Explore container',
  description:
    'Learn what this container holds, or fetch one entry by id. Mode "list" gives the newest ' +
    'entries and an overview of files, objects and entities; for the rest of a group in hasMore, ' +
    'call again with that "group" and its nextOffset as "offset". Mode "get" gives one entry ' +
    'with its relationships. Mode "read" gives the text of a whole document. To answer a question, use wire_search instead.',
  effect: 'reads',
  permission: 'viewer',
  credits: 1,
  onByDefault: ['mcp', 'rest'],
  input: z.object({
    mode: z
      .preprocess(
        (mode: 'list' | 'get' | 'read' | 'schema') => (mode === 'schema' ? 'list' : mode),
        z.enum(['list', 'get', 'read']),
      )
      .optional()
      .describe('Default "list".'),
    id: label
      .optional()
      .describe(
        'The entry to fetch. Required for "get" and "read", unless key is given. "read" also takes the id of a chunk or a file.',
      ),
    key: entryKey.optional().describe('For "get" and "read": the key that it was written with.'),
    tag: label.optional().describe('List only entries and composites with exactly this tag.'),
    group: z
      .enum(['entries', ...OVERVIEW_GROUPS])
      .optional()
      .describe('List only this group, paged by limit and offset. Files are "composites".'),
    limit: clamped(25, 1, 100, 'Entries, or items of the group, to list'),
    offset,
    page: z.int().min(1).optional().describe('For "read": only this page or slide.'),
    line: z.int().min(1).optional().describe('For "read": start at this line of a text file.'),
    seconds: z.number().min(0).optional().describe('For "read": start at this time of subtitles.'),
    innerFile: z.string().optional().describe('For "read": only this attachment or archived file.'),
    maxTokens: clamped(20_000, 100, 2_000_000, 'For "read": about the most text to return'),
    scope: scopeArgument,
  }),
  // Every key is optional, because the mode and the group decide which are present.
  output: z
    .object({
      entries: z.array(entry),
      count: z.number(),
      entryCount: z.number(),
      schemas: z.array(schemaSummary),
      composites: z.array(compositeSummary),
      entities: z.array(entitySummary),
      entityTypes: z.array(z.string()),
      hasMore: z
        .record(z.string(), z.boolean())
        .describe('The groups that were cut. "entries": too large for one page.'),
      nextOffset: z
        .record(z.string(), z.number())
        .describe('For each group that was cut, the offset of the rest.'),
      document,
      entry,
      relationships,
      resource_link: resourceLink,
    })
    .partial()
    .meta({ id: 'ExploreResult' }),
});

export type OverviewGroup = (typeof OVERVIEW_GROUPS)[number];
export type SchemaSummary = z.output<typeof schemaSummary>;
export type CompositeSummary = z.output<typeof compositeSummary>;
export type EntitySummary = z.output<typeof entitySummary>;
export type ExploreResult = z.output<typeof exploreTool.output>;
