// What a container tells its webhooks and streams. Events hold ids, counts and codes, never content.
import { z } from 'zod';
import { defineEndpoints } from './endpoint.js';
import { JOB_TYPE_NAMES } from './jobs.js';
import { CONTAINER_API } from './paths.js';
import { scopeArgument } from './scope.js';

export const EVENT_TYPES = ['workflow.completed', 'workflow.failed', 'source.synced'] as const;

const workflow = {
  workflowId: z.string(),
  workflowType: z.enum(JOB_TYPE_NAMES),
  fileIds: z.array(z.string()).describe('Small files that are uploaded together share a workflow.'),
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
  renamed: z.number(),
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

const workflowProgress = z.object({
  ...workflow,
  step: z.string().nullable(),
  progress: z
    .object({ stage: z.string(), done: z.number(), total: z.number(), unit: z.string() })
    .nullable()
    .describe('Of files.'),
  errorCode: z.string().nullable().describe('What is holding it up.'),
});

const streamMessage = z
  .union([
    containerEvent,
    z.object({ type: z.literal('workflow.progress'), data: workflowProgress }),
    z
      .object({ type: z.literal('stream.position'), id: z.string() })
      .describe('Where to resume. It is sent at the start, and then as a heartbeat.'),
    z
      .object({ type: z.literal('stream.gap'), data: z.object({ message: z.string() }) })
      .describe('Events may have been missed, as they are kept for 7 days.'),
  ])
  .meta({ id: 'StreamMessage' });

/** The position before a container's first event. */
export const BEGINNING = '0';
/** Of a position that is no event's id. */
export const POSITION_PREFIX = 'pos_';

const STREAMED_TYPES = [...EVENT_TYPES, 'workflow.progress'] as const;
const streamedTypes = z.array(z.enum(STREAMED_TYPES)).min(1);

export const streamOptions = z.object({
  after: z
    .string()
    .regex(/^(0|evt_[\da-f]{32}|pos_[\w-]{1,200})$/, "must be a message's id, or 0")
    .optional()
    .describe('Resume after this message, or with 0 from the oldest. A Last-Event-ID header wins.'),
  types: z
    .union(
      [
        streamedTypes,
        z
          .string()
          .transform((list) => list.split(','))
          .pipe(streamedTypes),
      ],
      `must be some of ${STREAMED_TYPES.join(',')}`,
    )
    .optional()
    .describe('Only these, separated by commas. Default: all.'),
  scope: scopeArgument,
});

export const EVENT_ENDPOINTS = defineEndpoints({
  streamEvents: {
    method: 'get',
    path: `${CONTAINER_API}/events`,
    tag: 'Events',
    summary: "The container's events and the progress of its jobs, as server-sent events",
    input: streamOptions,
    output: streamMessage,
    answers: 'events',
  },
});

export type WorkflowProgress = z.input<typeof workflowProgress>;
export type StreamMessage = z.input<typeof streamMessage>;
export type EventType = (typeof EVENT_TYPES)[number];
export type ContainerEvent = z.input<typeof containerEvent>;
