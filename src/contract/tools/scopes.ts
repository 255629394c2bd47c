import { z } from 'zod';
import { clamped, label } from '../fields.js';
import { scopeName } from '../scope.js';

const scopeSummary = z
  .object({
    scope: z.string(),
    entries: z.number().describe('Its notes, records and chunks.'),
    files: z.number(),
  })
  .meta({ id: 'ScopeSummary' });

export const scopePageRequest = z.object({
  limit: clamped(100, 1, 1000, 'Scopes per page'),
  cursor: label.optional().describe('nextCursor of the previous page.'),
});

export const scopePage = z.object({
  scopes: z.array(scopeSummary),
  nextCursor: z.string().nullable(),
});

export const namedScope = z.object({ scope: scopeName });

export const scopeErasure = scopeSummary
  .extend({ workflowId: z.string() })
  .describe('The counts are what the scope held when the request came.');

export type ScopeSummary = z.output<typeof scopeSummary>;
