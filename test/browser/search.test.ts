import assert from 'node:assert/strict';
import { inspect, newPage, shows, submit } from '../support/browser.js';
import { newPerson } from '../support/people.js';

describe('search in the browser', () => {
  it('shows later entries and histories, and answers as things stood', async () => {
    const owner = await newPerson();
    const container = await owner.container();
    await owner.data('PATCH', `/containers/${container.id}`, { analysis: { cadence: 'manual' } });
    const old = await container.write('The launch is in May.', { occurredAt: '2024-01-10' });
    await container.write('Now June.', { occurredAt: '2024-02-10', supersedes: [old] });
    await container.settled();
    const page = await newPage(owner);
    await page.goto(`/containers/${container.id}/search`);
    const best = page.getByRole('article').first();

    await page.getByText('Filters', { exact: true }).click();
    await page.getByLabel("Show each match's history").check();
    await submit(page, { 'Ask a question': 'When was the launch originally?' }, 'Search');
    await shows(best, 'Later on this subject');
    assert.match(await best.innerText(), /in May.*Later.*June.*History.*This match.*June/s);
    await inspect(page, 'search-history');

    await submit(page, { 'As things stood at (UTC)': '2024-02-01T00:00' }, 'Search');
    await page.getByText('Now June.').first().waitFor({ state: 'detached' });
    await shows(best, 'The launch is in May.');
    assert.doesNotMatch(await best.innerText(), /Superseded/);
  });

  it('shows what one scope sees, and whose each entry is', async () => {
    const owner = await newPerson();
    const container = await owner.container();
    await container.write('Good soup.', { scope: 'ana' });
    await container.write('Cold soup.', { scope: 'bo' });
    const page = await newPage(owner);
    await page.goto(`/containers/${container.id}/entries`);
    await shows(page, 'Scope bo');
    await submit(page, { 'As seen in this scope': 'ana' }, 'Filter');
    await page.getByText('Cold soup.').waitFor({ state: 'detached' });
    await shows(page, 'Scope ana');
    await inspect(page, 'entries-in-scope');

    await page.goto(`/containers/${container.id}/search?scope=bo`);
    await submit(page, { 'Ask a question': 'soup' }, 'Search');
    await shows(page, 'Cold soup.');
    assert.equal(await page.getByRole('article').count(), 1);
  });
});
