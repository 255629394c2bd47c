// What a container tells its webhooks and streams. Events hold ids, counts and codes, never content.
import { z } from 'zod';
import { JOB_TYPE_NAMES } from './jobs.js';

export const EVENT_TYPES = ['workflow.completed', 'workflow.failed', 'source.synced'] as const;

const workflow = {
  workflowId: z.string(),
  workflowType: z.enum(JOB_TYPE_NAMES),
  fileId: z.string().nullable(),
};

const workflowEnded = z.object({
  ...workflow,
  status: z.enum(['completed', 'failed', 'cancelled']),
  errorCode: z.string().nullable(),
});

const sourceSynced = z.object({
  sourceId: z.string(),
  workflowId: z.string().nullable(),
  status: z.enum(['completed', 'failed', 'held']).describe('held: removals wait for an admin.'),
  added: z.number(),
  changed: z.number(),
  removed: z.number(),
  failed: z.number(),
  errorCode: z.string().nullable(),
});

const envelope = {
  id: z.string(),
  timestamp: z.string().meta({ format: 'date-time' }),
  containerId: z.string(),
};

const containerEvent = z
  .discriminatedUnion('type', [
    z.object({ ...envelope, type: z.literal('workflow.completed'), data: workflowEnded }),
    z.object({ ...envelope, type: z.literal('workflow.failed'), data: workflowEnded }),
    z.object({ ...envelope, type: z.literal('source.synced'), data: sourceSynced }),
  ])
  .meta({ id: 'ContainerEvent' });

export type EventType = (typeof EVENT_TYPES)[number];
export type ContainerEvent = z.input<typeof containerEvent>;
