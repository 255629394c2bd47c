import type { SchemaBuilder } from './schema-builder.js';

/** Neither database rewrites a table to add a column with a constant default. */
export async function scopes(schema: SchemaBuilder): Promise<void> {
  for (const table of ['entries', 'edges', 'entities', 'files', 'objects', 'api_keys']) {
    await schema.column(table, 'scope', 'text', '');
  }
  await schema.index(
    'entries_by_scope',
    'entries',
    ['container_id', 'scope', 'kind', 'created_at', 'revision'],
    { where: "scope <> ''" },
  );
  await schema.index('entities_by_scope', 'entities', ['container_id', 'scope', 'type']);
  await schema.run('drop index entries_by_kind');
  await schema.index(
    'entries_by_kind',
    'entries',
    ['container_id', 'kind', 'created_at', 'revision', 'scope'],
    { where: 'parent_id is null' },
  );
  await schema.run('drop index notes_by_source');
  await schema.index(
    'notes_by_source',
    'entries',
    ['container_id', 'source', 'scope', 'created_at', 'revision'],
    { where: "kind = 'note'" },
  );

  await schema.index('files_by_scope', 'files', ['container_id', 'scope', 'id']);
  await schema.run('drop index objects_by_name');
  await schema.index('objects_by_name', 'objects', ['container_id', 'scope', 'name_key'], {
    unique: true,
  });

  await schema.table('job_scopes', ['container_id', 'scope_digest', 'job_id', 'entry_id'], {
    container_id: 'text',
    scope_digest: 'text',
    job_id: 'text',
    entry_id: 'text',
  });
  await schema.index('job_scopes_by_job', 'job_scopes', ['job_id', 'entry_id']);

  await schema.column('activity', 'scope_digest', 'text?');
  await schema.index('activity_by_scope', 'activity', ['container_id', 'scope_digest', 'id'], {
    where: 'scope_digest is not null',
  });
}
