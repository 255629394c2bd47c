import type { WebhookDeliveryRow, WebhookRow } from '../../adapters/database/event-tables.js';
import { isoTime } from '../../common/time.js';
import type {
  Webhook,
  WebhookDelivery,
  WEBHOOK_ENDPOINTS,
} from '../../contract/management/webhooks.js';
import { listDeliveries } from '../../domain/teams/webhooks/deliveries.js';
import {
  createWebhook,
  deleteWebhook,
  rotateWebhookSecret,
  updateWebhook,
  type WebhookDependencies,
} from '../../domain/teams/webhooks/manage-webhooks.js';
import { testWebhook } from '../../domain/teams/webhooks/send-delivery.js';
import {
  filtersOf,
  getWebhook,
  listWebhooks,
  type WebhookKey,
} from '../../domain/teams/webhooks/webhook-rows.js';
import { readWebhookSecrets } from '../../domain/teams/webhooks/webhook-secrets.js';
import { onContainer, RULES } from '../operations/access-rules.js';
import { operation, type AccessDependencies, type Operations } from '../operations/operation.js';
import { pageOf } from '../operations/paging.js';
import { limitAttempts } from '../operations/rate-limits.js';

function presentDelivery(row: WebhookDeliveryRow): WebhookDelivery {
  return {
    id: row.id,
    eventId: row.event_id,
    eventType: row.event_type,
    status: row.state,
    attempts: row.attempts,
    httpStatus: row.http_status,
    error: row.error,
    durationMs: row.duration_ms,
    attemptedAt: isoTime(row.attempted_at),
    createdAt: isoTime(row.created_at),
  };
}

function statusOf({ disabled_by, failing_since }: WebhookRow): Webhook['status'] {
  if (disabled_by !== null) return 'disabled';
  return failing_since === null ? 'active' : 'failing';
}

function keyOf({ params }: { params: { containerId: string; webhookId: string } }): WebhookKey {
  return { container_id: params.containerId, id: params.webhookId };
}

export function webhookOperations(
  dependencies: WebhookDependencies & AccessDependencies,
): Operations<typeof WEBHOOK_ENDPOINTS> {
  const { store, secrets } = dependencies;
  const access = onContainer(RULES.unrestrictedAdmin);

  async function present(row: WebhookRow): Promise<Webhook> {
    const { url = null } = await readWebhookSecrets(secrets, store.db, row);
    return {
      id: row.id,
      url,
      host: row.host,
      description: row.description,
      ...filtersOf(row),
      status: statusOf(row),
      disabledBy: row.disabled_by,
      failingSince: isoTime(row.failing_since),
      createdAt: isoTime(row.created_at),
    };
  }

  return {
    listWebhooks: operation({
      access,
      handle: async (_, { container }) =>
        Promise.all((await listWebhooks(store.db, container.id)).map(present)),
    }),

    createWebhook: operation({
      access,
      async handle(args, { container, principal }) {
        const made = await createWebhook(dependencies, container.id, args, principal.actor);
        return { ...(await present(made.webhook)), secret: made.secret };
      },
    }),

    updateWebhook: operation({
      access,
      handle: async (args, { principal }, request) =>
        present(await updateWebhook(dependencies, keyOf(request), args, principal.actor)),
    }),

    deleteWebhook: operation({
      access,
      async handle(_, { principal }, request) {
        await deleteWebhook(store, keyOf(request), principal.actor);
        return { id: request.params.webhookId };
      },
    }),

    testWebhook: operation({
      access,
      async handle(_, { container }, request) {
        const webhook = await getWebhook(store.db, keyOf(request));
        await limitAttempts(dependencies, `test webhook ${container.id}`, 'strict');
        return presentDelivery(await testWebhook(dependencies, webhook));
      },
    }),

    rotateWebhookSecret: operation({
      access,
      async handle({ overlapHours }, { principal: { actor } }, request) {
        const made = await rotateWebhookSecret(dependencies, keyOf(request), overlapHours, actor);
        return { ...(await present(made.webhook)), secret: made.secret };
      },
    }),

    listWebhookDeliveries: operation({
      access,
      async handle(args, _, request) {
        const webhook = await getWebhook(store.db, keyOf(request));
        const { page, nextCursor } = await pageOf(args, (more) =>
          listDeliveries(store.db, webhook, more),
        );
        return { deliveries: page.map(presentDelivery), nextCursor };
      },
    }),
  };
}
