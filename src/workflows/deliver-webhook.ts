import { proxyActivities, sleep } from '@temporalio/workflow';
import { activityOptions } from './steps/activity-options.js';
import type { WebhookActivities, WebhookInput, WebhookOutcome } from './steps/activity-types.js';
import { isStepFailure, workflowFailure } from './steps/failures.js';

const { sendWebhook } = proxyActivities<WebhookActivities>(
  activityOptions('Send the event to its receiver', '10 minutes'),
);
const { deleteWebhookEvent } = proxyActivities<WebhookActivities>(
  activityOptions('Remove the event from the queue', '10 minutes'),
);

/**
 * Sends one event to an agent or to a container's webhook. It has no job: an agent's event must
 * outlive its container, and the end of a job would be another event.
 */
export async function deliverWebhook({
  eventId,
  retryDelays,
}: WebhookInput): Promise<{ outcome: WebhookOutcome; attempts: number }> {
  for (let attempts = 1; ; attempts++) {
    let outcome: WebhookOutcome;
    try {
      outcome = await sendWebhook(eventId);
    } catch (error) {
      if (!isStepFailure(error)) throw error;
      const delay = retryDelays[attempts - 1];
      if (delay !== undefined) {
        await sleep(delay, { summary: 'Wait for the next attempt' });
        continue;
      }
      await deleteWebhookEvent(eventId);
      const message = `The event was dropped after ${attempts} attempts. ${error.cause.message}`;
      throw workflowFailure(error.cause.type!, message, { step: error.activityType, attempts });
    }
    await deleteWebhookEvent(eventId);
    return { outcome, attempts };
  }
}
