import { z } from 'zod';
import { declareTool } from './declaration.js';
import { scopeArgument } from '../scope.js';

const count = z.number();

const status = z
  .object({
    containerId: z.string(),
    containerName: z.string(),
    is_ephemeral: z.boolean(),
    initialized: z.boolean(),
    initializationStatus: z.string(),
    paused: z.boolean(),
    ready: z.boolean(),
    counts: z.object({
      tools: count,
      composites: count,
      entityTypes: count,
      files: count,
      entries: z.object({ total: count, eligible: count, analyzed: count, pending: count }),
    }),
    analysis: z.object({
      inProgress: z.boolean(),
      cadence: z.enum(['automatic', 'manual']),
      lastError: z.string().optional(),
      lastErrorCode: z.string().optional(),
    }),
    indexing: z.object({
      pending: count.describe('0 means that search sees everything, with the right models.'),
      failed: count,
      oldestPendingSeconds: count,
      lastError: z.string().nullable(),
      lastErrorCode: z.string().nullable(),
    }),
    storage: z.object({
      usedBytes: count.describe('Files, entries and all that is derived from them.'),
      limitBytes: count,
    }),
    entries: count,
    vectors: count,
    tools: count,
    files: z.object({
      total: count,
      pending: count,
      processing: count,
      completed: count,
      failed: count,
    }),
  })
  .meta({ id: 'Status' });

export const statusTool = declareTool({
  name: 'wire_status',
  title: 'Container status',
  description: 'Counts of what this container holds, and how far indexing and analysis have come.',
  effect: 'reads',
  permission: 'viewer',
  credits: 0,
  worksDespite: ['pause', 'credits'],
  onByDefault: ['rest'],
  input: z.object({ scope: scopeArgument }),
  output: status,
  publishedRequired: ['containerId'],
});

export type Status = z.output<typeof status>;
