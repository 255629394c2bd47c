import { prepared } from '../../../adapters/database/prepared.js';
import type { Queryable, Transaction } from '../../../adapters/database/database.js';
import { deleteRows } from '../../../adapters/database/delete-rows.js';
import type { ApiKeyRow, ContainerRow } from '../../../adapters/database/tables.js';
import type { Permission } from '../../../contract/permissions.js';
import type { Change } from '../../core/containers/change.js';
import type { Owner } from '../../core/containers/containers.js';
import { StowageError } from '../../../common/errors.js';
import { newSecret, newShortId, sha256 } from '../../../common/ids.js';
import { recordEvent, SYSTEM, type Actor } from '../../core/feed/feed.js';
import type { Membership } from '../organizations/members.js';
import { storeToolList, type CredentialLimits } from './permissions.js';
import { SHARED } from '../../core/containers/scopes.js';

export const KEY_PREFIX = 'wire_live_';
const OPERATOR_KEY_PREFIX = 'wire_oper_';

/** The `organization_id` of an operator key. */
export const EVERY_ORGANIZATION = '*';

export interface NewKey {
  name: string;
  level: Permission;
  /** The ids of the only tools allowed. */
  tools?: string[] | null;
  scope?: string | null;
  expiresAt?: number | null;
  isTemporary?: boolean;
  /** The id of the key that makes it. */
  madeBy?: string;
  /** Default: a random one. */
  secret?: string;
}

/** A new key with its secret, which is never shown again: the database keeps only its hash. */
export type IssuedKey = ApiKeyRow & { secret: string };

/** Locks the key that is creating another, so that a concurrent revocation cannot miss the new key. */
async function lockParentKey({ db }: Transaction, id: string): Promise<void> {
  await db
    .updateTable('api_keys')
    .set({ revoked_at: null })
    .where('id', '=', id)
    .where('revoked_at', 'is', null)
    .returning('id')
    .executeTakeFirstOrThrow(() => new StowageError('UNAUTHORIZED', 'The key is revoked'));
}

async function issueKey(
  transaction: Transaction,
  owner: Membership,
  containerId: string | null,
  key: NewKey,
): Promise<IssuedKey> {
  if (key.madeBy) await lockParentKey(transaction, key.madeBy);
  const secret = key.secret ?? KEY_PREFIX + newSecret();
  const row: ApiKeyRow = {
    id: newShortId('key'),
    secret_hash: sha256(secret),
    prefix: secret.slice(0, KEY_PREFIX.length + 4),
    name: key.name,
    organization_id: owner.organizationId,
    user_id: owner.userId,
    container_id: containerId,
    scope: key.scope ?? SHARED,
    level: key.level,
    tools: storeToolList(key.tools),
    is_temporary: key.isTemporary ? 1 : 0,
    made_by: key.madeBy ?? null,
    expires_at: key.expiresAt ?? null,
    revoked_at: null,
    last_used_at: null,
    created_at: Date.now(),
  };
  await transaction.insertMany('api_keys', [row]);
  return { ...row, secret };
}

/** A key for one container. Unless a user is named, it belongs to the container's creator. */
export async function createApiKey(
  transaction: Transaction,
  container: ContainerRow,
  key: NewKey,
  { userId, actor }: { userId: string; actor: Actor } = {
    userId: container.creator_id,
    actor: SYSTEM,
  },
): Promise<IssuedKey> {
  const owner = { organizationId: container.organization_id, userId };
  const issued = await issueKey(transaction, owner, container.id, key);
  if (!key.isTemporary) {
    await recordEvent(transaction, container.id, {
      type: 'key.created',
      actor,
      resultIds: [issued.id],
      summary: `${key.name} (${key.level})`,
    });
  }
  return issued;
}

/** A key for every container of the organization that its owner can reach. */
export function createAccountKey(
  transaction: Transaction,
  owner: Membership,
  key: NewKey,
): Promise<IssuedKey> {
  return issueKey(transaction, owner, null, key);
}

/** A key with which the operator manages the whole installation from another machine. */
export function createOperatorKey(
  transaction: Transaction,
  operatorId: string,
  { name, expiresAt }: Pick<NewKey, 'name' | 'expiresAt'>,
): Promise<IssuedKey> {
  const owner = { organizationId: EVERY_ORGANIZATION, userId: operatorId };
  const secret = OPERATOR_KEY_PREFIX + newSecret();
  return issueKey(transaction, owner, null, { name, expiresAt, level: 'admin', secret });
}

const keysByHash = prepared((db, { hash }: { hash: string }) =>
  db.selectFrom('api_keys').selectAll().where('secret_hash', '=', hash),
);

export async function findValidKey(db: Queryable, secret: string): Promise<ApiKeyRow | undefined> {
  const [key] = await keysByHash(db, { hash: sha256(secret) });
  const isValid = key && key.revoked_at === null && (key.expires_at ?? Infinity) > Date.now();
  return isValid ? key : undefined;
}

/** The keys that have these values. A `container_id` of null means account keys. */
export type KeyFilter = Partial<
  Pick<ApiKeyRow, 'id' | 'organization_id' | 'container_id' | 'user_id'>
>;

export function listApiKeys(db: Queryable, filter: KeyFilter): Promise<ApiKeyRow[]> {
  return db
    .selectFrom('api_keys')
    .selectAll()
    .where((where) => where.and({ ...filter, is_temporary: 0 }))
    .orderBy('created_at')
    .execute();
}

/** Revokes a key, the keys that it created, and theirs, so that a leaked key leaves no way back in. */
export async function revokeApiKey(
  transaction: Transaction,
  filter: KeyFilter & { id: string },
  actor: Actor,
): Promise<ApiKeyRow> {
  const { db } = transaction;
  const [key] = await listApiKeys(db, filter);
  if (!key) throw new StowageError('NOT_FOUND', `There is no key with the id ${filter.id}`);
  if (key.revoked_at !== null) return key;
  const revoked = { revoked_at: Date.now() };
  const revoking = db
    .updateTable('api_keys')
    .set(revoked)
    .$if(key.organization_id !== EVERY_ORGANIZATION, (query) =>
      query.where('organization_id', '=', key.organization_id),
    )
    .where('revoked_at', 'is', null)
    .returning(['id', 'name', 'container_id']);
  let ended = await revoking.where('id', '=', key.id).execute();
  while (ended.length > 0) {
    for (const { id, name, container_id: containerId } of ended) {
      const event = { type: 'key.revoked', actor, resultIds: [id], summary: name };
      if (containerId !== null) await recordEvent(transaction, containerId, event);
    }
    const parentIds = ended.map(({ id }) => id);
    ended = await revoking.where('made_by', 'in', parentIds).execute();
  }
  return { ...key, ...revoked };
}

export type LiveKey = ApiKeyRow & { organization_name: string; container_name: string | null };

/** A user's keys, of every kind, that are neither revoked nor expired. */
export function listLiveKeys(db: Queryable, userId: string): Promise<LiveKey[]> {
  return db
    .selectFrom('api_keys as k')
    .leftJoin('organizations as o', 'o.id', 'k.organization_id')
    .leftJoin('containers as c', 'c.id', 'k.container_id')
    .selectAll('k')
    .select(({ fn, val }) => [
      fn.coalesce('o.name', val('the installation')).as('organization_name'),
      'c.name as container_name',
    ])
    .where((where) => where.and({ user_id: userId, is_temporary: 0, revoked_at: null }))
    .where((where) => where('k.expires_at', 'is', null).or('k.expires_at', '>', Date.now()))
    .orderBy('k.created_at')
    .execute();
}

/** Revokes all of a user's keys but those to keep, and resolves to those that it revoked. */
export async function revokeKeysOf(
  transaction: Transaction,
  userId: string,
  keptIds: string[],
  actor: Actor,
): Promise<LiveKey[]> {
  const own = await listApiKeys(transaction.db, { user_id: userId });
  const ending = (await listLiveKeys(transaction.db, userId)).filter(
    ({ id }) => !keptIds.includes(id),
  );
  for (const keptId of keptIds) {
    const kept = own.find(({ id }) => id === keptId);
    if (!kept) throw new StowageError('BAD_REQUEST', `keepKeys: you have no key ${keptId}`);
    const parent = ending.find(({ id }) => id === kept.made_by);
    if (!parent) continue;
    const message = `The key "${kept.name}" was made by "${parent.name}" and ends with it: keep both, or neither`;
    throw new StowageError('BAD_REQUEST', message);
  }
  for (const { id } of ending) await revokeApiKey(transaction, { id }, actor);
  return ending;
}

export async function setKeyLimits(
  { db }: Transaction,
  id: string,
  limits: CredentialLimits,
): Promise<void> {
  await db.updateTable('api_keys').set(limits).where('id', '=', id).execute();
}

export async function markKeysUsed({ db }: Transaction, ids: string[]): Promise<void> {
  await db
    .updateTable('api_keys')
    .set({ last_used_at: Date.now() })
    .where('id', 'in', ids)
    .execute();
}

/** Passes all keys of a container to its new owner. */
export async function transferKeys({ db, container }: Change, to: Owner): Promise<void> {
  await db
    .updateTable('api_keys')
    .set({ organization_id: to.organizationId, user_id: to.userId })
    .where('container_id', '=', container.id)
    .execute();
}

export async function deleteApiKeys(
  { db }: Transaction,
  filter: KeyFilter & { organization_id: string },
): Promise<void> {
  await db
    .deleteFrom('api_keys')
    .where((where) => where.and(filter))
    .execute();
}

/** Deletes the container's revoked and expired keys of a scope, which still hold its name. */
export async function deleteEndedKeys({ db, container }: Change, scope: string): Promise<void> {
  await db
    .deleteFrom('api_keys')
    .where((where) => where.and({ container_id: container.id, scope }))
    .where((where) => where('revoked_at', 'is not', null).or('expires_at', '<=', Date.now()))
    .execute();
}

export async function deleteExpiredTemporaryKeys({ db }: Transaction): Promise<number> {
  return deleteRows(
    db.deleteFrom('api_keys').where('is_temporary', '=', 1).where('expires_at', '<', Date.now()),
  );
}
