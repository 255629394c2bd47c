import { z } from 'zod';
import { defineEndpoints } from '../endpoint.js';
import { EVENT_TYPES } from '../events.js';
import { clamped, storableText } from '../fields.js';
import { JOB_TYPE_NAMES } from '../jobs.js';
import { CONTAINER } from '../paths.js';
import { cursor, nextCursor, time } from './fields.js';

const WEBHOOKS = `${CONTAINER}/webhooks` as const;
const WEBHOOK = `${WEBHOOKS}/:webhookId` as const;

const events = z.array(z.enum(EVENT_TYPES)).min(1).max(20);
const workflowTypes = z.array(z.enum(JOB_TYPE_NAMES)).min(1).max(50).nullable();

const newWebhook = z
  .object({
    url: storableText.trim().describe('An https URL that the outbound address policy allows.'),
    description: storableText.max(200).nullish(),
    events: events.optional().describe('Default: all.'),
    workflowTypes: workflowTypes
      .optional()
      .describe('Send workflow events only for these types. Default, and null: for all.'),
  })
  .meta({ id: 'NewWebhook' });

const webhookUpdate = newWebhook.partial().extend({
  enabled: z.boolean().optional().describe('Once it is enabled again, it catches up.'),
});

const delivery = z
  .object({
    id: z.string().describe('The webhook-id header.'),
    eventId: z.string().nullable(),
    eventType: z.string(),
    status: z.enum(['pending', 'delivered', 'failed']),
    attempts: z.number(),
    httpStatus: z.number().nullable(),
    error: z.string().nullable().describe('Why the last attempt failed.'),
    durationMs: z.number().nullable(),
    attemptedAt: time.nullable(),
    createdAt: time,
  })
  .meta({ id: 'WebhookDelivery' });

const webhook = z
  .object({
    id: z.string(),
    url: z.string().nullable().describe("Null if it was lost with the installation's key."),
    host: z.string(),
    description: z.string().nullable(),
    events,
    workflowTypes,
    status: z.enum(['active', 'failing', 'disabled']),
    disabledBy: z
      .enum(['admin', 'gone', 'failures'])
      .nullable()
      .describe('gone: the receiver answered 410. failures: it accepted nothing for a day.'),
    failingSince: time.nullable(),
    createdAt: time,
  })
  .meta({ id: 'Webhook' });

const webhookWithSecret = webhook
  .extend({ secret: z.string().describe('For Standard Webhooks. Shown only here.') })
  .meta({ id: 'WebhookWithSecret' });

export type NewWebhook = z.output<typeof newWebhook>;
export type WebhookUpdate = z.output<typeof webhookUpdate>;
export type Webhook = z.input<typeof webhook>;
export type WebhookDelivery = z.input<typeof delivery>;

export const WEBHOOK_ENDPOINTS = defineEndpoints(
  {
    listWebhooks: {
      method: 'get',
      path: WEBHOOKS,
      summary: "The container's webhooks",
      output: z.array(webhook),
    },
    createWebhook: {
      method: 'post',
      path: WEBHOOKS,
      summary: 'Create a webhook, which gets the events from now on',
      input: newWebhook,
      output: webhookWithSecret,
      status: 201,
    },
    updateWebhook: {
      method: 'patch',
      path: WEBHOOK,
      summary: 'Change, disable or enable a webhook',
      input: webhookUpdate,
      output: webhook,
    },
    deleteWebhook: {
      method: 'delete',
      path: WEBHOOK,
      summary: 'Delete a webhook, with what it has yet to send',
      output: z.object({ id: z.string() }),
    },
    testWebhook: {
      method: 'post',
      path: `${WEBHOOK}/test`,
      summary: 'Send a webhook.test event once, and tell how the receiver answered',
      output: delivery,
    },
    rotateWebhookSecret: {
      method: 'post',
      path: `${WEBHOOK}/rotate-secret`,
      summary: 'Give a webhook a new secret',
      input: z.object({
        overlapHours: z
          .number()
          .min(0)
          .max(168)
          .default(24)
          .describe('For how long deliveries are also signed with the old secret.'),
      }),
      output: webhookWithSecret,
    },
    listWebhookDeliveries: {
      method: 'get',
      path: `${WEBHOOK}/deliveries`,
      summary: "A webhook's deliveries of the last 7 days, newest first",
      input: z.object({
        status: delivery.shape.status.optional(),
        limit: clamped(25, 1, 100, 'Deliveries per page'),
        cursor,
      }),
      output: z.object({ deliveries: z.array(delivery), nextCursor }),
    },
  },
  { tag: 'Events' },
);
