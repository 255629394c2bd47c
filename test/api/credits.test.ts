import assert from 'node:assert/strict';
import { grantCredits, expireCredits } from '#dist/domain/teams/organizations/credits.js';
import { isWholeCluster } from '../support/cluster.js';
import { Container } from '../support/container.js';
import { newEmail, newPerson, PASSWORD, Person } from '../support/people.js';
import { Stowage } from '../support/stowage.js';
import { until } from '../support/until.js';

const inRecords = (person, work) => person.server.withStore((store) => store.transaction(work));
const usageOf = (person) => person.get(`/orgs/${person.org.id}/usage`);

function setBalance(person, balance) {
  return inRecords(person, ({ db }) =>
    db
      .updateTable('organizations')
      .set({ credit_balance: balance })
      .where('id', '=', person.org.id)
      .execute(),
  );
}

async function ownerWithContainer(server?) {
  const owner = await newPerson(server);
  return { owner, container: await owner.container() };
}

describe('metered credits', () => {
  it('count each successful call at its price, refuse none, and run up no debt', async () => {
    const { owner, container } = await ownerWithContainer();
    await setBalance(owner, 3);
    await container.write('The ferry leaves at nine');
    await container.search('ferry');
    await container.rpc('tools/call', { name: 'wire_search', arguments: { query: 'ferry' } });
    await container.tool('explore');
    await container.toolError('search', {});
    const { balance, floor, usage } = await usageOf(owner);
    assert.deepEqual([balance, floor], [0, null]);
    assert.deepEqual(
      usage.map(({ item, quantity, credits }) => [item, quantity, credits]),
      [
        ['wire_explore', 1, 1],
        ['wire_search', 2, 10],
        ['wire_write', 1, 0],
      ],
    );
  });

  it('lapse after their year, the oldest being spent first', async () => {
    for (const [before, after] of [
      [3400, 500],
      [200, 200],
    ]) {
      const owner = await newPerson();
      await inRecords(owner, async (transaction) => {
        const grants = transaction.db.updateTable('credit_grants');
        await grants.set({ expires_at: 1 }).where('organization_id', '=', owner.org.id).execute();
        await grantCredits(transaction, owner.org.id, 500);
      });
      await setBalance(owner, before);
      await owner.server.withStore(expireCredits);
      assert.equal((await usageOf(owner)).balance, after);
    }
  });
});

describe('enforced credits', () => {
  let stowage, second;
  before(async () => {
    stowage = await Stowage.start({ STOWAGE_CREDITS: 'enforced' });
    // Only a cluster can have a second API process.
    const { STOWAGE_DATA: _, ...shared } = stowage.env;
    second = isWholeCluster(shared) ? await new Stowage(shared, {}).start({}, ['api']) : stowage;
  });
  after(() => Promise.all([stowage.dispose(), second.dispose()]));

  const atBoth = ({ id, key }) => [stowage, second].map((server) => new Container(server, id, key));

  it('are never overspent by concurrent calls, and a failed call costs none', async () => {
    const { owner, container } = await ownerWithContainer(stowage);
    await setBalance(owner, 23);
    const clients = atBoth(container);
    const answers = await Promise.all(
      Array.from({ length: 90 }, (_, turn) =>
        clients[turn % 2].request('POST', '/tools/explore', turn % 3 === 0 ? { mode: 'get' } : {}),
      ),
    );
    const statuses = answers.map(({ status }) => status);
    assert.deepEqual(new Set(statuses), new Set([200, 400, 402]));
    assert.equal(statuses.filter((status) => status === 200).length, 23);
    assert.equal((await usageOf(owner)).balance, 0);
  });

  it('refuse a price that passes the floor, and under it all but status', async () => {
    const { owner, container } = await ownerWithContainer(stowage);
    const codeOf = async (tool, args) =>
      (await container.request('POST', `/tools/${tool}`, args)).body.error?.code;
    await setBalance(owner, 4);
    assert.equal(await codeOf('search', {}), 'INSUFFICIENT_CREDITS');
    const { result } = await container.rpc('tools/call', { name: 'wire_search' });
    assert.equal(result.isError, true);
    assert.match(result.content[0].text, /^Insufficient credits/);
    assert.equal(await codeOf('explore', {}), undefined);

    await setBalance(owner, -1);
    assert.equal(await codeOf('write', { content: 'Locked' }), 'INSUFFICIENT_CREDITS');
    await container.get('/status');
    assert.deepEqual(await stowage.json('credits', 'grant', '6', '--org', owner.org.slug), {
      balance: 5,
    });
    await container.search('anything');
    assert.equal((await usageOf(owner)).balance, 0);
  });

  it('are not minted by making organizations or by inviting', async () => {
    const owner = await newPerson(stowage);
    assert.equal((await owner.data('POST', '/orgs', { name: 'Another' })).balance, 0);
    const [email, guest] = [newEmail(), new Person(stowage)];
    const { url } = await owner.data('POST', `/orgs/${owner.org.id}/invitations`, { email });
    const invitationToken = new URL(url).searchParams.get('token');
    await guest.data('POST', '/auth/sign-up', {
      email,
      password: PASSWORD,
      name: 'Kim',
      invitationToken,
    });
    assert.deepEqual(
      (await guest.get('/orgs')).map(({ balance }) => balance),
      [3000, 0],
    );
  });

  it("charge a visitor's calls to the owning organization", async () => {
    const { owner, container } = await ownerWithContainer(stowage);
    await owner.data('PATCH', `/containers/${container.id}`, { visibility: 'public' });
    const visitor = await newPerson(stowage);
    await visitor.data('POST', `/containers/${container.id}/tools/search`, { query: 'anything' });
    assert.deepEqual(
      [(await usageOf(owner)).balance, (await usageOf(visitor)).balance],
      [2995, 3000],
    );
  });

  it('pay for each analysed entry once, and stop analysis when they run out', async () => {
    const { owner, container } = await ownerWithContainer(stowage);
    await owner.data('PATCH', `/containers/${container.id}`, {
      analysis: { cadence: 'automatic' },
    });
    await setBalance(owner, 5);
    const entries = ['Ada', 'Kim', 'Sam'].map((name) => ({ content: `${name} lives in Leeds.` }));
    const { entryIds } = await container.data('POST', '/entries', { entries });
    const analysed = (count) =>
      until(`analysis rests at ${count} entries`, async () => {
        const { counts, analysis } = await container.get('/status');
        return counts.entries.analyzed === count && !analysis.inProgress && analysis;
      });

    assert.match((await analysed(2)).lastError, /^Insufficient credits/);
    assert.equal((await usageOf(owner)).balance, 1);
    await inRecords(owner, (transaction) => grantCredits(transaction, owner.org.id, 10));
    assert.equal((await analysed(3)).lastError, undefined);
    await container.analyze({ full: true });
    await container.tool('write', { id: entryIds[0], update: true, tags: ['moved'] });
    await analysed(3);
    const { balance, usage } = await usageOf(owner);
    const paid = usage
      .filter(({ credits }) => credits > 0)
      .map(({ item, credits }) => `${item} ${credits}`);
    assert.deepEqual([balance, paid], [9, ['entity_graph 3', 'provenance_graph 3']]);
  });

  it('hold a revocation from the next request, on every server', async () => {
    const { owner, container } = await ownerWithContainer(stowage);
    const statuses = () =>
      Promise.all(
        atBoth(container).map(async (each) => (await each.request('GET', '/status')).status),
      );
    assert.deepEqual(await statuses(), [200, 200]);
    await owner.data('DELETE', `/containers/${container.id}/keys/${container.keyId}`);
    assert.deepEqual(await statuses(), [401, 401]);
  });
});
