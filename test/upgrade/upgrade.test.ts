import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import Sqlite from 'better-sqlite3';
import pg from 'pg';
import { readServerAddress } from '#dist/app/data-folder/data-folder.js';
import { readSettings } from '#dist/app/settings.js';
import { agentHost, hostedAgents } from '../support/agent-host.js';
import { newDatabase, newKey, servers } from '../support/cluster.js';
import { Container } from '../support/container.js';
import { filled, importArchive } from '../support/lifecycle.js';
import { OAuthFlow, TokenHolder } from '../support/oauth.js';
import { chunksUnder, put } from '../support/paths.js';
import { PASSWORD, Person } from '../support/people.js';
import { diagnosis } from '../support/sample-content.js';
import { filesHolding, privatePart, storedSecrets } from '../support/secrets.js';
import { rowsOf } from '../support/sql.js';
import { Stowage } from '../support/stowage.js';
import { readable, temporalOf } from '../support/temporal.js';
import { until } from '../support/until.js';
import { ACCENTED, analysisOf, contentOf, SALES_TOOL } from './library.js';

const SETS = fileURLToPath(new URL('sets', import.meta.url));
const DATABASE = servers.postgres ? 'postgres' : 'sqlite';
/** Old enough for stray files to be collected, and young enough for every credential. */
const AGE = 2 * 3600_000;

/** Answers may gain fields, and may spell an accent in either of its forms. */
function assertKept(actual, stored) {
  // The quotes in a file's name were stored as browsers escape them, and have been restored.
  const expected = JSON.parse(JSON.stringify(stored).replaceAll('%22', '\\"'));
  function narrow(value, shape) {
    if (typeof value === 'string') return value.normalize();
    if (Array.isArray(value)) return value.map((item, at) => narrow(item, shape?.[at] ?? item));
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(
      Object.keys(shape ?? value).map((name) => [name, narrow(value[name], shape?.[name])]),
    );
  }
  assert.deepEqual(narrow(actual, expected), narrow(expected, expected));
}

/** The runs that were open when a set was made, from Temporal's own database. */
function openRunsIn(path) {
  const database = new Sqlite(path, { readonly: true });
  const runs = database
    .prepare(
      `select workflow_id as id, run_id as runId, workflow_type_name as type
       from executions_visibility where status = 1 and task_queue like 'stowage%'`,
    )
    .all();
  database.close();
  return runs;
}

for (const version of readdirSync(SETS)) {
  describe(`what version ${version} stored in ${DATABASE}`, () => {
    let folder, facts, stowage, owner, library, received;
    const open = ({ id, key }) => new Container(stowage, id, key);

    before(() => {
      folder = mkdtempSync(join(tmpdir(), 'stowage-upgrade-'));
      execFileSync('tar', ['-xzf', join(SETS, version, `${DATABASE}.tar.gz`), '-C', folder]);
      facts = JSON.parse(readFileSync(join(folder, 'facts.json'), 'utf8'));
    });
    after(() => rmSync(folder, { recursive: true }));

    /** Starts today's Stowage on what `prepare` has put in place. */
    function startOn(prepare) {
      before(async () => {
        received = [];
        hostedAgents.set(facts.agent.agentId, ({ path, raw }) => {
          received.push(JSON.parse(raw));
          return [
            200,
            path === 'webhook' ? {} : { title: 'Low Tide', author: 'N. Reed', pages: 8 },
          ];
        });
        const env = {
          NODE_OPTIONS: `--import=${new URL('clock.js', import.meta.url)}`,
          TEST_CLOCK_SHIFT: `${facts.madeAt + AGE - Date.now()}`,
          // Tokens name the address that they were given for.
          STOWAGE_PUBLIC_URL: facts.publicUrl,
          STOWAGE_OUTBOUND_OVERRIDES: `shelf.example=${await agentHost()}`,
        };
        // Without PgBouncer, which the other suites go through.
        const parts = servers.postgres ? { DATABASE_URL: newDatabase(servers.postgres) } : {};
        stowage = new Stowage(env, parts);
        await prepare();
        await stowage.start();
        stowage.started.url = readServerAddress(readSettings(stowage.env)).localUrl;
        owner = Object.assign(new Person(stowage), facts.owner);
        library = open(facts.library);
      });
      after(() => stowage.dispose());
    }

    function itOpensWhole() {
      it('reads as it did', async () => {
        assertKept(await contentOf(library), facts.content);
        assertKept(await analysisOf(library), facts.analysis);
        assert.match((await library.search('clean the coffee maker'))[0].content, /espresso/);
        assert.match((await library.search('灯台'))[0].content, /灯台/);
      });

      it('refuses to add up amounts that were stored as text', async () => {
        const sql = 'select sum(total) from invoices';
        await assert.rejects(rowsOf(library, sql), /the text '1,200'/);
      });

      it('finishes the writes, deletes and uploads that were in flight', async () => {
        const { started, queued, deleted, rows } = facts.busy;
        const busy = open(facts.busy);
        assert.equal((await busy.settled()).indexing.failed, 0);
        assert.equal((await busy.search('sleeping otter'))[0].id, started);
        assert.equal((await busy.search('wading bird'))[0].id, queued);
        assert.match((await busy.search('tide handbook'))[0].content, /tide handbook/);
        assert.doesNotMatch(JSON.stringify(await busy.search('walrus puffin')), /has left/);
        await busy.toolError('explore', { mode: 'get', id: deleted });
        const files = (await busy.get('/files')).map((file) => [file.name, file.processingStatus]);
        assert.deepEqual(files.toSorted(), [
          ['counts.csv', 'complete'],
          ['tides.md', 'complete'],
        ]);
        const sql = 'select count(distinct number), sum(amount) from counts';
        assert.deepEqual(await rowsOf(busy, sql), [[rows, rows]]);
      });

      it('delivers the webhook that was pending', () =>
        until('it arrives', () => received.some(({ id }) => id === facts.agent.eventId)));

      it('destroys the container whose time is up, and restores the other', async () => {
        await stowage.withStore(({ db }) => {
          const row = db.selectFrom('containers').select('id').where('id', '=', facts.expiring.id);
          return until('it is gone', async () => !(await row.executeTakeFirst()));
        });
        await owner.data('POST', `/containers/${facts.trashed.id}/restore`);
        assert.match((await open(facts.trashed).search('pier'))[0].content, /old pier/);
      });

      it('passes the doctor', async () => assert.equal(await diagnosis(stowage), ''));
    }

    describe('as a data folder', () => {
      startOn(async () => {
        cpSync(join(folder, 'data'), stowage.data, { recursive: true, preserveTimestamps: true });
        if (!servers.postgres) return;
        const client = new pg.Client(stowage.env.DATABASE_URL);
        await client.connect();
        await client.query(readFileSync(join(folder, 'dump.sql'), 'utf8'));
        await client.end();
      });
      itOpensWhole();

      it('has replaced the runs that were open in Temporal, and failed none', async function () {
        const [name, ...others] = readdirSync(join(stowage.data, 'temporal')).filter((each) =>
          each.endsWith('.db'),
        );
        // A Temporal of another version has made a database of its own.
        if (others.length > 0) this.skip();
        const runs = openRunsIn(join(folder, 'data', 'temporal', name));
        assert.deepEqual([...new Set(runs.map(({ type }) => type))].toSorted(), [
          'deliverWebhook',
          'expireContainer',
          'ingestFile',
          'writeEntries',
        ]);
        const { workflow } = temporalOf(stowage);
        for (const { id, runId, type } of runs) {
          const old = workflow.getHandle(id, runId);
          await until(`${id} has ended`, async () => (await old.describe()).closeTime);
          const { events } = await old.fetchHistory();
          assert.match(events.at(-1).workflowExecutionTerminatedEventAttributes.reason, /upgraded/);
          // Some timers had outlived their jobs. Another test shows that the live one fired.
          if (type === 'expireContainer') continue;
          await workflow.getHandle(id).result();
          assert.doesNotMatch(readable(await workflow.getHandle(id).fetchHistory()), /superseded/);
        }
        const stopped = await stowage.withStore(({ db }) =>
          db
            .selectFrom('jobs')
            .select('id')
            .where('state', 'in', ['failed', 'cancelled'])
            .where(
              'id',
              'in',
              runs.map(({ id }) => id),
            )
            .execute(),
        );
        assert.deepEqual(stopped, []);
      });

      for (const form of ['NFD', 'NFC']) {
        it(`is found by its accented tags and sources, typed in ${form}`, async () => {
          const [tag, source] = [ACCENTED.tag.normalize(form), ACCENTED.source.normalize(form)];
          const found = async (query, filter) => (await library.search(query, filter))[0]?.content;
          assert.match(await found('espresso', { tags: [tag], source }), /espresso/);
          assert.match(await found('lighthouse', { tags: ['coast', tag] }), /lighthouse/);
          assert.match(JSON.stringify(await found('soup', { object: 'menu', source })), /Leek/);
          assert.match(JSON.stringify(await library.tool('explore', { tag })), /espresso/);
        });
      }

      it('keeps sessions, passwords, shares and invitations', async () => {
        assert.equal((await owner.get('/me')).email, facts.owner.email);
        const viewer = new Person(stowage);
        await viewer.data('POST', '/auth/sign-in', {
          email: facts.viewer.email,
          password: PASSWORD,
        });
        assert.equal((await viewer.get(`/containers/${library.id}`)).name, 'Library');
        const { email, token } = facts.invitation;
        assert.equal((await viewer.data('POST', '/invitations/preview', { token })).email, email);
      });

      it("counts addresses as claims, and knows each person's own organization", async () => {
        const viewer = Object.assign(new Person(stowage), facts.viewer);
        const own = (await viewer.get('/orgs')).filter(({ isOwn }) => isOwn);
        assert.deepEqual(
          own.map(({ id }) => id),
          [viewer.org.id],
        );
        const listed = async () => (await owner.get(`/orgs/${owner.org.id}/members`)).at(-1);
        assert.equal((await listed()).unconfirmedEmail, viewer.email);
        await stowage.json('user', 'confirm', viewer.id);
        assert.equal((await listed()).email, viewer.email);
      });

      it('gives each key what it had, and no more', async () => {
        const statusesOf = async (key) => {
          const calls = { search: { query: 'kiln' }, delete: { entryId: 'none' } };
          const answers = Object.entries(calls).map(([name, args]) =>
            library.withKey(key).request('POST', `/tools/${name}`, args),
          );
          return (await Promise.all(answers)).map(({ status }) => status);
        };
        const { account, viewer, limited, revoked } = facts.keys;
        assert.deepEqual(await Promise.all([account, viewer, limited, revoked].map(statusesOf)), [
          [200, 200],
          [200, 403],
          [403, 403],
          [401, 401],
        ]);
        const sales = await library.withKey(limited).tool(SALES_TOOL.name, { region: 'east' });
        assert.deepEqual(sales, { total: 300 });
      });

      it("lets a key's list follow its tool through a rename", async () => {
        const rename = (from, name) =>
          library.data('PUT', `/custom-tools/${from}`, { ...SALES_TOOL, name });
        await rename(SALES_TOOL.name, 'renamed');
        assert.deepEqual(await library.withKey(facts.keys.limited).toolNames(), ['renamed']);
        await rename('renamed', SALES_TOOL.name);
      });

      it('takes the webhook of an install as approved', async () => {
        const { agents } = await owner.get(`/containers/${open(facts.agent).id}/agents`);
        assert.equal(agents[0].webhookChange, null);
      });

      it('keeps an OAuth consent', async () => {
        const { accessToken, refreshToken } = facts.oauth;
        const search = (token) => new TokenHolder(stowage, library.id, token).search('kiln');
        assert.match((await search(accessToken))[0].content, /kiln/);
        const renewed = await new OAuthFlow(owner).refresh(refreshToken);
        assert.match((await search(renewed.access_token))[0].content, /kiln/);
      });

      it('runs the installed agent on its old and new records', async () => {
        const client = open(facts.agent);
        await client.tool('log_book', { isbn: '9780000000019', finished_on: '2020-03-09' });
        const { months } = await client.tool('pages_by_month', { year: 2020 });
        assert.deepEqual(months, [['03', 220]]);
      });

      it('still offers its export, which imports whole', async () => {
        const [{ id }] = await owner.get(`/containers/${library.id}/exports`);
        const download = await fetch(
          `${owner.url}/containers/${library.id}/exports/${id}/download`,
          {
            headers: { cookie: owner.cookie },
          },
        );
        const archive = readFileSync(join(folder, 'export.zip'));
        assert.deepEqual(Buffer.from(await download.arrayBuffer()), archive);
        const imported = await filled(owner, (await importArchive(owner, archive)).body.data);
        assertKept(await contentOf(imported), facts.content);
      });

      it('joins new mentions to the entities that it had', async () => {
        const ada = async () =>
          (await analysisOf(library)).entities.filter(({ name }) => name.startsWith('Ada'));
        const [known] = await ada();
        await library.write('Ada Quill likes tea.');
        await library.analyze();
        assert.deepEqual(await ada(), [{ ...known, mentions: known.mentions + 1 }]);
      });

      it('gives a stored file a path, under which its chunk keeps its id until it is edited', async () => {
        const [{ id, content }] = await library.search('harbour pilot');
        const old = (await library.get('/files')).find(({ name }) => name.includes('final'));
        const stored = async () =>
          (await chunksUnder(library, 'cv/')).map((chunk) => [chunk.id === id, chunk.content]);
        await put(library, 'cv/ada.txt', content, { replaces: old.id });
        assert.deepEqual(await stored(), [[true, content]]);
        assert.equal((await library.request('GET', `/files/${old.id}`)).status, 404);
        await put(library, 'cv/ada.txt', 'Eleven years as a harbour pilot.');
        assert.deepEqual(await stored(), [[false, 'Eleven years as a harbour pilot.']]);
      });

      it('keeps its signing secret and keys, and encrypts them once it has a key', async () => {
        const env = servers.postgres ? { STOWAGE_SECRET_KEY: newKey() } : {};
        const list = ['webhook', 'list', '-c', library.id];
        if (servers.postgres) assert.equal((await stowage.cli(list, { env })).code, 0);
        const rows = await storedSecrets(stowage, env);
        assert.equal(rows.filter((row) => row.key_id !== null).length, 3);
        const secrets = rows.map(({ text }) => privatePart(text));
        for (const secret of secrets) assert.notDeepEqual(filesHolding(folder, [secret]), []);
        assert.deepEqual(filesHolding(stowage.data, secrets), []);
      });
    });

    if (DATABASE === 'sqlite') {
      describe('as a backup', () => {
        startOn(() => stowage.json('restore', join(folder, 'backup')));
        itOpensWhole();
      });
    }
  });
}
