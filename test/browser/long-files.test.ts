import assert from 'node:assert/strict';
import { inspect, newPage, shows } from '../support/browser.js';
import { startChatEndpoint } from '../support/chat-endpoint.js';
import { newPerson } from '../support/people.js';
import { drawText, tiff } from '../support/pictures.js';
import { Stowage } from '../support/stowage.js';

describe("the dashboard's files", () => {
  let stowage, endpoint, container, page;
  const openSources = () => page.goto(`/containers/${container.id}/sources`);
  const press = (within, name) => within.getByRole('button', { name, exact: true }).click();

  before(async () => {
    endpoint = await startChatEndpoint();
    stowage = await Stowage.start({ STOWAGE_OCR_URL: endpoint.url, STOWAGE_OCR_MODEL: 'eyes' });
  });
  beforeEach(async () => {
    const person = await newPerson(stowage);
    container = await person.container();
    page = await newPage(person);
  });
  after(async () => {
    await stowage.dispose();
    await endpoint.close();
  });

  it('show how far OCR has come', async () => {
    let goOn;
    const held = new Promise((resolve) => (goOn = resolve));
    let asked = 0;
    endpoint.answerWith(async () => {
      if (++asked === 8) await held;
      return 'The kiln is free';
    });
    await container.upload('ledger.tiff', tiff(Array(8).fill(drawText(['The kiln is free']))));
    await openSources();
    await shows(page, 'Reading pages with OCR: 4 of 8');
    await inspect(page, 'file-progress');
    goOn();
    await shows(page, 'Complete');
  });

  it('are read again, one with new table options or all that failed', async () => {
    await container.ingest('prices.csv', 'item;price\nkiln;1.250\nwheel;2.500\n');
    await container.ingest('stock.json', '{ the kiln is in stock');
    await openSources();
    const dialog = page.getByRole('dialog');
    await press(page.getByRole('row', { name: /prices\.csv/ }), 'Read again');
    await dialog.getByLabel('Decimal mark in tables').selectOption('comma');
    await inspect(page, 'read-again');
    await press(dialog, 'Read again');
    await dialog.waitFor({ state: 'detached' });
    await container.settled();
    const [{ content }] = await container.search('kiln');
    assert.deepEqual(JSON.parse(content), { item: 'kiln', price: 1250 });

    await press(page, 'Read outdated files again');
    await press(dialog, 'Read outdated files again');
    await shows(dialog, 'Reading 1 file again.');
  });
});
