import type { SchemaBuilder } from './schema-builder.js';

export async function fileRanges(schema: SchemaBuilder): Promise<void> {
  await schema.column('files', 'reader_version', 'text?');
  await schema.column('files', 'progress', 'text?');
  await schema.column('files', 'is_reread', 'integer', 0);
  await schema.column('jobs', 'is_long', 'integer', 0);
  await schema.table('file_ranges', ['container_id', 'file_id', 'id'], {
    container_id: 'text',
    file_id: 'text',
    id: 'integer',
    kind: 'text',
    input: 'text',
    mime_type: 'text',
    starts_at: 'integer',
    ends_at: 'integer?',
    failures: 'integer',
    version: 'text?',
    error: 'text?',
    // Last, so that SQLite reads the other columns without it.
    result: 'text?',
  });
}
