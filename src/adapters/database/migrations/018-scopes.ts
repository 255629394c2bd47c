import type { SchemaBuilder } from './schema-builder.js';

/** Neither database rewrites a table to add a column with a constant default. */
export async function scopes(schema: SchemaBuilder): Promise<void> {
  for (const table of ['entries', 'edges', 'entities']) {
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
}
