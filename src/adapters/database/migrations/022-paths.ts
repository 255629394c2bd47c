import type { SchemaBuilder } from './schema-builder.js';

export async function paths(schema: SchemaBuilder): Promise<void> {
  for (const column of ['path', 'content_hash', 'stored_by', 'source_version', 'citation']) {
    await schema.column('files', column, 'text?');
  }
  await schema.index('files_by_path', 'files', ['container_id', 'path', 'scope'], {
    where: 'path is not null',
  });
  await schema.index('files_by_job', 'files', ['container_id', 'job_id']);
  await schema.index('files_by_replaced', 'files', ['container_id', 'replaces_id'], {
    where: 'replaces_id is not null',
  });
  await schema.index('deleted_files', 'files', ['container_id', 'deleted_at'], {
    where: 'deleted_at is not null',
  });

  await schema.column('containers', 'switched_revision', 'integer', 0);
  await schema.column('containers', 'relabeled_revision', 'integer', 0);

  await schema.table('kept_chunks', ['container_id', 'composite_id', 'entry_id'], {
    container_id: 'text',
    composite_id: 'text',
    entry_id: 'text',
    position: 'integer',
    has_new_context: 'integer',
    properties: 'text',
  });
  await schema.table('hidden_ranges', ['container_id', 'composite_id', 'first_revision'], {
    container_id: 'text',
    composite_id: 'text',
    first_revision: 'integer',
    last_revision: 'integer',
  });
}
