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
}
