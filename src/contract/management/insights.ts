import { z } from 'zod';
import { defineEndpoints } from '../endpoint.js';
import { clamped, jsonObject } from '../fields.js';
import { CONTAINER } from '../paths.js';
import { edgeOrigin, entry } from '../tools/entries.js';
import { time, cursor, nextCursor } from './fields.js';
import { scopeName } from '../scope.js';

const optionalText = z.string().nullable();

const activityEvent = z
  .object({
    id: z.string(),
    at: time,
    type: z.string(),
    actor: z.object({
      type: z.enum(['user', 'key', 'agent', 'system']),
      id: optionalText,
      name: z.string(),
    }),
    transport: optionalText,
    tool: optionalText,
    ok: z.boolean(),
    credits: z.number(),
    durationMs: z.number().nullable(),
    resultIds: z.array(z.string()),
    summary: optionalText,
    details: jsonObject.nullable(),
  })
  .meta({ id: 'ActivityEvent' });

const throughputPeriod = z
  .object({
    startsAt: time,
    completed: z.number(),
    failed: z.number().describe('Or cancelled.'),
    backlog: z.number().describe('What still waited at its end.'),
  })
  .meta({
    id: 'ThroughputPeriod',
    description: 'Counts changes: entries written or deleted, and files.',
  });

const conflict = z
  .object({ id: z.string(), type: z.string(), origin: edgeOrigin, later: entry, earlier: entry })
  .meta({ id: 'Conflict' });

const objectProfile = z
  .object({
    name: z.string(),
    records: z.number(),
    sources: z.array(z.string()),
    fields: z.array(
      z.object({
        name: z.string(),
        type: z.string(),
        present: z.number().describe('Records that have it.'),
      }),
    ),
  })
  .meta({ id: 'ObjectProfile' });

export type ActivityEvent = z.input<typeof activityEvent>;
export type ThroughputPeriod = z.input<typeof throughputPeriod>;
export type Conflict = z.input<typeof conflict>;
export type ObjectProfile = z.input<typeof objectProfile>;

export const INSIGHT_ENDPOINTS = defineEndpoints(
  {
    listActivity: {
      method: 'get',
      path: `${CONTAINER}/activity`,
      summary: 'What happened in the last 90 days, newest first',
      input: z.object({
        limit: clamped(50, 1, 200, 'Events per page'),
        cursor,
        scope: scopeName.optional().describe('Only the events of this scope.'),
      }),
      output: z.object({ events: z.array(activityEvent), nextCursor }),
    },
    getThroughput: {
      method: 'get',
      path: `${CONTAINER}/throughput`,
      summary: 'Changes finished and waiting in each of the last 60 periods',
      input: z.object({ minutes: clamped(1, 1, 1440, 'Length of a period') }),
      output: z.array(throughputPeriod),
    },
    listConflicts: {
      method: 'get',
      path: `${CONTAINER}/conflicts`,
      summary: 'Entries that contradict or supersede an earlier one',
      input: z.object({
        limit: clamped(20, 1, 100, 'Pairs per page'),
        cursor,
        origin: edgeOrigin.optional().describe('"inferred" lists those that nobody has reviewed.'),
        scope: scopeName.optional().describe('Only the pairs that a call in this scope sees.'),
      }),
      output: z.object({ conflicts: z.array(conflict), nextCursor }),
    },
    listObjectProfiles: {
      method: 'get',
      path: `${CONTAINER}/objects`,
      summary: 'Each object with its fields, summed over its sources',
      output: z.array(objectProfile),
    },
  },
  { tag: 'Insights' },
);
