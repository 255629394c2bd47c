import assert from 'node:assert/strict';
import { Webhook } from 'standardwebhooks';
import { inspect, newPage, shows, submit } from '../support/browser.js';
import { emit, newWebhook } from '../support/events.js';
import { newPerson } from '../support/people.js';

describe("a container's webhooks in the browser", () => {
  it('are made, tested and deleted, and show how their deliveries went', async () => {
    const owner = await newPerson();
    const container = await owner.container();
    const gone = await newWebhook(container, { description: 'Old relay' });
    gone.answer = ({ type }) => (type === 'webhook.test' ? 200 : 410);
    await emit(container, [0]);
    await gone.received(1);
    const page = await newPage(owner);
    await page.goto(`/containers/${container.id}/webhooks`);

    await page.getByRole('button', { name: 'New webhook' }).click();
    const dialog = page.getByRole('dialog');
    await dialog.getByLabel('source.synced').uncheck();
    await inspect(page, 'new-webhook');
    await submit(dialog, { URL: gone.url, Description: 'Indexer' }, 'Create webhook');
    const secret = await dialog.getByText(/^whsec_/).textContent();
    await page.keyboard.press('Escape');
    await page.getByRole('button', { name: 'Send a test' }).nth(1).click();
    await shows(page, /Answered 200/);
    const { raw, headers } = gone.requests.at(-1);
    assert.equal(new Webhook(secret).verify(raw, headers).type, 'webhook.test');
    await shows(page, 'Its receiver answered 410 Gone.');
    await inspect(page, 'webhooks');

    await page.getByRole('button', { name: 'Delete' }).first().click();
    await submit(dialog, {}, 'Delete');
    await page.getByText('Old relay').waitFor({ state: 'detached' });
    const [kept] = await owner.get(`/containers/${container.id}/webhooks`);
    assert.deepEqual(
      [kept.events, kept.workflowTypes],
      [['workflow.completed', 'workflow.failed'], null],
    );
  });
});
