import assert from 'node:assert/strict';
import { inspect, newPage, shows } from '../support/browser.js';
import { newPerson } from '../support/people.js';
import { storedTexts, Tree } from '../support/trees.js';
import { until } from '../support/until.js';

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

  it('sends a folder in one batch with its paths, and replaces what changed', async () => {
    const person = await newPerson();
    const container = await person.container();
    const tree = new Tree({ 'a.md': 'Apples', 'sub/a.md': 'Beans', 'e.md': '', '.env': 'No' });
    try {
      const page = await newPage(person);
      const posts = [];
      page.on('request', (request) => request.url().endsWith('/batch') && posts.push(request));
      await page.goto(`/containers/${container.id}/sources`);
      const input = page.locator('input[webkitdirectory]');
      await input.setInputFiles(tree.root);
      await shows(page, 'docs/e.md: e.md is empty');
      assert.equal(posts.length, 1);

      tree.write('a.md', 'Apricots');
      await input.setInputFiles(tree.root);
      await shows(page, '1 replaced, 1 unchanged');
      await until(
        'the old version is gone',
        async () => (await container.get('/files')).length === 2,
      );
      assert.deepEqual(await storedTexts(container), {
        'docs/a.md': 'Apricots',
        'docs/sub/a.md': 'Beans',
      });
    } finally {
      tree.dispose();
    }
  });
});
