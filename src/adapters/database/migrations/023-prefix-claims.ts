import type { SchemaBuilder } from './schema-builder.js';

export async function prefixClaims(schema: SchemaBuilder): Promise<void> {
  await schema.table('prefix_claims', ['container_id', 'scope', 'prefix'], {
    container_id: 'text',
    scope: 'text',
    prefix: 'text',
    owner: 'text',
    label: 'text',
  });
}
