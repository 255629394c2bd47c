// A webhook's URL is a secret too, since many receivers take a token in it.
import { createHmac, randomBytes } from 'node:crypto';
import type { Queryable, Transaction } from '../../../adapters/database/database.js';
import type { WebhookRow } from '../../../adapters/database/event-tables.js';
import { SECOND } from '../../../common/time.js';
import { deleteSecret, type SecretRef, type Secrets } from '../../core/secrets/secrets.js';

const PREFIX = 'whsec_';

/** The URL and the secret are missing only after the installation's key was lost. */
export interface WebhookSecrets {
  url?: string;
  secret?: string;
  /** The secret before the last rotation, which also signs for a while. */
  previous?: { secret: string; until: number };
}

function refOf({ container_id: containerId, id }: WebhookRow): SecretRef {
  return { containerId, name: `webhook ${id}` };
}

export function newWebhookSecret(): string {
  return PREFIX + randomBytes(32).toString('base64');
}

export async function readWebhookSecrets(
  secrets: Secrets,
  db: Queryable,
  webhook: WebhookRow,
): Promise<WebhookSecrets> {
  return JSON.parse((await secrets.get(db, refOf(webhook))) ?? '{}') as WebhookSecrets;
}

export function saveWebhookSecrets(
  secrets: Secrets,
  transaction: Transaction,
  webhook: WebhookRow,
  values: WebhookSecrets,
): Promise<void> {
  return secrets.put(transaction, refOf(webhook), JSON.stringify(values));
}

export function deleteWebhookSecrets(transaction: Transaction, webhook: WebhookRow): Promise<void> {
  return deleteSecret(transaction, refOf(webhook));
}

/** The headers of one attempt, as Standard Webhooks specifies them. */
export function signatureHeaders(
  { secret, previous }: WebhookSecrets & { secret: string },
  id: string,
  body: Buffer,
): Record<string, string> {
  const now = Date.now();
  const timestamp = `${Math.floor(now / SECOND)}`;
  const signing = previous && previous.until > now ? [secret, previous.secret] : [secret];
  const signatures = signing.map((each) => {
    const hmac = createHmac('sha256', Buffer.from(each.slice(PREFIX.length), 'base64'));
    return `v1,${hmac.update(`${id}.${timestamp}.`).update(body).digest('base64')}`;
  });
  return {
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': signatures.join(' '),
  };
}
