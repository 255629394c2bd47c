import type { Logger } from 'pino';
import type { Limits } from '../../common/limits.js';
import type { ACCOUNT_ENDPOINTS } from '../../contract/management/accounts.js';
import { emailTaken, usersWithEmail } from '../../domain/teams/accounts/emails.js';
import { endSession } from '../../domain/teams/accounts/sessions.js';
import { findUserByPassword, getUser } from '../../domain/teams/accounts/users.js';
import {
  mailConfirmationLink,
  resendConfirmationLink,
  type MailDependencies,
} from '../../domain/teams/management/account-mail.js';
import {
  assertMaySignUp,
  completeSetup,
  confirmEmailByLink,
  renameUser,
  signIn,
  signUp,
} from '../../domain/teams/management/accounts.js';
import type { Meter } from '../../domain/teams/usage/meter.js';
import {
  anyAccount,
  anyoneOnOurPages,
  maybeSignedIn,
  signedIn,
} from '../operations/access-rules.js';
import { operation, type AccessDependencies, type Operations } from '../operations/operation.js';
import { limitAttempts } from '../operations/rate-limits.js';
import { presentAccount, presentSession } from './present-account.js';

interface Dependencies extends MailDependencies {
  limits: AccessDependencies['limits'] & Pick<Limits, 'dashboardFile'>;
  meter: Pick<Meter, 'floor'>;
  log: Logger;
  installation: { signingSecret: string };
  isSignUpOpen: boolean;
  offersEphemeral: boolean;
}

/** Refuses a second account with the same address and password, which sign-in could not tell apart. */
async function assertNewAccount(
  dependencies: AccessDependencies,
  address: string,
  { email, password }: { email: string; password: string },
): Promise<void> {
  const { db } = dependencies.store;
  const [first] = await usersWithEmail(db, email);
  if (!first) return;
  if (first.email_confirmed_at !== null) throw emailTaken();
  // The answer tells whether a password is right, so it counts as an attempt to sign in.
  await limitAttempts(dependencies, `signIn ${address}`, 'strict');
  if (await findUserByPassword(db, email, password)) throw emailTaken();
}

export function accountOperations(
  dependencies: Dependencies,
): Operations<typeof ACCOUNT_ENDPOINTS> {
  const { store, mailer, limits, meter, log, isSignUpOpen } = dependencies;

  return {
    getAuthOptions: operation({
      access: maybeSignedIn,
      handle: async (_, principal) => ({
        account: principal ? presentAccount(await getUser(store.db, principal.userId)) : null,
        isSignUpOpen,
        canSendMail: mailer.isConfigured,
        largestUpload: limits.dashboardFile,
      }),
    }),

    signUp: operation({
      access: anyoneOnOurPages,
      rateLimit: 'lenient',
      async handle(args, _, request) {
        await assertMaySignUp(store.db, args, dependencies);
        await assertNewAccount(dependencies, request.address, args);
        const account = presentSession(request, await signUp(store, args, meter.floor));
        if (!account.isEmailConfirmed && mailer.isConfigured) {
          // Not awaited: the account exists, and a slow mail server must not hide that.
          mailConfirmationLink(dependencies, account.id, args.email).catch((err: unknown) =>
            log.warn({ err }, 'A confirmation link could not be created'),
          );
        }
        return account;
      },
    }),

    signIn: operation({
      access: anyoneOnOurPages,
      rateLimit: 'strict',
      handle: async ({ email, password }, _, request) =>
        presentSession(request, await signIn(store, email, password)),
    }),

    signOut: operation({
      access: { ...maybeSignedIn, isSameOrigin: true },
      async handle(_, principal, request) {
        if (principal) await endSession(store, principal.credentialId);
        request.setSession(null);
        return {};
      },
    }),

    setUpOperator: operation({
      access: anyoneOnOurPages,
      rateLimit: 'strict',
      handle: async (args, _, request) => presentSession(request, await completeSetup(store, args)),
    }),

    getAccount: operation({
      access: anyAccount,
      handle: (_, { userId }) => getUser(store.db, userId).then(presentAccount),
    }),

    updateAccount: operation({
      access: signedIn,
      handle: ({ name }, { userId }) => renameUser(store, userId, name).then(presentAccount),
    }),

    sendEmailConfirmation: operation({
      access: signedIn,
      handle: async (_, { userId }) => ({
        isMailed: await resendConfirmationLink(dependencies, userId),
      }),
    }),

    confirmEmail: operation({
      access: signedIn,
      rateLimit: 'strict',
      handle: ({ token }, { userId }) =>
        confirmEmailByLink(store, userId, token).then(presentAccount),
    }),
  };
}
