import type { SchemaBuilder } from './schema-builder.js';

/** Neither database rewrites a table to add a column with a constant default. */
export async function scopes(schema: SchemaBuilder): Promise<void> {
  for (const table of ['entries', 'edges', 'entities']) {
    await schema.column(table, 'scope', 'text', '');
  }
  await schema.index('entries_by_scope', 'entries', ['container_id', 'scope', 'revision'], {
    where: "scope <> ''",
  });
}
