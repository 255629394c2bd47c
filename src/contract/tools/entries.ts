import { z } from 'zod';
import { jsonObject, label } from '../fields.js';
import { shownScope } from '../scope.js';

/** The keys of an entry's properties that Stowage sets itself. */
export const SYSTEM_KEYS = ['_fields', '_compositeType', '_type', '_object'];

export const zonedTime = z
  .string()
  .optional()
  .describe('Its time with the UTC offset that it was written with, if that is not 0.');

export const entry = z
  .object({
    id: z.string(),
    content: z.string(),
    contentType: z.string(),
    source: z.string(),
    scope: shownScope,
    tags: z.array(z.string()),
    properties: jsonObject,
    createdAt: z.number().describe('Epoch milliseconds.'),
    occurredAt: zonedTime,
  })
  .meta({ id: 'Entry' });

/** A caller's name for an entry, which stands for its id. */
export const entryKey = label.min(1, 'must not be empty');

export const entrySummary = z
  .object({ id: z.string(), occurredAt: z.string(), content: z.string().describe('Shortened.') })
  .meta({ id: 'EntrySummary' });

export const edgeOrigin = z.enum(['inferred', 'declared', 'confirmed']);

export const direction = z.enum(['incoming', 'outgoing', 'both']);

const edge = z
  .object({ fromId: z.string(), toId: z.string(), type: z.string(), properties: jsonObject })
  .meta({ id: 'Edge' });

const edgeLists = z.object({ from: z.array(edge), to: z.array(edge) });

export const relationships = edgeLists
  .extend({
    byType: z.record(z.string(), edgeLists).describe('The same edges by type.'),
    truncated: z.boolean().optional(),
    nextOffset: z
      .number()
      .optional()
      .describe("If truncated: wire_navigate's offset for the rest."),
  })
  .meta({ id: 'Relationships' });

export const resourceLink = z
  .object({
    type: z.string(),
    uri: z.string(),
    name: z.string(),
    mimeType: z.string(),
    size: z.number(),
  })
  .meta({ id: 'ResourceLink' });

export type Entry = z.output<typeof entry>;
export type EntrySummary = z.output<typeof entrySummary>;
export type EdgeOrigin = z.output<typeof edgeOrigin>;
export type Direction = z.output<typeof direction>;
export type Relationships = z.output<typeof relationships>;
export type ResourceLink = z.output<typeof resourceLink>;
