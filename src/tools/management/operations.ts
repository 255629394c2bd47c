import type { Logger } from 'pino';
import { authorizationOperations } from './authorizations.js';
import type { ByteStore } from '../../adapters/bytes/byte-store.js';
import type { Mailer } from '../../adapters/mail/mailer.js';
import type { Limits } from '../../common/limits.js';
import type { MANAGEMENT_ENDPOINTS } from '../../contract/management/endpoints.js';
import type { ServerDetails } from '../../contract/management/operator.js';
import type { Store } from '../../domain/core/containers/store.js';
import type { Meter } from '../../domain/teams/usage/meter.js';
import type { WebhookDependencies } from '../../domain/teams/webhooks/manage-webhooks.js';
import type { Operations } from '../operations/operation.js';
import { accountOperations } from './accounts.js';
import { administrationOperations } from './administration.js';
import { containerSetupOperations } from './container-setup.js';
import { containerOperations } from './containers.js';
import { exportOperations } from './exports.js';
import { grantOperations } from './grants.js';
import { insightOperations } from './insights.js';
import { invitationOperations } from './invitations.js';
import { keyOperations } from './keys.js';
import { lifecycleOperations } from './lifecycle.js';
import { lookupOperations } from './lookups.js';
import { onboardingOperations } from './onboarding.js';
import { operatorKeyOperations } from './operator-keys.js';
import { operatorOperations } from './operator.js';
import { organizationOperations } from './organizations.js';
import { passwordOperations } from './passwords.js';
import { pluginOperations } from './plugins.js';
import { reindexOperations } from './reindexing.js';
import { sourceOperations, type SourceDependencies } from './sources.js';
import { toolSwitchOperations } from './tool-switches.js';
import { webhookOperations } from './webhooks.js';

export interface ManagementDependencies extends SourceDependencies, WebhookDependencies {
  store: Store;
  bytes: ByteStore;
  meter: Pick<Meter, 'floor' | 'flush'>;
  mailer: Mailer;
  log: Logger;
  limits: Limits;
  publicUrl: string;
  scratchFolder: string;
  installation: { signingSecret: string };
  isSignUpOpen: boolean;
  /** Whether someone without an account can get a container. */
  offersEphemeral: boolean;
  operatorView: Omit<ServerDetails, 'version'>;
}

/** Every management operation. The OpenAPI document describes routes, so `api` serves it. */
export function managementOperations(
  dependencies: ManagementDependencies,
): Operations<Omit<typeof MANAGEMENT_ENDPOINTS, 'getOpenApiDocument'>> {
  return {
    ...containerOperations(dependencies),
    ...lifecycleOperations(dependencies),
    ...toolSwitchOperations(dependencies),
    ...grantOperations(dependencies),
    ...keyOperations(dependencies),
    ...webhookOperations(dependencies),
    ...exportOperations(dependencies),
    ...sourceOperations(dependencies),
    ...insightOperations(dependencies),
    ...organizationOperations(dependencies),
    ...invitationOperations(dependencies),
    ...accountOperations(dependencies),
    ...passwordOperations(dependencies),
    ...onboardingOperations(dependencies),
    ...authorizationOperations(dependencies),
    ...pluginOperations(dependencies),
    ...operatorOperations(dependencies),
    ...administrationOperations(dependencies),
    ...containerSetupOperations(dependencies),
    ...lookupOperations(dependencies),
    ...operatorKeyOperations(dependencies),
    ...reindexOperations(dependencies),
  };
}
