import type { SchemaBuilder } from './schema-builder.js';

/**
 * A half-stored file resumes by counting its reader's items, and the readers now give other items.
 * So such a file starts over: its job removes the entries that it has, and reads it from the top.
 */
export async function rereadFiles(schema: SchemaBuilder): Promise<void> {
  await schema.run(
    `update files set stored_parts = 0, total_parts = null, warnings = '[]'
     where status in ('pending', 'processing') and is_extracted = 0`,
  );
}
