import { sql } from 'kysely';
import type { Queryable, Database, Transaction } from '../../../adapters/database/database.js';
import type { UserRow } from '../../../adapters/database/tables.js';
import { newShortId } from '../../../common/ids.js';
import type { Owner } from '../../core/containers/containers.js';
import { createAccountLink } from '../accounts/account-links.js';
import {
  createOrganization,
  isOwnOrganization,
  organizationsOf,
} from '../organizations/organizations.js';
import { createUser } from '../accounts/users.js';

export interface Installation {
  id: string;
}

/** Reads the installation's identity, and makes it with its operator on first use. */
export function openInstallation(database: Database): Promise<Installation> {
  return database.transaction(async (transaction) => {
    const { db } = transaction;
    if (database.kind === 'postgres') {
      await sql`select pg_advisory_xact_lock(hashtext('stowage installation'))`.execute(db);
    }
    let row = await db.selectFrom('installation').selectAll().executeTakeFirst();
    if (!row) {
      row = { id: newShortId('stowage'), byte_store: null, created_at: Date.now() };
      await transaction.insertMany('installation', [row]);
      await createUser(transaction, { name: 'Operator', isOperator: true });
      await findOperator(transaction);
    }
    return { id: row.id };
  });
}

/** Records where the installation keeps its files. */
export async function setByteStore(database: Database, name: string): Promise<void> {
  await database.transaction(({ db }) =>
    db.updateTable('installation').set({ byte_store: name }).execute(),
  );
}

/** Records where files are kept, unless that is settled already. Resolves to what holds. */
export function proposeByteStore(
  database: Database,
  name: string,
): Promise<{ id: string; byte_store: string | null }> {
  return database.transaction(async ({ db }) => {
    const unsettled = db.updateTable('installation').where('byte_store', 'is', null);
    await unsettled.set({ byte_store: name }).execute();
    return db.selectFrom('installation').select(['id', 'byte_store']).executeTakeFirstOrThrow();
  });
}

export function getOperator(db: Queryable): Promise<UserRow> {
  return db
    .selectFrom('users')
    .selectAll()
    .where('is_operator', '=', 1)
    .orderBy('created_at')
    .executeTakeFirstOrThrow();
}

/** The operator and their own organization, which is created if they own none. */
export async function findOperator(transaction: Transaction): Promise<Owner> {
  const { id: userId } = await getOperator(transaction.db);
  const organizations = await organizationsOf(transaction.db, userId);
  const { id: organizationId } =
    organizations.find((each) => isOwnOrganization(each, userId)) ??
    organizations.find(({ role }) => role === 'owner') ??
    (await createOrganization(transaction, userId, { name: 'Default' }));
  return { userId, organizationId };
}

/** A link that makes the operator's account. There is none once the account is made. */
export function createSetupLink(
  database: Database,
  publicUrl: string,
): Promise<string | undefined> {
  return database.transaction(async (transaction) => {
    const operator = await getOperator(transaction.db);
    if (operator.password_hash !== null) return undefined;
    return createAccountLink(transaction, publicUrl, operator.id, 'setup');
  });
}

/** Gives a new, empty database the identity of the installation that is moving into it. */
export async function copyInstallation(source: Queryable, target: Transaction): Promise<void> {
  const row = await source.selectFrom('installation').selectAll().executeTakeFirstOrThrow();
  await target.insertMany('installation', [row]);
}
