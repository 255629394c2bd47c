import {
  createAccountKey,
  createApiKey,
  revokeApiKey,
} from '#dist/domain/teams/access/api-keys.js';
import { addMember } from '#dist/domain/teams/membership/change-members.js';
import { createAccount } from '#dist/domain/teams/organizations/organizations.js';
import { createSession } from '#dist/domain/teams/accounts/sessions.js';
import { DAY } from '#dist/common/time.js';
import { createContainer } from '#dist/domain/core/containers/containers.js';
import { TOOLS } from '#dist/contract/tools/catalog.js';
import { SYSTEM } from '#dist/domain/core/feed/feed.js';

/** What a caller with a tool list may use. */
const LISTED_TOOLS = ['wire_search', 'wire_write'];

const BOUND_SCOPE = 'ada';

/** Each calls twice: as `name` with a cookie, and as `name key` with an admin-level account key. */
export const PEOPLE = {
  outsider: {},
  /** An outsider who calls a public container. */
  visitor: {},
  member: { role: 'member' },
  viewer: { role: 'member', level: 'viewer' },
  editor: { role: 'member', level: 'editor' },
  admin: { role: 'member', level: 'admin' },
  'listed admin': { role: 'member', level: 'admin', tools: JSON.stringify(LISTED_TOOLS) },
  'org admin': { role: 'admin' },
  owner: { role: 'owner' },
};

/** Container keys of the creator, who also owns the organization. */
const SCOPED_KEYS = {
  'scoped admin key': {},
  'scoped editor key': { level: 'editor' },
  'scoped viewer key': { level: 'viewer' },
  'tool-limited key': { tools: LISTED_TOOLS },
  'scope-bound admin key': { scope: BOUND_SCOPE },
  'scope-bound viewer key': { scope: BOUND_SCOPE, level: 'viewer' },
  'expired key': { expiresAt: 1 },
  'revoked key': {},
  'key of another container': {},
};

async function populate(transaction) {
  const { db } = transaction;
  const { user: creator, organization } = await createAccount(transaction, { name: 'Creator' });
  const own = { organizationId: organization.id, userId: creator.id };
  const [closed, open] = [
    await createContainer(transaction, own),
    await createContainer(transaction, own),
  ];
  const allOn = Object.fromEntries(TOOLS.map(({ name }) => [name, { mcp: true, rest: true }]));
  for (const { id } of [closed, open]) {
    const visibility = id === open.id ? 'public' : 'private';
    // Ephemeral, so that it has wire_claim.
    const values = {
      visibility,
      tool_switches: JSON.stringify(allOn),
      expires_at: Date.now() + DAY,
    };
    await db.updateTable('containers').set(values).where('id', '=', id).execute();
  }

  const callers = {};
  function add(name, headers) {
    const containerId = name.startsWith('visitor') ? open.id : closed.id;
    callers[name] = {
      headers,
      parameters: { containerId, org: organization.id, scope: BOUND_SCOPE },
    };
  }
  async function addPerson(name, membership) {
    const key = await createAccountKey(transaction, membership, { name, level: 'admin' });
    add(name, { cookie: `stowage_session=${await createSession(transaction, membership.userId)}` });
    add(`${name} key`, { 'x-api-key': key.secret });
  }

  add('nobody', {});
  const bound = { name: 'bound', level: 'admin', scope: BOUND_SCOPE };
  const { secret: boundSecret } = await createAccountKey(transaction, own, bound);
  add('scope-bound account key', { 'x-api-key': boundSecret });
  await addPerson('creator', own);
  for (const [name, { role, level, tools = null }] of Object.entries(PEOPLE)) {
    const { user, organization: personal } = await createAccount(transaction, { name });
    const membership = { organizationId: role ? organization.id : personal.id, userId: user.id };
    if (role) await addMember(transaction, membership, role);
    const grant = { container_id: closed.id, user_id: user.id, level, tools, created_at: 0 };
    if (level) await transaction.insertMany('grants', [grant]);
    await addPerson(name, membership);
  }
  for (const [name, key] of Object.entries(SCOPED_KEYS)) {
    const container = name === 'key of another container' ? open : closed;
    const { id, secret } = await createApiKey(transaction, container, {
      name,
      level: 'admin',
      ...key,
    });
    if (name === 'revoked key') await revokeApiKey(transaction, { id }, SYSTEM);
    add(name, { 'x-api-key': secret });
  }
  return callers;
}

/** A new organization, with every tool on, and by name every kind of caller. */
export function newCallers(store) {
  return store.transaction(populate, { isSynced: false });
}
