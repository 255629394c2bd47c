import type { Client, RequestFor } from '../../client/methods.js';
import type { JobType } from '../../contract/jobs.js';
import type { NewWebhook, Webhook, WebhookDelivery } from '../../contract/management/webhooks.js';
import { withContainer, type ContainerOptions } from '../connection.js';
import { print, table } from '../output.js';

interface SettingOptions extends ContainerOptions {
  description?: string;
  event?: NewWebhook['events'];
  workflowType?: (JobType | 'all')[];
}

function settingsOf({ description, event, workflowType }: SettingOptions): Omit<NewWebhook, 'url'> {
  const workflowTypes = workflowType?.includes('all')
    ? null
    : (workflowType as JobType[] | undefined);
  return { description, events: event, workflowTypes };
}

/** Makes one call for the chosen container, and prints its result. */
function run<Result>(
  options: ContainerOptions,
  call: (client: Client, containerId: string) => Promise<Result>,
  describe: (result: Result) => string,
): Promise<void> {
  return withContainer(options, async ({ id }, { client }) =>
    print(options, await call(client, id), describe),
  );
}

function describeWebhooks(webhooks: Webhook[]): string {
  const rows = webhooks.map(({ id, url, host, events, workflowTypes, ...webhook }) => [
    id,
    webhook.disabledBy ? `disabled (${webhook.disabledBy})` : webhook.status,
    url ?? `${host} (set its URL again)`,
    events.join(', ') + (workflowTypes ? ` (${workflowTypes.join(', ')})` : ''),
    webhook.description ?? '',
  ]);
  return table(['ID', 'STATUS', 'URL', 'EVENTS', 'DESCRIPTION'], rows);
}

function describeSecret({ id, secret }: { id: string; secret: string }): string {
  return `The secret of ${id}, which is not shown again:\n${secret}`;
}

function describeAnswer({ error, httpStatus, durationMs }: WebhookDelivery): string {
  return error ?? (httpStatus ? `The receiver answered ${httpStatus} in ${durationMs} ms` : '');
}

export function createCommand(url: string, options: SettingOptions): Promise<void> {
  const request = { url, ...settingsOf(options) };
  return run(
    options,
    (client, containerId) => client.createWebhook({ containerId, ...request }),
    describeSecret,
  );
}

export function listCommand(options: ContainerOptions): Promise<void> {
  return run(
    options,
    (client, containerId) => client.listWebhooks({ containerId }),
    describeWebhooks,
  );
}

export function updateCommand(
  webhookId: string,
  options: SettingOptions & { receiver?: string; enable?: true; disable?: true },
): Promise<void> {
  const enabled = options.disable ? false : options.enable;
  const request = { webhookId, url: options.receiver, enabled, ...settingsOf(options) };
  return run(
    options,
    (client, containerId) => client.updateWebhook({ containerId, ...request }),
    (webhook) => describeWebhooks([webhook]),
  );
}

export function testCommand(webhookId: string, options: ContainerOptions): Promise<void> {
  async function test(client: Client, containerId: string): Promise<WebhookDelivery> {
    const delivery = await client.testWebhook({ containerId, webhookId });
    if (delivery.status !== 'delivered') process.exitCode = 1;
    return delivery;
  }
  return run(options, test, describeAnswer);
}

export function rotateCommand(
  webhookId: string,
  options: ContainerOptions & { overlap?: number },
): Promise<void> {
  const request = { webhookId, overlapHours: options.overlap };
  return run(
    options,
    (client, containerId) => client.rotateWebhookSecret({ containerId, ...request }),
    describeSecret,
  );
}

export function deliveriesCommand(
  webhookId: string,
  options: ContainerOptions &
    Pick<RequestFor<'listWebhookDeliveries'>, 'status' | 'limit' | 'cursor'>,
): Promise<void> {
  const { status, limit, cursor } = options;
  return run(
    options,
    (client, containerId) =>
      client.listWebhookDeliveries({ containerId, webhookId, status, limit, cursor }),
    ({ deliveries, nextCursor }) => {
      const rows = deliveries.map((each) => [
        each.id,
        each.createdAt,
        each.eventType,
        each.status,
        each.attempts,
        describeAnswer(each),
      ]);
      const listed = table(['ID', 'CREATED', 'EVENT', 'STATUS', 'ATTEMPTS', 'LAST ATTEMPT'], rows);
      return nextCursor ? `${listed}\nFor older ones, add --cursor ${nextCursor}` : listed;
    },
  );
}

export function deleteCommand(webhookId: string, options: ContainerOptions): Promise<void> {
  return run(
    options,
    (client, containerId) => client.deleteWebhook({ containerId, webhookId }),
    ({ id }) => `Deleted ${id}`,
  );
}
