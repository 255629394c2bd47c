import type { WebhookEventRow } from '../../adapters/database/agent-tables.js';
import type { WebhookDeliveryRow } from '../../adapters/database/event-tables.js';
import type { WorkflowEngine, WorkflowState } from '../../adapters/temporal/workflow-engine.js';
import { containerIdOf } from '../../domain/teams/agents/callbacks/webhook-delivery.js';
import { WEBHOOK_RETRY_DELAYS } from '../../domain/teams/webhooks/retry-schedule.js';
import type * as workflows from '../../workflows/index.js';
import type { WebhookInput } from '../../workflows/steps/activity-types.js';
import { terminateOutdated } from './outdated-runs.js';

/** Starts the workflow unless it is running. An outdated run passes on its retry schedule. */
async function reconcile(
  engine: WorkflowEngine,
  {
    id,
    containerId,
    summary,
    attempts,
  }: { id: string; containerId: string; summary: string; attempts?: number },
  latest: WorkflowState | undefined,
): Promise<void> {
  if (latest?.isOutdated) await terminateOutdated(engine, latest);
  else if (latest?.status === 'running') return;

  const timers = latest?.isOutdated ? await engine.readTimers(latest) : undefined;
  const retryDelays = WEBHOOK_RETRY_DELAYS.slice(attempts ?? timers?.started);
  await engine.start({
    id,
    run: 1,
    workflow: 'deliverWebhook' satisfies keyof typeof workflows,
    input: { eventId: id, retryDelays } satisfies WebhookInput,
    delay: Math.max(0, (timers?.lastDueAt ?? 0) - Date.now()),
    searchAttributes: { StowageContainer: containerId, StowageJobType: 'webhook' },
    summary,
  });
}

/** For an event to an agent. */
export function reconcileWebhook(
  engine: WorkflowEngine,
  event: WebhookEventRow,
  latest: WorkflowState | undefined,
): Promise<void> {
  const summary = `Send ${event.type} to ${event.agent_id}`;
  return reconcile(engine, { id: event.id, containerId: containerIdOf(event), summary }, latest);
}

/** For an event to one of a container's webhooks. */
export function reconcileDelivery(
  engine: WorkflowEngine,
  { id, container_id: containerId, attempts, ...delivery }: WebhookDeliveryRow,
  latest: WorkflowState | undefined,
): Promise<void> {
  const summary = `Send ${delivery.event_type} to ${delivery.webhook_id}`;
  return reconcile(engine, { id, containerId, summary, attempts }, latest);
}
