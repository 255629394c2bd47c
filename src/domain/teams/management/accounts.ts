// Signing up and in, and changing an account's password or address.
import type { Database, Queryable, Transaction } from '../../../adapters/database/database.js';
import type { UserRow } from '../../../adapters/database/tables.js';
import { StowageError } from '../../../common/errors.js';
import { getAccountLink, redeemAccountLink } from '../accounts/account-links.js';
import { revokeKeysOf } from '../access/api-keys.js';
import { setPassword, setUpOperator } from '../credentials/passwords.js';
import { getClaimable } from '../lifecycle/claim.js';
import { acceptInvitation } from '../membership/change-members.js';
import { assertInvited, getInvitation } from '../organizations/invitations.js';
import { createAccount } from '../organizations/organizations.js';
import type { Principal } from '../access/principal.js';
import { createSession } from '../accounts/sessions.js';
import {
  confirmEmailWithoutProof,
  findUserByPassword,
  getUser,
  hashPassword,
  isPasswordOf,
  updateUser,
} from '../accounts/users.js';
import { creditsForFurtherOrganization, type CreditFloor } from '../organizations/credits.js';

/** A user who has just signed in, and the secret of their session. */
export interface NewSession {
  user: UserRow;
  secret: string;
}

interface Profile {
  email: string;
  password: string;
  name: string;
}

/** Starts a session for the user whom `prepare` finds or creates, in the same transaction. */
function startSession(
  database: Database,
  prepare: (transaction: Transaction) => Promise<UserRow>,
): Promise<NewSession> {
  return database.transaction(async (transaction) => {
    const user = await prepare(transaction);
    return { user, secret: await createSession(transaction, user.id) };
  });
}

/** Signing up needs an invitation, a claim link or open sign-up. */
export async function assertMaySignUp(
  db: Queryable,
  {
    email,
    invitationToken,
    claimToken,
  }: { email: string; invitationToken?: string; claimToken?: string },
  policy: {
    isSignUpOpen: boolean;
    offersEphemeral: boolean;
    installation: { signingSecret: string };
  },
): Promise<void> {
  if (invitationToken) assertInvited(await getInvitation(db, invitationToken), email);
  else if (claimToken && policy.offersEphemeral)
    await getClaimable(db, claimToken, policy.installation.signingSecret);
  else if (!policy.isSignUpOpen) throw new StowageError('FORBIDDEN', 'Sign-up is by invitation');
}

export async function signUp(
  database: Database,
  { email, name, password, invitationToken }: Profile & { invitationToken?: string },
  creditFloor: CreditFloor,
): Promise<NewSession> {
  const passwordHash = await hashPassword(password);
  const credits = invitationToken ? creditsForFurtherOrganization(creditFloor) : undefined;
  return startSession(database, async (transaction) => {
    const { user } = await createAccount(transaction, { email, name, passwordHash }, credits);
    if (invitationToken) await acceptInvitation(transaction, invitationToken, user);
    return getUser(transaction.db, user.id);
  });
}

export async function signIn(
  database: Database,
  email: string,
  password: string,
): Promise<NewSession> {
  const user = await findUserByPassword(database.db, email, password);
  if (!user) throw new StowageError('UNAUTHORIZED', 'The email address or the password is wrong');
  return startSession(database, async () => user);
}

/** Gives the operator an account, with the token of the link that the first start printed. */
export async function completeSetup(
  database: Database,
  { token, password, ...profile }: Profile & { token: string },
): Promise<NewSession> {
  const passwordHash = await hashPassword(password);
  return startSession(database, async (transaction) => {
    const userId = await redeemAccountLink(transaction, token, 'setup');
    return setUpOperator(transaction, userId, { ...profile, passwordHash });
  });
}

/** Sets a password with a reset link's token, and revokes every key but those to keep. */
export async function resetPassword(
  database: Database,
  { token, password, keepKeys }: { token: string; password: string; keepKeys: string[] },
): Promise<NewSession> {
  const passwordHash = await hashPassword(password);
  return startSession(database, async (transaction) => {
    const id = await redeemAccountLink(transaction, token, 'reset');
    const user = await setPassword(transaction, id, passwordHash);
    await revokeKeysOf(transaction, id, keepKeys, { type: 'user', id, name: user.name });
    return user;
  });
}

/** With `keepKeys`, also revokes every other key of the user's. */
export async function changePassword(
  database: Database,
  { userId, actor }: Principal,
  {
    currentPassword,
    password,
    keepKeys,
  }: { currentPassword: string; password: string; keepKeys?: string[] },
): Promise<NewSession> {
  if (!(await isPasswordOf(await getUser(database.db, userId), currentPassword))) {
    throw new StowageError('BAD_REQUEST', 'currentPassword is wrong');
  }
  const passwordHash = await hashPassword(password);
  return startSession(database, async (transaction) => {
    const user = await setPassword(transaction, userId, passwordHash);
    if (keepKeys) await revokeKeysOf(transaction, userId, keepKeys, actor);
    return user;
  });
}

export function renameUser(database: Database, userId: string, name: string): Promise<UserRow> {
  return database.transaction((transaction) => updateUser(transaction, userId, { name }));
}

/**
 * Confirms a user's address with the token that was mailed to it. The link must be that user's, or
 * a mailbox's owner who opened an unexpected link would confirm a stranger's account.
 */
export function confirmEmailByLink(
  database: Database,
  userId: string,
  token: string,
): Promise<UserRow> {
  return database.transaction(async (transaction) => {
    if ((await getAccountLink(transaction.db, token, 'confirm')).user_id !== userId) {
      const message = 'This link is for another account. If you did not make one, ignore it';
      throw new StowageError('FORBIDDEN', message);
    }
    await redeemAccountLink(transaction, token, 'confirm');
    return getUser(transaction.db, userId);
  });
}

/** Confirms a user's address, or gives them another, without proof. */
export function confirmEmailAsOperator(
  database: Database,
  userId: string,
  email?: string,
): Promise<UserRow> {
  return database.transaction((transaction) =>
    confirmEmailWithoutProof(transaction, userId, email),
  );
}
