import { z } from 'zod';
import { isoTimestamp, jsonObject, label, offset, storableText } from '../fields.js';
import { scopeArgument, shownScope } from '../scope.js';
import { declareTool } from './declaration.js';
import { direction, entrySummary, zonedTime } from './entries.js';
import { fieldFilters, fieldName, fieldOrder } from './field-filters.js';
import { locator } from './locator.js';
import { citation, pathPrefix } from './paths.js';

export const MOST_MATCHES = 100;
const LONGEST_QUERY = 100_000;

const objectNames = z.array(label).min(1).max(20);
const recordKeys = { object: z.string().optional(), fields: jsonObject.optional() };

const match = z
  .object({
    id: z.string(),
    score: z.number().describe('From 0 to 1; higher is better.'),
    content: z.string(),
    excerpted: z.boolean().optional().describe('content was cut to fit maxTokens.'),
    part: z
      .object({ id: z.string().optional(), index: z.number(), count: z.number().optional() })
      .optional()
      .describe(
        'If present, content is only this part of a large entry. wire_explore gets the entry whole; the "siblings" of part.id in wire_navigate are the parts around it.',
      ),
    source: z.string(),
    scope: shownScope,
    ...recordKeys,
    fields_truncated: z.boolean().optional(),
    properties: jsonObject.describe("Its metadata, and a record's _object and _fields."),
    properties_truncated: z
      .boolean()
      .optional()
      .describe('Some were too large: wire_explore gets them.'),
    distance_km: z.number().optional(),
    matchedVia: z
      .array(
        z.object({
          id: z.string(),
          type: z.string(),
          score: z.number(),
          content: z.string(),
          ...recordKeys,
        }),
      )
      .optional(),
    provenance: z.object({
      source: z.string(),
      sourceFileId: z.string().optional(),
      fileName: z.string().optional(),
      path: z.string().optional(),
      ...citation.shape,
      chunkIndex: z.number().optional(),
      totalChunks: z.number().optional(),
      sectionHeader: z.string().optional(),
      chunkSummary: z.string().optional(),
      ...locator.shape,
      ingestedAt: z.string(),
      occurredAt: zonedTime,
      tags: z.array(z.string()),
      contentType: z.string(),
    }),
    _meta: z.object({
      wire: z.object({
        navigate: z.object({
          hasSiblings: z.number(),
          relationshipTypes: z.record(z.string(), z.number()),
        }),
        supersededBy: z.string().optional().describe('A later entry that replaces this one.'),
        later: z
          .array(entrySummary)
          .optional()
          .describe('Later entries that may be on the same subject, the likeliest update first.'),
        history: z.array(entrySummary).optional().describe('Its versions, from first to last.'),
        ranking: z
          .object({
            keywords: z.number(),
            vectors: z.number(),
            parts: z.record(z.string(), z.number()),
          })
          .optional(),
        duplicates: z.number().optional(),
        firstSeenAt: z.string().optional(),
        mostRecentAt: z.string().optional(),
        instanceId: z.string().optional(),
        versions: z.array(z.object({ source: z.string(), ingestedAt: z.string() })).optional(),
      }),
    }),
  })
  .meta({ id: 'Match' });

export const searchTool = declareTool({
  name: 'wire_search',
  title: 'Search',
  description:
    'Find the passages and entries that answer a natural-language question, by meaning and by ' +
    "keyword. Each match's _meta.wire says what wire_navigate would find from it, and its " +
    '"later" holds newer entries that may be on the same subject: judge whether one outdates it. ' +
    'Equal entries come back once: "duplicates" shows how often something happened, and navigating ' +
    '"instanceId" gives its timeline.',
  effect: 'reads',
  permission: 'viewer',
  credits: 5,
  onByDefault: ['mcp', 'rest'],
  input: z.object({
    query: z
      .string()
      .max(LONGEST_QUERY)
      .optional()
      .describe(
        'Plain words. There is no query syntax. Without it, "filters" lists the newest first.',
      ),
    limit: z.number().optional().describe('Matches to return. Default 10, from 1 to 100.'),
    topK: z.number().optional().describe('Another name for limit.'),
    offset: offset.describe(`Matches to skip; with a query, among the best ${MOST_MATCHES}.`),
    minScore: z.number().min(0).max(1).optional().describe('Leave out matches that score lower.'),
    maxTokens: z
      .number()
      .min(50)
      .optional()
      .describe('Fit the result to this, by cutting passages to their best sentences.'),
    filters: fieldFilters
      .optional()
      .describe(
        "Conditions that must all hold, on metadata, a record's fields or the keys of JSON content.",
      ),
    tags: z.array(label).max(100).optional().describe('Only entries with all of these tags.'),
    source: label.optional().describe('Only entries with exactly this source.'),
    pathPrefix: pathPrefix.optional().describe('Only files whose path starts with this.'),
    after: isoTimestamp.optional().describe('Only entries from this ISO 8601 time on.'),
    before: isoTimestamp.optional().describe('Only entries before this ISO 8601 time.'),
    asOf: isoTimestamp.optional().describe('Answer as things stood at this ISO 8601 time.'),
    history: z.boolean().optional().describe('Give each match its earlier and later versions.'),
    object: z
      .union([label, objectNames], 'must be a name or an array of 1 to 20 names')
      .optional()
      .describe('Only records of these objects.'),
    near: z
      .object({
        lat: z.number().min(-90).max(90),
        lng: z.number().min(-180).max(180),
        radius_km: z.number().positive().optional(),
      })
      .optional()
      .describe('A place. With radius_km, only records within it. Without a query, nearest first.'),
    matchLinked: z
      .strictObject({
        objects: objectNames,
        types: z.array(storableText.max(64)).min(1).max(10).optional(),
        direction: direction.optional(),
      })
      .optional()
      .describe(
        'Also search these objects, and return the records that their hits are linked with.',
      ),
    mode: label
      .optional()
      .describe('"list" needs no query or filter; "get" fetches "id". Any other searches.'),
    id: label.optional().describe('For "get": an id or a key.'),
    entityType: label
      .optional()
      .describe('Only this object, or entries whose field "type" is this.'),
    orderBy: fieldOrder.optional().describe('Without a query: list by this field.'),
    fields: z
      .array(fieldName)
      .min(1)
      .max(100)
      .optional()
      .describe('Return only these keys of JSON content and properties.'),
    explain: z.boolean().optional().describe('Say why each match ranks where it does.'),
    scope: scopeArgument,
  }),
  output: z
    .object({
      query: z.string(),
      matches: z.array(match),
      totalCount: z.number(),
      truncated: z.boolean().optional().describe('Further matches were left out for their size.'),
      nextOffset: z
        .number()
        .optional()
        .describe('If truncated, or if a list goes on: the offset of the rest.'),
      ignoredArguments: z.array(z.string()).optional(),
    })
    .meta({ id: 'SearchResult' }),
});

export type Match = z.output<typeof match>;
export type SearchResult = z.output<typeof searchTool.output>;
