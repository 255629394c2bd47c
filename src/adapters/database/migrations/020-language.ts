import type { SchemaBuilder } from './schema-builder.js';

export async function language(schema: SchemaBuilder): Promise<void> {
  await schema.column('containers', 'language', 'text', 'auto');
  // A worker judges these when it starts.
  await schema.column('containers', 'detected_language', 'text', 'unknown');
}
