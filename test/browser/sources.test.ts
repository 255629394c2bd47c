import assert from 'node:assert/strict';
import { hostedAgents } from '../support/agent-host.js';
import { inspect, newPage, shows, submit } from '../support/browser.js';
import { newPerson } from '../support/people.js';
import { grant, newTree, pathsIn, writeTree } from '../support/sources.js';

describe("a container's sources in the browser", () => {
  it('are added, run, approved, paused and removed', async () => {
    const owner = await newPerson();
    const container = await owner.container();
    const root = newTree({ 'kiln.md': 'Monday.', 'clay.md': 'Devon.', 'empty.md': '' });
    await grant(container, root);
    const page = await newPage(owner);
    const dialog = page.getByRole('dialog');
    const press = (name) => page.getByRole('button', { name, exact: true }).click();

    await page.goto(`/containers/${container.id}/sources`);
    await press('Add source');
    await inspect(page, 'add-source');
    await dialog.getByLabel('Kind').selectOption('folder');
    await submit(dialog, { Folder: root, 'Store under': 'notes' }, 'Add source');
    await shows(page, 'Active');
    await inspect(page, 'synced-sources');

    writeTree(root, { 'kiln.md': null, 'clay.md': null, 'slip.md': 'Wet.', 'a\\b.md': 'No.' });
    await page.getByRole('link', { name: root }).click();
    await shows(page, 'notes/kiln.md');
    await press('Run');
    await shows(page, 'That is more than half');
    await shows(page, /must separate folders/);
    await inspect(page, 'source');
    await press('Approve');
    await press('Remove them');
    await shows(page, /2 removed/);

    await press('Pause');
    await shows(page, 'Resume');
    await press('Remove');
    await inspect(page, 'remove-source');
    await submit(dialog, {}, 'Remove');
    await shows(page, 'Nothing is synced yet');
    assert.deepEqual(await pathsIn(container), ['notes/slip.md']);

    hostedAgents.set('shop', () => [200, { opens: 9 }]);
    await press('Fetch a URL');
    await submit(dialog, { URL: 'https://shelf.example/shop/hours.json' }, 'Fetch');
    await shows(page, 'hours.json');
  });
});
