import assert from 'node:assert/strict';
import { inspect, newPage, shows } from '../support/browser.js';
import { newPerson } from '../support/people.js';

describe("the dashboard's upload", () => {
  it('reads ambiguous columns as the uploader chooses', async () => {
    const person = await newPerson();
    const container = await person.container();
    const page = await newPage(person);
    await page.goto(`/containers/${container.id}/sources`);
    await page.getByLabel('Decimal mark in tables').selectOption('point');
    await page.getByLabel('Date order in tables').selectOption('month-first');
    await page.getByLabel('Header row (0 for none)').fill('2');
    await page.getByLabel('Separator in CSV').selectOption('comma');
    const buffer = Buffer.from('north,south\namount,day\n"1,200",03/04/2026\n"2,500",05/06/2026\n');
    const input = page.locator('input[type=file]').first();
    await input.setInputFiles({ name: 'sales.csv', mimeType: 'text/csv', buffer });
    await shows(page, 'Complete');
    await inspect(page, 'upload-notation');
    const [{ content }] = await container.search('1200');
    assert.deepEqual(JSON.parse(content), { amount: 1200, day: '2026-03-04' });
  });
});
