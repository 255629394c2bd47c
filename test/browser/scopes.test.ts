import assert from 'node:assert/strict';
import { inspect, newPage, shows } from '../support/browser.js';
import { newPerson } from '../support/people.js';

describe("a container's scopes in the browser", () => {
  it('get a key, are listed, and are erased after a question', async () => {
    const owner = await newPerson();
    const container = await owner.container();
    await container.write('Tea at four.', { scope: 'ada' });
    const page = await newPage(owner);

    await page.goto(`/containers/${container.id}/access`);
    await page.getByRole('button', { name: 'New key' }).click();
    await page.getByLabel('Name').fill('Phone');
    await page.getByLabel('Scope').fill('ada');
    await page.getByRole('button', { name: 'Create key' }).click();
    await shows(page, 'Copy the key now');
    await page.getByText(/Scope ada/).waitFor({ state: 'attached' });

    await page.goto(`/containers/${container.id}/scopes`);
    await page
      .getByRole('row')
      .filter({ hasText: 'ada' })
      .getByRole('button', { name: 'Erase' })
      .click();
    await shows(page, 'Erase this scope?');
    await inspect(page, 'erase-scope');
    await page.getByRole('dialog').getByRole('button', { name: 'Erase' }).click();
    await shows(page, 'No scopes yet');
    assert.equal((await container.get('/status')).entries, 0);
  });
});
