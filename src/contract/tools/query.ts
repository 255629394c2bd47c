import { z } from 'zod';
import { byteLength, storableText } from '../fields.js';
import { declareTool } from './declaration.js';
import { scopeArgument } from '../scope.js';

const LONGEST_STATEMENT = 100_000;
const MOST_PARAMETERS = 64;
const LONGEST_PARAMETER = 4096;

const parameter = z
  .union(
    [z.string(), z.number(), z.boolean(), z.null()],
    'must be a string, number, boolean or null',
  )
  .refine(
    (value) => typeof value !== 'string' || byteLength(value) <= LONGEST_PARAMETER,
    `must have at most ${LONGEST_PARAMETER} bytes`,
  );

export const queryTool = declareTool({
  name: 'wire_query',
  title: 'Query records (SQL)',
  description:
    'Run one read-only SQLite SELECT over records. Use it when the answer is a total, average, ' +
    'count, grouping or exact condition over many records. Begin with SELECT * FROM fields: each ' +
    'object there is a table and each name a column, and present < seen means that some records ' +
    'lack the field. Tables also have _entry_id, for wire_navigate, and _source. Output stops at ' +
    '200 rows, so aggregate. Added functions: wire_distance_km(lat1, lng1, lat2, lng2), ' +
    'wire_rrule_occurs(rrule, dtstart, from, to), wire_rrule_between(rrule, dtstart, from, to' +
    '[, limit]) and wire_rrule_next(rrule, dtstart, after).',
  effect: 'reads',
  permission: 'viewer',
  credits: 1,
  onByDefault: [],
  input: z.strictObject({
    sql: storableText.max(LONGEST_STATEMENT).describe('One SELECT, or WITH … SELECT.'),
    params: z
      .array(parameter)
      .max(MOST_PARAMETERS)
      .optional()
      .describe('Values for ? or ?1, ?2, …, in order.'),
    scope: scopeArgument,
  }),
  output: z
    .object({
      columns: z.array(z.string()),
      rows: z.array(z.array(z.union([z.string(), z.number(), z.null()]))),
      rowCount: z.number(),
      truncated: z.boolean(),
    })
    .meta({ id: 'QueryResult' }),
});

export type QueryParameter = z.output<typeof parameter>;
export type QueryResult = z.output<typeof queryTool.output>;
