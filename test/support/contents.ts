import { randomUUID } from 'node:crypto';
import { document } from './texts.js';

/** A little of everything that a container can hold. */
export async function fill(container) {
  const id = randomUUID();
  await container.write('The kiln is behind the barn.', {
    id,
    tags: ['farm'],
    metadata: { by: 'kim' },
  });
  await container.write('The kiln is behind the barn.', { occurredAt: '2020-01-01' });
  await container.write('Evening crossing', { object: 'Sailings', fields: { fare: 18.5 } });
  const long = await container.write(document(40), {
    source: 'manual',
    occurredAt: '2021-06-01T23:30:00-08:00',
  });
  const notes = await container.ingest('notes.md', `# Boats\n\n${document(20, 'boat')}`);
  const sales = await container.ingest('sales.csv', 'region,amount\nnorth,1\nsouth,20\neast,300\n');
  await container.ingest('data.gz', Buffer.from('1f8b08000000000000030000', 'hex'));
  await container.ingest('broken.pdf', '%PDF-1.7');

  const chunksOf = async (entryId) =>
    (await container.tool('navigate', { entryId, mode: 'siblings' })).siblings;
  for (const entryId of [long, notes.entryId, sales.entryId]) {
    await container.tool('delete', { entryId: (await chunksOf(entryId))[1].id });
  }
  const links = [
    { to: id, type: 'about', properties: { weight: 2 } },
    { to: (await chunksOf(notes.entryId))[1].id, type: 'cites' },
  ];
  await container.write({ remark: 'see there' }, { links });

  const fields = [
    { name: 'id', type: 'text' },
    { name: 'boss', type: 'text', lookup: 'people' },
  ];
  await container.data('PUT', '/sources/crm/objects/people', { key: 'id', fields });
  const records = [
    { id: 'a', boss: 'b' },
    { id: 'b', boss: 'c' },
  ];
  await container.data('POST', '/sources/crm/objects/people/records', { records });
  await container.settled();
}

/** What users put in, as they read it back. Derived ids and analysis are left out. */
export async function contentsOf(container) {
  const { entries, composites, schemas } = await container.tool('explore', { limit: 100 });
  const all = [...entries];
  for (const { id } of composites) {
    all.push(await container.entry(id));
    all.push(
      ...(await container.tool('navigate', { entryId: id, mode: 'siblings', range: 50 })).siblings,
    );
  }
  const links = [];
  for (const { id } of entries) {
    const type = ['about', 'cites', 'crm_assoc:'];
    links.push(...(await container.tool('navigate', { entryId: id, type })).relationships.from);
  }
  const files = [];
  for (const { workflowId: _, ...file } of await container.get('/files')) {
    const download = await fetch(`${container.url}/files/${file.id}/download`, {
      headers: { 'x-api-key': container.key },
    });
    files.push({ ...file, bytes: Buffer.from(await download.arrayBuffer()) });
  }
  const sql =
    'select (select sum(amount) from sales), (select sum(fare) from Sailings), count(*) from people';
  const [match] = await container.search('kiln');
  return {
    all: all.toSorted((a, b) => a.id.localeCompare(b.id)),
    links: links.toSorted((a, b) => a.fromId.localeCompare(b.fromId)),
    files,
    schemas: schemas.map(({ id: _, ...schema }) => JSON.stringify(schema)).toSorted(),
    sums: (await container.tool('query', { sql })).rows,
    match: [match.id, match._meta.wire.duplicates],
  };
}
