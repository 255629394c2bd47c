import { StowageError } from '../../common/errors.js';
import { isoTime } from '../../common/time.js';
import type { ONBOARDING_ENDPOINTS } from '../../contract/management/onboarding.js';
import type { Store } from '../../domain/core/containers/store.js';
import { identifyCaller } from '../../domain/teams/access/caller.js';
import { claimContainer, getClaimable } from '../../domain/teams/lifecycle/claim.js';
import {
  assertOffersEphemeral,
  createInstantContainer,
} from '../../domain/teams/management/onboarding.js';
import { findOwnOrganization } from '../../domain/teams/management/organizations.js';
import type { Meter } from '../../domain/teams/usage/meter.js';
import { anyone, anyoneOnOurPages, requireRole, signedIn } from '../operations/access-rules.js';
import { operation, type Operations } from '../operations/operation.js';
import { presentConnection } from '../presenters/connection.js';
import { presentContainer } from './present-container.js';

interface Dependencies {
  store: Store;
  meter: Pick<Meter, 'flush'>;
  installation: { signingSecret: string };
  publicUrl: string;
  offersEphemeral: boolean;
}

export function onboardingOperations({
  store,
  meter,
  installation: { signingSecret },
  publicUrl,
  offersEphemeral,
}: Dependencies): Operations<typeof ONBOARDING_ENDPOINTS> {
  const { db } = store;

  return {
    createEphemeralContainer: operation({
      access: anyoneOnOurPages,
      rateLimit: 'strict',
      async handle(args) {
        assertOffersEphemeral({ offersEphemeral });
        const { container, secret } = await createInstantContainer(store, args.app_name);
        return presentConnection(publicUrl, container, secret);
      },
    }),

    previewClaim: operation({
      access: anyone,
      rateLimit: 'lenient',
      async handle({ claimToken }) {
        const container = await getClaimable(db, claimToken, signingSecret);
        const expiresAt = isoTime(container.expires_at);
        return { name: container.name, entries: container.entry_count, expiresAt };
      },
    }),

    claimContainer: operation({
      access: signedIn,
      async handle({ claimToken, organizationId }, principal) {
        const chosen = organizationId ?? (await findOwnOrganization(db, principal.userId))?.id;
        if (!chosen) {
          const message = 'organizationId is required: you have no organization of your own';
          throw new StowageError('BAD_REQUEST', message);
        }
        const owner = await requireRole(db, principal, chosen, 'member');
        // Charges the calls so far to the anonymous organization, before the claim deletes it.
        await meter.flush();
        const id = await claimContainer(
          { store, signingSecret },
          claimToken,
          owner,
          principal.actor,
        );
        return presentContainer(db, await identifyCaller(db, principal, id), publicUrl);
      },
    }),
  };
}
