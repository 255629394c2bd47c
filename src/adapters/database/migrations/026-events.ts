import type { SchemaBuilder } from './schema-builder.js';

export async function events(schema: SchemaBuilder): Promise<void> {
  await schema.table('events', ['container_id', 'revision'], {
    container_id: 'text',
    revision: 'integer',
    id: 'text',
    type: 'text',
    job_id: 'text?',
    job_type: 'text?',
    scope_digest: 'text?',
    data: 'text',
    created_at: 'integer',
  });
  await schema.index('events_by_id', 'events', ['container_id', 'id']);
  await schema.index('events_by_scope', 'events', ['container_id', 'scope_digest'], {
    where: 'scope_digest is not null',
  });

  await schema.table('webhooks', ['container_id', 'id'], {
    container_id: 'text',
    id: 'text',
    host: 'text',
    description: 'text?',
    event_types: 'text',
    job_types: 'text?',
    disabled_by: 'text?',
    cursor: 'integer',
    failing_since: 'integer?',
    probe_at: 'integer',
    created_at: 'integer',
  });

  await schema.table('webhook_deliveries', ['id'], {
    container_id: 'text',
    id: 'text',
    webhook_id: 'text',
    event_id: 'text?',
    event_type: 'text',
    state: 'text',
    attempts: 'integer',
    http_status: 'integer?',
    error: 'text?',
    duration_ms: 'integer?',
    attempted_at: 'integer?',
    check_at: 'integer?',
    created_at: 'integer',
  });
  const ofWebhook = ['container_id', 'webhook_id'];
  const pending = { where: 'check_at is not null' };
  await schema.index('deliveries_by_webhook', 'webhook_deliveries', [...ofWebhook, 'id']);
  await schema.index(
    'deliveries_pending',
    'webhook_deliveries',
    [...ofWebhook, 'attempts', 'check_at'],
    pending,
  );
  await schema.index('deliveries_due', 'webhook_deliveries', ['check_at'], pending);
}
