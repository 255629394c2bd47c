import type { SchemaBuilder } from './schema-builder.js';

/**
 * Gathers the secrets in one table, where a start with a key encrypts them. Their old tables are
 * dropped whole, since a dropped column leaves its values on the disk.
 */
export async function secrets(schema: SchemaBuilder): Promise<void> {
  await schema.table('secrets', ['container_id', 'name'], {
    container_id: 'text',
    name: 'text',
    key_id: 'text?',
    value: 'text',
  });
  const insert = 'insert into secrets (container_id, name, value)';
  await schema.run(`${insert} values ('', 'key check', '')`);
  await schema.run(`${insert} select '', 'signing secret', signing_secret from installation`);
  await schema.run(`${insert} select '', 'signing key ' || purpose, private_jwk from signing_keys`);
  await schema.run('drop table signing_keys');

  await schema.table('installation_next', ['id'], {
    id: 'text',
    byte_store: 'text?',
    created_at: 'integer',
  });
  await schema.run(
    'insert into installation_next select id, byte_store, created_at from installation',
  );
  await schema.run('drop table installation');
  await schema.run('alter table installation_next rename to installation');
}
