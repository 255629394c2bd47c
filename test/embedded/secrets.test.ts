import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { decrypt, encrypt, newSecretKey } from '#dist/domain/core/secrets/cipher.js';
import { agentHost } from '../support/agent-host.js';
import { newKey } from '../support/cluster.js';
import { newWebhook } from '../support/events.js';
import { refusal } from '../support/sample-content.js';
import { filesHolding, privatePart, storedSecrets } from '../support/secrets.js';
import { Stowage } from '../support/stowage.js';

describe('the secrets of an embedded installation', () => {
  let stowage, container, hook, keyFile, backups, texts;
  const textsIn = async (installation, env?) =>
    (await storedSecrets(installation, env)).map(({ text }) => text);

  before(async () => {
    backups = mkdtempSync(join(tmpdir(), 'stowage-backups-'));
    const env = {
      STOWAGE_OUTBOUND_OVERRIDES: `shelf.example=${await agentHost()}`,
      STOWAGE_LOG_LEVEL: 'debug',
    };
    stowage = await new Stowage(env, {}).start();
    container = await stowage.container();
    hook = await newWebhook(container);
    keyFile = join(stowage.data, 'secret.key');
    texts = await textsIn(stowage);
  });
  after(() => stowage.dispose().then(() => rmSync(backups, { recursive: true })));

  it('decrypt only with their key, in their row, and unchanged', () => {
    const key = newSecretKey();
    const encrypted = encrypt(key, 'row', 'sesame ✓');
    assert.equal(decrypt(key, 'row', encrypted), 'sesame ✓');
    assert.notEqual(encrypt(key, 'row', 'sesame ✓'), encrypted);
    assert.throws(() => decrypt(newSecretKey(), 'row', encrypted));
    assert.throws(() => decrypt(key, 'another row', encrypted));
    assert.throws(() => decrypt(key, 'row', encrypted.slice(0, -4)));
  });

  it('are in no file and no log, under a key that only its owner reads', async () => {
    await hook.call('POST', '/test');
    assert.equal(texts.length, 4);
    const secrets = [...texts.map(privatePart), hook.secret, hook.url];
    assert.deepEqual(filesHolding(stowage.data, secrets), []);
    const key = readFileSync(keyFile, 'utf8').trim();
    assert.deepEqual(filesHolding(stowage.data, [key]), ['secret.key']);
    assert.ok(![key, ...secrets].some((secret) => stowage.log.includes(secret)));
    if (process.platform !== 'win32') assert.equal(statSync(keyFile).mode & 0o777, 0o600);
  });

  it('move to a new key while the server runs, and an earlier backup restores with its own', async () => {
    const backup = join(backups, 'before');
    assert.equal((await stowage.json('backup', backup)).missingKeyId, null);
    const [oldKey, oldRows] = [readFileSync(keyFile, 'utf8').trim(), await storedSecrets(stowage)];

    assert.equal((await stowage.json('secrets', 'rotate')).secrets, 4);
    assert.deepEqual(filesHolding(stowage.data, [oldKey, ...oldRows.map((row) => row.value)]), []);
    assert.equal((await hook.call('POST', '/test')).status, 'delivered');
    assert.equal(hook.events().length, 2);
    assert.deepEqual(await textsIn(stowage), texts);

    const restored = new Stowage({}, {});
    await restored.json('restore', backup);
    assert.deepEqual(await textsIn(restored), texts);
  });

  it("move to the operator's key, which stays out of backups", async () => {
    await stowage.stop();
    const key = newKey();
    const both = { STOWAGE_SECRET_KEY: `${key},${readFileSync(keyFile, 'utf8').trim()}` };
    assert.equal((await stowage.cli(['secrets', 'rotate'], { env: both })).code, 0);
    rmSync(keyFile);

    const env = { STOWAGE_SECRET_KEY_FILE: join(backups, 'key') };
    writeFileSync(env.STOWAGE_SECRET_KEY_FILE, `${key}\n`);
    assert.deepEqual(await textsIn(stowage, env), texts);
    const { stdout } = await stowage.cli(['backup', join(backups, 'after')], { env });
    assert.match(stdout, /need the key \w{12}, which is not in it/);
    assert.deepEqual(filesHolding(join(backups, 'after'), [key]), []);
  });

  it('keep the server from starting without their key, with another, or with a weak one', async () => {
    const serve = (STOWAGE_SECRET_KEY) => refusal(stowage, ['serve'], { STOWAGE_SECRET_KEY });
    assert.match(await serve(''), /encrypted under the key \w{12}, but .* there is no key in/);
    assert.match(await serve(newKey()), /STOWAGE_SECRET_KEY holds another/);
    assert.match(await serve('sesame'), /is no key.*openssl rand/);
  });

  it('can be given up with a lost key, and a webhook then says what it needs', async () => {
    assert.match(await refusal(stowage, ['secrets', 'reset']), /pass --yes/);
    assert.deepEqual(await stowage.json('secrets', 'reset', '--yes'), { discarded: 4 });
    await stowage.start();
    assert.match((await hook.call('POST', '/test')).error, /set its URL again, and rotate/);
    await hook.call('PATCH', '', { url: hook.url });
    const { secret } = await hook.call('POST', '/rotate-secret', {});
    hook.requests.length = 0;
    await hook.call('POST', '/test');
    assert.equal(hook.events(secret).length, 1);
  });
});
