// The operations that commands can run in this process. Each group is loaded only when it is called,
// and opens only what it uses, which keeps a command quick to start.
import type { ByteStore } from '../../adapters/bytes/byte-store.js';
import type { Mailer } from '../../adapters/mail/mailer.js';
import { AGENT_KEY_ENDPOINTS } from '../../contract/agents/keys.js';
import { REGISTRY_ENDPOINTS } from '../../contract/agents/registry.js';
import { VERIFICATION_ENDPOINTS } from '../../contract/agents/verification.js';
import type { OperationName } from '../../contract/endpoints.js';
import { ADMINISTRATION_ENDPOINTS } from '../../contract/management/administration.js';
import { CONTAINER_SETUP_ENDPOINTS } from '../../contract/management/container-setup.js';
import { CONTAINER_ENDPOINTS } from '../../contract/management/containers.js';
import { EXPORT_ENDPOINTS } from '../../contract/management/exports.js';
import { GRANT_ENDPOINTS } from '../../contract/management/grants.js';
import { INVITATION_ENDPOINTS } from '../../contract/management/invitations.js';
import { KEY_ENDPOINTS } from '../../contract/management/keys.js';
import { LIFECYCLE_ENDPOINTS } from '../../contract/management/lifecycle.js';
import { LOOKUP_ENDPOINTS } from '../../contract/management/lookups.js';
import { OPERATOR_KEY_ENDPOINTS } from '../../contract/management/operator-keys.js';
import { OPERATOR_ENDPOINTS } from '../../contract/management/operator.js';
import { ORGANIZATION_ENDPOINTS } from '../../contract/management/organizations.js';
import { REINDEX_ENDPOINTS } from '../../contract/management/reindexing.js';
import { SOURCE_ENDPOINTS } from '../../contract/management/sources.js';
import { TOOL_SWITCH_ENDPOINTS } from '../../contract/management/tool-switches.js';
import { WEBHOOK_ENDPOINTS } from '../../contract/management/webhooks.js';
import { TOOL_ENDPOINTS } from '../../contract/tools/endpoints.js';
import type { Secrets } from '../../domain/core/secrets/secrets.js';
import type { AnyOperation } from '../../tools/operations/operation.js';
import type { OnStop } from '../cleanup.js';
import { claimOwnScratchFolder, dataPath } from '../data-folder/data-folder.js';
import { openTrackedBytes, type OpenStore } from '../dependencies/open-store.js';
import { operatorViewOf } from '../dependencies/operator-view.js';
import { creditFloorOf, limitsOf, type Settings } from '../settings.js';
import { lazyByteStore } from './lazy-byte-store.js';

export interface LocalContext extends OpenStore {
  settings: Settings;
  publicUrl: string;
  onStop: OnStop;
}

type LoadGroup = (context: LocalContext) => Promise<Partial<Record<OperationName, AnyOperation>>>;

/** A command prints its links, and leaves it to the operator to pass them on. */
const NO_MAIL: Mailer = { isConfigured: false, send: async () => false };

/** Nothing is buffered in a process that has served no metered call. */
function idleMeter({ settings }: LocalContext): {
  floor: number | undefined;
  flush(): Promise<void>;
} {
  return { floor: creditFloorOf(settings), flush: async () => undefined };
}

function bytesOf(context: LocalContext): ByteStore {
  return lazyByteStore(() => openTrackedBytes(context, context.settings, context.onStop));
}

async function loadLifecycle(context: LocalContext, scratchFolder: string): ReturnType<LoadGroup> {
  const { lifecycleOperations } = await import('../../tools/management/lifecycle.js');
  const limits = limitsOf(context.settings);
  return lifecycleOperations({ ...context, bytes: bytesOf(context), limits, scratchFolder });
}

const loadWorkflows: LoadGroup = async ({ store, settings, onStop }) => {
  const [{ workflowOperations }, { createMeter }, { createLog }] = await Promise.all([
    import('../../tools/container/workflows.js'),
    import('../../domain/teams/usage/meter.js'),
    import('../dependencies/log.js'),
  ]);
  const meter = createMeter(store, creditFloorOf(settings), createLog(settings));
  onStop(() => meter.flush());
  return workflowOperations({ store, meter });
};

const loadAgentRegistry: LoadGroup = async ({ store, settings }) => {
  const [{ registryOperations }, { outboundOf }] = await Promise.all([
    import('../../tools/agents/registry.js'),
    import('../dependencies/outbound.js'),
  ]);
  return registryOperations({ store, outbound: outboundOf(settings) });
};

/** Only the commands that use a secret need the key. */
async function secretsOf({ settings, store }: LocalContext): Promise<Secrets> {
  return (await import('../dependencies/open-secrets.js')).openSecrets(settings, store);
}

const loadVerification: LoadGroup = async (context) => {
  const [{ verificationOperations }, { openSigningSecret }] = await Promise.all([
    import('../../tools/agents/verification.js'),
    import('../../domain/teams/access/signing-keys.js'),
  ]);
  const signingSecret = await openSigningSecret(await secretsOf(context));
  return verificationOperations({ ...context, installation: { signingSecret } });
};

const loadAgentKeys: LoadGroup = async (context) => {
  const [{ agentKeyOperations }, { openCallbackKey }] = await Promise.all([
    import('../../tools/agents/keys.js'),
    import('../../domain/teams/agents/callbacks/callback-tokens.js'),
  ]);
  const callbackKey = await openCallbackKey(await secretsOf(context));
  return agentKeyOperations({ ...context, callbackKey });
};

const loadWebhooks: LoadGroup = async (context) => {
  const [{ webhookOperations }, { outboundOf }] = await Promise.all([
    import('../../tools/management/webhooks.js'),
    import('../dependencies/outbound.js'),
  ]);
  return webhookOperations({
    ...context,
    secrets: await secretsOf(context),
    outbound: outboundOf(context.settings),
    limits: limitsOf(context.settings),
  });
};

const loadSources: LoadGroup = async (context) => {
  const { store, settings } = context;
  const [{ sourceOperations }, { outboundOf }] = await Promise.all([
    import('../../tools/management/sources.js'),
    import('../dependencies/outbound.js'),
  ]);
  const secrets = await secretsOf(context);
  return sourceOperations({ store, secrets, outbound: outboundOf(settings) });
};

/** The first group whose endpoints have the operation serves it. */
const GROUPS: [endpoints: object, load: LoadGroup][] = [
  [
    CONTAINER_ENDPOINTS,
    async (context) =>
      (await import('../../tools/management/containers.js')).containerOperations(context),
  ],
  [
    CONTAINER_SETUP_ENDPOINTS,
    async (context) =>
      (await import('../../tools/management/container-setup.js')).containerSetupOperations(context),
  ],
  // Only an import gets a scratch folder: the others must work on a full disk.
  [
    { importContainer: LIFECYCLE_ENDPOINTS.importContainer },
    (context) => loadLifecycle(context, claimOwnScratchFolder(context.settings, context.onStop)),
  ],
  [LIFECYCLE_ENDPOINTS, (context) => loadLifecycle(context, dataPath(context.settings, 'scratch'))],
  [
    EXPORT_ENDPOINTS,
    async (context) =>
      (await import('../../tools/management/exports.js')).exportOperations({
        ...context,
        bytes: bytesOf(context),
      }),
  ],
  [
    TOOL_SWITCH_ENDPOINTS,
    async (context) =>
      (await import('../../tools/management/tool-switches.js')).toolSwitchOperations(context),
  ],
  [
    GRANT_ENDPOINTS,
    async (context) => (await import('../../tools/management/grants.js')).grantOperations(context),
  ],
  [
    KEY_ENDPOINTS,
    async (context) =>
      (await import('../../tools/management/keys.js')).keyOperations({
        ...context,
        meter: idleMeter(context),
      }),
  ],
  [
    OPERATOR_KEY_ENDPOINTS,
    async (context) =>
      (await import('../../tools/management/operator-keys.js')).operatorKeyOperations({
        ...context,
        meter: idleMeter(context),
      }),
  ],
  [
    ORGANIZATION_ENDPOINTS,
    async (context) =>
      (await import('../../tools/management/organizations.js')).organizationOperations({
        ...context,
        meter: idleMeter(context),
      }),
  ],
  [
    INVITATION_ENDPOINTS,
    async (context) =>
      (await import('../../tools/management/invitations.js')).invitationOperations({
        ...context,
        mailer: NO_MAIL,
      }),
  ],
  [
    LOOKUP_ENDPOINTS,
    async (context) =>
      (await import('../../tools/management/lookups.js')).lookupOperations(context),
  ],
  [
    OPERATOR_ENDPOINTS,
    async (context) =>
      (await import('../../tools/management/operator.js')).operatorOperations({
        ...context,
        operatorView: operatorViewOf(context.settings),
      }),
  ],
  [
    ADMINISTRATION_ENDPOINTS,
    async (context) =>
      (await import('../../tools/management/administration.js')).administrationOperations(context),
  ],
  [
    REINDEX_ENDPOINTS,
    async (context) =>
      (await import('../../tools/management/reindexing.js')).reindexOperations(context),
  ],
  [{ getWorkflow: TOOL_ENDPOINTS.getWorkflow }, loadWorkflows],
  [WEBHOOK_ENDPOINTS, loadWebhooks],
  [SOURCE_ENDPOINTS, loadSources],
  [REGISTRY_ENDPOINTS, loadAgentRegistry],
  [AGENT_KEY_ENDPOINTS, loadAgentKeys],
  [VERIFICATION_ENDPOINTS, loadVerification],
];

export async function loadOperation(
  name: OperationName,
  context: LocalContext,
): Promise<AnyOperation> {
  const [, load] = GROUPS.find(([endpoints]) => name in endpoints) ?? [];
  const operation = (await load?.(context))?.[name];
  if (!operation) throw new Error(`${name} needs a running server`);
  return operation;
}
