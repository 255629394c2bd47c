import type { SchemaBuilder } from './schema-builder.js';

export async function utcOffsets(schema: SchemaBuilder): Promise<void> {
  await schema.column('entries', 'utc_offset', 'integer', 0);
}
