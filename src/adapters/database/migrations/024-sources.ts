import type { SchemaBuilder } from './schema-builder.js';

export async function sources(schema: SchemaBuilder): Promise<void> {
  await schema.table('sources', ['container_id', 'id'], {
    container_id: 'text',
    id: 'text',
    kind: 'text',
    settings: 'text',
    uses_credentials: 'integer',
    prefix: 'text',
    scope: 'text',
    tags: 'text',
    interval_minutes: 'integer?',
    listed_revision: 'text?',
    held_run_id: 'text?',
    last_run_at: 'integer?',
    paused_at: 'integer?',
    deleted_at: 'integer?',
    created_by: 'text',
    created_at: 'integer',
  });
  await schema.table('source_items', ['container_id', 'source_id', 'path'], {
    container_id: 'text',
    source_id: 'text',
    path: 'text',
    version: 'text',
    memo: 'text?',
    run_id: 'text',
  });
  await schema.table('source_runs', ['container_id', 'source_id', 'id'], {
    container_id: 'text',
    source_id: 'text',
    id: 'text',
    trigger: 'text',
    status: 'text',
    approved_run_id: 'text?',
    baseline: 'integer',
    cursor: 'text?',
    listing: 'text?',
    is_planned: 'integer',
    counts: 'text?',
    error_code: 'text?',
    error: 'text?',
    started_at: 'integer',
    finished_at: 'integer?',
  });
  await schema.table('source_changes', ['container_id', 'run_id', 'path'], {
    container_id: 'text',
    run_id: 'text',
    path: 'text',
    action: 'text',
    is_done: 'integer',
    content_hash: 'text?',
    detail: 'text?',
  });
  await schema.index('source_changes_by_action', 'source_changes', [
    'container_id',
    'run_id',
    'is_done',
    'action',
    'path',
  ]);
  await schema.table('source_folders', ['container_id', 'path'], {
    container_id: 'text',
    path: 'text',
  });
}
