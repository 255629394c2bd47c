import assert from 'node:assert/strict';
import { exportOf, filled, importArchive, withSql } from '../support/lifecycle.js';
import { newPerson } from '../support/people.js';
import { rowsOf } from '../support/sql.js';
import { newContainer, Stowage } from '../support/stowage.js';

const nfd = (text) => text.normalize('NFD');
const FORMS = [(text) => text.normalize('NFC'), nfd];
const DECLARATION = {
  key: 'id',
  fields: [
    { name: 'id', type: 'integer' },
    { name: nfd('âge'), type: 'integer' },
  ],
};
const objectPath = (source) => `/sources/${encodeURIComponent(source)}/objects/people`;

describe('accents in names, sources and tags', () => {
  it('match whichever way they were written and are asked for', async () => {
    const container = await newContainer();
    for (const [at, form] of FORMS.entries()) {
      await container.write(`Espresso number ${at}`, { tags: [form('café')], source: form('Zoë') });
      await container.ingest(form('résumé.txt'), `Pilot number ${at}`);
    }
    await container.settled();
    for (const form of FORMS) {
      const found = await Promise.all([
        container.search('espresso', { tags: [form('café')], source: form('Zoë') }),
        container.search('pilot', { source: form('file:résumé.txt') }),
        container.tool('explore', { tag: form('café') }).then(({ entries }) => entries),
        container.get(`/files?name=${encodeURIComponent(form('résumé.txt'))}`),
      ]);
      assert.deepEqual(
        found.map(({ length }) => length),
        [2, 2, 2, 2],
      );
    }
  });

  it('name one connector, while content and field names stay as they were sent', async () => {
    const container = await newContainer();
    await container.data('PUT', objectPath(nfd('Zoë')), DECLARATION);
    const records = [{ id: 1, [nfd('âge')]: 30 }];
    const first = await container.data('POST', `${objectPath('Zoë')}/records`, { records });
    const again = await container.data('POST', `${objectPath(nfd('Zoë'))}/records`, { records });
    assert.deepEqual([first.unknownFields, again.unchanged], [undefined, 1]);
    assert.equal((await container.entry(first.entryIds[0])).content, JSON.stringify(records[0]));
  });

  it('are composed in what was stored before, and connectors keep their records', async () => {
    const { composeLabels } = await import('#dist/adapters/database/migrations/compose-labels.js');
    const { changeContainer } = await import('#dist/domain/core/containers/change.js');
    const { draftEntry } = await import('#dist/domain/content/writes/entry-draft.js');
    const { writeEntries } = await import('#dist/domain/content/writes/write-entries.js');
    const { recount, wrongCounters } = await import('#dist/app/maintenance/counters.js');
    const { declareConnectorObject, upsertRecords } =
      await import('#dist/domain/content/connectors/connectors.js');
    // A server of its own, because the migration goes over every container.
    const owner = await newPerson(await Stowage.start());
    const container = await withSql(owner, await owner.container());
    const sums = (each) => rowsOf(each, 'select _source, sum(price) from menu group by 1');

    // Past the API, which would compose them.
    const limits = { containerStorage: Infinity, backlog: Infinity };
    const connector = { source: nfd('Crèche'), object: 'people', scope: '' };
    await container.server.withStore((store) =>
      changeContainer(store, container.id, async (change) => {
        const drafts = FORMS.map((form, at) =>
          draftEntry(
            {
              content: { dish: `soup ${at}`, price: 7 },
              object: 'menu',
              source: form('Zoë'),
              tags: [nfd('café'), form('café')],
            },
            '',
          ),
        );
        await writeEntries(change, drafts, limits);
        await declareConnectorObject(change, connector, DECLARATION, limits);
        await upsertRecords(change, connector, ['{"id":1}'], limits);
      }),
    );
    await container.settled();
    assert.equal((await sums(container)).length, 2);
    await container.server.withStore(async (store) => {
      await store.transaction(async ({ db }) => {
        // The migration ran while this column was still on the container's row.
        await db.schema.alterTable('containers').addColumn('indexed_revision', 'integer').execute();
        await composeLabels(db);
        const { indexed_revision } = await db
          .selectFrom('containers')
          .select('indexed_revision')
          .where('id', '=', container.id)
          .executeTakeFirstOrThrow();
        await db
          .updateTable('search_states')
          .set({ indexed_revision })
          .where('container_id', '=', container.id)
          .execute();
        await db.schema.alterTable('containers').dropColumn('indexed_revision').execute();
      });
      const wrong = await wrongCounters(store.db, container.id);
      assert.deepEqual(
        wrong.map(({ name }) => name),
        ['stored_bytes'],
      );
      await recount(store, container.id);
    });

    const imported = await filled(
      owner,
      (await importArchive(owner, await exportOf(owner, container))).body.data,
    );
    for (const each of [container, imported]) {
      assert.deepEqual(await sums(each), [['Zoë', 14]]);
      const matches = await each.search('soup', { source: 'Zoë', tags: ['café'] });
      assert.equal(matches.length, 2);
      for (const { id } of matches) await each.tool('delete', { entryId: id });
      await each.data('PUT', objectPath('Crèche'), DECLARATION);
      const sent = await each.data('POST', `${objectPath('Crèche')}/records`, {
        records: [{ id: 1 }],
      });
      assert.equal(sent.unchanged, 1);
      assert.deepEqual(await rowsOf(each, 'select distinct object from fields'), [['people']]);
    }
  });
});

describe('the file name in a multipart upload', () => {
  it('is read as browsers and curl write it', async () => {
    const container = await newContainer();
    const headers = { 'content-type': 'multipart/form-data; boundary=b' };
    for (const [parameter, name] of [
      ['filename="say %22hi%22.bin"', 'say "hi".bin'],
      ['filename="say \\"hi\\".bin"', 'say "hi".bin'],
      ['filename="two%0D%0Alines.bin"', 'twolines.bin'],
      ['filename="100%25 of a%20b%.bin"', '100%25 of a%20b%.bin'],
      ["filename*=UTF-8''e%CC%81t%C3%A9.bin", 'été.bin'],
    ]) {
      const body = `--b\r\nContent-Disposition: form-data; name="file"; ${parameter}\r\n\r\n\0\0\r\n--b--\r\n`;
      assert.equal((await container.data('POST', '/files', body, headers)).name, name);
    }
  });
});
