import assert from 'node:assert/strict';
import { newPage, shows, submit } from '../support/browser.js';
import { newPerson } from '../support/people.js';
import { until } from '../support/until.js';

describe('filters and formats in the browser', () => {
  it('lists by a field, and switches a container to compact results and other models', async () => {
    const owner = await newPerson();
    const container = await owner.container();
    await container.write('Winter rota.', { metadata: { project: 'ferry' } });
    await container.write('Summer menu.', { metadata: { project: 'cafe' } });
    const page = await newPage(owner);
    await page.goto(`/containers/${container.id}/search`);
    await page.getByText('Filters', { exact: true }).click();
    await submit(page, { Field: 'project', Value: 'ferry' }, 'Search');
    await shows(page.getByRole('article').first(), 'Winter rota.');
    assert.equal(await page.getByRole('article').count(), 1);

    await page.goto(`/containers/${container.id}/settings`);
    await page.getByRole('switch', { name: 'Compact results over MCP' }).click();
    const details = () => owner.get(`/containers/${container.id}`);
    await until('the format is saved', async () => (await details()).format === 'compact');
    await page.getByLabel('Search models').selectOption('Multilingual');
    await until('the language is saved', async () => (await details()).isMultilingual);
  });
});
