// Who gets past the checks of each route and tool. Everyone else must be refused.
// The callers are made in access-callers.ts.
import { PEOPLE } from './access-callers.js';

const people = (...names) => names.flatMap((name) => [name, `${name} key`]);

const EVERYONE = 'everyone';
const SIGNED_IN = ['creator', ...Object.keys(PEOPLE)];
const ACCOUNTS = people(...SIGNED_IN);

/** None of the callers is one, and cookies do not count. */
export const ONLY_OPERATOR_KEYS = [];

const ORG_OWNERS = people('creator', 'owner');
const ORG_ADMINS = [...ORG_OWNERS, ...people('org admin')];
const ORG_MEMBERS = [
  ...ORG_ADMINS,
  ...people('member', 'viewer', 'editor', 'admin', 'listed admin'),
];

// Managing a container.
const ADMIN_AND_MANAGER = [...people('creator'), 'scoped admin key'];
const MANAGERS = [...ORG_ADMINS, 'scoped admin key'];
const ADMINS_OR_MANAGERS = [...MANAGERS, ...people('admin')];
const EXPORTERS = [...ADMINS_OR_MANAGERS, ...people('viewer', 'editor')];
const WITH_ACCESS = [...EXPORTERS, ...people('listed admin')];

// Calling a container.
const UNBOUND_EDITORS = [...ADMIN_AND_MANAGER, ...people('admin', 'editor'), 'scoped editor key'];
const UNBOUND_VIEWERS = [
  ...UNBOUND_EDITORS,
  ...people('viewer', 'org admin', 'owner'),
  'scoped viewer key',
];
const BOUND_EDITORS = ['scope-bound admin key', 'scope-bound account key'];
const EDITORS = [...UNBOUND_EDITORS, ...BOUND_EDITORS];
const VIEWERS = [...UNBOUND_VIEWERS, ...BOUND_EDITORS, 'scope-bound viewer key'];
const VISITORS = people('visitor');
const LISTED = [...people('listed admin'), 'tool-limited key'];
const ANY_CALLER = [...VIEWERS, ...VISITORS, ...LISTED];

export const TOOL_ACCESS = {
  wire_explore: [...VIEWERS, ...VISITORS],
  wire_search: ANY_CALLER,
  wire_navigate: [...VIEWERS, ...VISITORS],
  wire_query: [...VIEWERS, ...VISITORS],
  wire_status: [...VIEWERS, ...VISITORS],
  wire_write: [...EDITORS, ...LISTED],
  wire_delete: EDITORS,
  wire_files_list: VIEWERS,
  wire_files_upload: EDITORS,
  wire_files_delete: EDITORS,
  wire_claim: UNBOUND_EDITORS,
};

/** Cookies never count under /container. */
const byKey = (callers) => callers.filter((name) => name.includes('key'));

/** The management API takes no key below admin level, and none with a tool list or a scope. */
const managing = (callers) =>
  callers.filter(
    (name) => !/^(scoped (editor|viewer)|tool-limited|scope-bound \w+) key$/.test(name),
  );

/** The two rows of a call that is served to clients and to the dashboard. */
function call(method, path, callers) {
  return {
    [`${method} /container/:containerId${path}`]: byKey(callers),
    [`${method} /api/v1/containers/:containerId${path}`]: managing(callers),
  };
}

/** Routes that take no credential of a person's, so all these callers get 401. */
export const ONLY_AGENTS = [];

function agentApi(method, path) {
  return {
    [`${method} /api/v1/agents/:agentId${path}`]: ONLY_AGENTS,
    [`${method} /api/v1/apps/:agentId${path}`]: ONLY_AGENTS,
  };
}

const INSTALLERS = [...ADMIN_AND_MANAGER, ...people('admin')];

export const ROUTE_ACCESS = {
  'POST /container/:containerId/mcp': byKey(ANY_CALLER),
  'GET /container/:containerId/mcp': byKey(ANY_CALLER),
  'DELETE /container/:containerId/mcp': byKey(ANY_CALLER),
  'GET /container/:containerId/tools': byKey(ANY_CALLER),
  ...call('POST', '/tools/:toolName', ANY_CALLER),
  ...Object.assign(
    {},
    ...Object.entries(TOOL_ACCESS).map(([tool, callers]) =>
      call('POST', `/tools/${tool.replace('wire_', '')}`, callers),
    ),
  ),
  ...call('GET', '/status', TOOL_ACCESS.wire_status),
  ...call('POST', '/entries', TOOL_ACCESS.wire_write),
  ...call('POST', '/edges/review', TOOL_ACCESS.wire_write),
  ...call('PUT', '/sources/:source/objects/:object', TOOL_ACCESS.wire_write),
  ...call('POST', '/sources/:source/objects/:object/records', TOOL_ACCESS.wire_write),
  ...call('GET', '/files', VIEWERS),
  ...call('POST', '/files', EDITORS),
  ...call('POST', '/files/reprocess', EDITORS),
  ...call('POST', '/files/batch', EDITORS),
  ...call('POST', '/files/wait', VIEWERS),
  ...call('GET', '/paths', VIEWERS),
  ...call('POST', '/paths/claim', EDITORS),
  ...call('GET', '/files/:fileId', VIEWERS),
  ...call('GET', '/files/:fileId/download', VIEWERS),
  ...call('DELETE', '/files/:fileId', EDITORS),
  ...call('POST', '/claim', TOOL_ACCESS.wire_claim),
  ...call('POST', '/analyze', UNBOUND_EDITORS),
  ...call('GET', '/scopes', UNBOUND_VIEWERS),
  ...call('DELETE', '/scopes/:scope', EDITORS),
  ...call('GET', '/events', VIEWERS),
  ...call('GET', '/workflows', VIEWERS),
  ...call('GET', '/workflows/:workflowId', VIEWERS),
  ...call('POST', '/workflows/:workflowId/retry', EDITORS),
  ...call('POST', '/workflows/:workflowId/cancel', EDITORS),

  'GET /api/v1/openapi.json': EVERYONE,
  'GET /api/v1/auth/options': EVERYONE,
  'POST /api/v1/auth/sign-up': EVERYONE,
  'POST /api/v1/auth/sign-in': EVERYONE,
  'POST /api/v1/auth/sign-out': EVERYONE,
  'POST /api/v1/auth/setup': EVERYONE,
  'POST /api/v1/auth/forgot-password': EVERYONE,
  'POST /api/v1/auth/reset-password': EVERYONE,
  'POST /api/v1/auth/reset-password/preview': EVERYONE,
  'GET /api/v1/me': ACCOUNTS,
  'PATCH /api/v1/me': SIGNED_IN,
  'POST /api/v1/me/password': SIGNED_IN,
  'GET /api/v1/me/keys': SIGNED_IN,
  'POST /api/v1/me/email/send-confirmation': SIGNED_IN,
  'POST /api/v1/me/email/confirm': SIGNED_IN,
  'POST /api/v1/invitations/preview': EVERYONE,
  'POST /api/v1/invitations/accept': SIGNED_IN,
  'GET /api/v1/consents/:consentId': SIGNED_IN,
  'POST /api/v1/consents/:consentId': SIGNED_IN,
  'GET /api/v1/me/authorizations': SIGNED_IN,
  'DELETE /api/v1/me/authorizations/:authorizationId': SIGNED_IN,
  'POST /api/v1/plugin/connect': EVERYONE,
  'GET /api/v1/plugin/poll': EVERYONE,
  'POST /api/v1/plugin/preview': EVERYONE,
  'POST /api/v1/plugin/approve': SIGNED_IN,
  'POST /api/v1/plugin/ephemeral': EVERYONE,
  'POST /api/v1/plugin/decline': EVERYONE,
  'POST /api/v1/onboarding/instant': EVERYONE,
  'POST /api/v1/claims/preview': EVERYONE,
  'POST /api/v1/claims': SIGNED_IN,
  'GET /api/v1/directory': ACCOUNTS,
  'GET /api/v1/operator/server': [],
  'GET /api/v1/operator/users': [],
  'POST /api/v1/operator/users/:userId/confirm-email': [],
  'POST /api/v1/operator/users': ONLY_OPERATOR_KEYS,
  'POST /api/v1/operator/users/:userId/reset-link': ONLY_OPERATOR_KEYS,
  'POST /api/v1/operator/orgs': ONLY_OPERATOR_KEYS,
  'PUT /api/v1/operator/orgs/:organizationId/members/:userId': ONLY_OPERATOR_KEYS,
  'POST /api/v1/operator/orgs/:organizationId/credits': ONLY_OPERATOR_KEYS,
  'GET /api/v1/operator/keys': [],
  'POST /api/v1/operator/keys': [],
  'DELETE /api/v1/operator/keys/:keyId': [],
  'DELETE /api/v1/keys/:keyId': ONLY_OPERATOR_KEYS,
  'POST /api/v1/operator/reindexes': ONLY_OPERATOR_KEYS,
  'GET /api/v1/operator/reindexes/:workflowId': ONLY_OPERATOR_KEYS,
  'GET /api/v1/me/organization': ACCOUNTS,
  'POST /api/v1/users/lookup': ACCOUNTS,

  'GET /api/v1/agents': ACCOUNTS,
  'POST /api/v1/agents': ACCOUNTS,
  // To them the agent is unknown: agents-registry.test.ts has the callers of one that exists.
  'GET /api/v1/agents/:agentId': ACCOUNTS,
  'PATCH /api/v1/agents/:agentId': ACCOUNTS,
  'GET /api/v1/agents/:agentId/versions': ACCOUNTS,
  'GET /api/v1/agents/:agentId/versions/:version': ACCOUNTS,
  'GET /api/v1/agents/:agentId/publisher-keys': ACCOUNTS,
  'POST /api/v1/agents/:agentId/publisher-keys': ACCOUNTS,
  'DELETE /api/v1/agents/:agentId/publisher-keys/:keyId': ACCOUNTS,
  'GET /api/v1/agents/:agentId/credentials': ACCOUNTS,
  'DELETE /api/v1/agents/:agentId/credentials/:keyId': ACCOUNTS,
  'POST /api/v1/agents/:agentId/client-secret': ACCOUNTS,
  'GET /api/v1/agents/:agentId/domain': ACCOUNTS,
  'PUT /api/v1/agents/:agentId/domain': ACCOUNTS,
  'GET /api/v1/operator/agents': [],
  'PATCH /api/v1/operator/agents/:agentId': [],
  'GET /.well-known/wire-actions-jwks.json': EVERYONE,
  'POST /api/v1/sdk/manifest': ONLY_AGENTS,
  'POST /api/v1/sdk/connect': ONLY_AGENTS,
  'GET /api/v1/sdk/poll': EVERYONE,
  'GET /api/v1/sdk/status': ONLY_AGENTS,
  'POST /api/v1/sdk/claim': ONLY_AGENTS,
  'DELETE /api/v1/sdk/connection': ONLY_AGENTS,
  ...agentApi('GET', '/installs/:installId'),
  ...agentApi('DELETE', '/installs/:installId'),
  ...agentApi('GET', '/users/:agentUserId/installs'),
  ...agentApi('POST', '/installs/:installId/export'),
  ...agentApi('GET', '/installs/:installId/exports/:exportId'),
  'GET /api/auth/oauth2/userinfo': ONLY_AGENTS,
  'GET /tools': ONLY_AGENTS,
  'POST /tools/:name': ONLY_AGENTS,
  'POST /agent/:agentId/mcp': ONLY_AGENTS,
  'GET /agent/:agentId/mcp': ONLY_AGENTS,
  'DELETE /agent/:agentId/mcp': ONLY_AGENTS,
  'POST /api/v1/agents/:agentId/provision-key': ACCOUNTS,
  'GET /api/v1/agent/provision/whoami': ONLY_AGENTS,
  'GET /api/v1/agent/provision/containers': ONLY_AGENTS,
  'POST /api/v1/agent/provision/containers': ONLY_AGENTS,
  'PATCH /api/v1/agent/provision/containers/:containerId': ONLY_AGENTS,
  'DELETE /api/v1/agent/provision/containers/:containerId': ONLY_AGENTS,
  'GET /api/v1/consent': EVERYONE,
  'POST /api/v1/consent/:requestId/approve': EVERYONE,
  'POST /api/v1/consent/:requestId/deny': EVERYONE,
  'GET /api/v1/containers/:containerId/agents': WITH_ACCESS,
  'GET /api/v1/containers/:containerId/agents/:agentId': WITH_ACCESS,
  'POST /api/v1/containers/:containerId/agents/:agentId/update': INSTALLERS,
  'POST /api/v1/containers/:containerId/agents/:agentId/approve-webhook': INSTALLERS,
  'POST /api/v1/containers/:containerId/agents/:agentId/disconnect': INSTALLERS,
  'DELETE /api/v1/containers/:containerId/agents/:agentId': INSTALLERS,
  'GET /container/:containerId/custom-tools': byKey(INSTALLERS),
  'GET /container/:containerId/custom-tools/:toolName': byKey(INSTALLERS),
  'GET /api/v1/containers/:containerId/custom-tools': WITH_ACCESS,
  'GET /api/v1/containers/:containerId/custom-tools/:toolName': WITH_ACCESS,
  ...call('POST', '/custom-tools', INSTALLERS),
  ...call('PUT', '/custom-tools/:toolName', INSTALLERS),
  ...call('DELETE', '/custom-tools/:toolName', INSTALLERS),

  ...call('GET', '/sources', INSTALLERS),
  ...call('POST', '/sources', INSTALLERS),
  ...call('GET', '/sources/:sourceId', INSTALLERS),
  ...call('PATCH', '/sources/:sourceId', INSTALLERS),
  ...call('DELETE', '/sources/:sourceId', INSTALLERS),
  ...call('POST', '/sources/:sourceId/run', INSTALLERS),
  ...call('POST', '/sources/:sourceId/pause', INSTALLERS),
  ...call('POST', '/sources/:sourceId/resume', INSTALLERS),
  ...call('POST', '/sources/:sourceId/approve', INSTALLERS),
  ...call('GET', '/sources/:sourceId/runs', INSTALLERS),
  ...call('GET', '/sources/:sourceId/runs/:workflowId', INSTALLERS),
  ...call('GET', '/source-folders', INSTALLERS),
  'POST /api/v1/operator/source-folders': ONLY_OPERATOR_KEYS,
  'DELETE /api/v1/operator/source-folders': ONLY_OPERATOR_KEYS,

  'GET /api/v1/orgs': ACCOUNTS,
  'POST /api/v1/orgs': SIGNED_IN,
  'GET /api/v1/orgs/:org': ORG_MEMBERS,
  'PATCH /api/v1/orgs/:org': ORG_OWNERS,
  'DELETE /api/v1/orgs/:org': ORG_OWNERS,
  'GET /api/v1/orgs/:org/members': ORG_MEMBERS,
  'PATCH /api/v1/orgs/:org/members/:userId': ORG_ADMINS,
  'DELETE /api/v1/orgs/:org/members/:userId': ORG_ADMINS,
  'GET /api/v1/orgs/:org/invitations': ORG_MEMBERS,
  'POST /api/v1/orgs/:org/invitations': ORG_MEMBERS,
  'DELETE /api/v1/orgs/:org/invitations/:invitationId': ORG_MEMBERS,
  'GET /api/v1/orgs/:org/keys': ORG_MEMBERS,
  'POST /api/v1/orgs/:org/keys': ORG_MEMBERS,
  'DELETE /api/v1/orgs/:org/keys/:keyId': ORG_MEMBERS,
  'GET /api/v1/orgs/:org/usage': ORG_ADMINS,
  'GET /api/v1/orgs/:org/containers': ORG_MEMBERS,
  'POST /api/v1/orgs/:org/containers': ORG_MEMBERS,
  'POST /api/v1/orgs/:org/containers/with-key': ORG_MEMBERS,
  'POST /api/v1/orgs/:org/import': ORG_MEMBERS,

  'GET /api/v1/containers': ACCOUNTS,
  'GET /api/v1/containers/:containerId': WITH_ACCESS,
  'PATCH /api/v1/containers/:containerId': ADMINS_OR_MANAGERS,
  'POST /api/v1/containers/:containerId/pause': MANAGERS,
  'POST /api/v1/containers/:containerId/resume': MANAGERS,
  'POST /api/v1/containers/:containerId/trash': ADMINS_OR_MANAGERS,
  'POST /api/v1/containers/:containerId/restore': ADMINS_OR_MANAGERS,
  'DELETE /api/v1/containers/:containerId': MANAGERS,
  'POST /api/v1/containers/:containerId/move': MANAGERS,
  'POST /api/v1/containers/:containerId/copy': [...ADMIN_AND_MANAGER, ...people('admin')],
  'POST /api/v1/containers/:containerId/exports': EXPORTERS,
  'GET /api/v1/containers/:containerId/exports': EXPORTERS,
  'GET /api/v1/containers/:containerId/exports/:exportId': EXPORTERS,
  'DELETE /api/v1/containers/:containerId/exports/:exportId': ADMINS_OR_MANAGERS,
  'GET /api/v1/containers/:containerId/exports/:exportId/download': EXPORTERS,
  'GET /api/v1/containers/:containerId/grants': WITH_ACCESS,
  'PUT /api/v1/containers/:containerId/grants/:userId': ADMINS_OR_MANAGERS,
  'DELETE /api/v1/containers/:containerId/grants/:userId': ADMINS_OR_MANAGERS,
  'GET /api/v1/containers/:containerId/keys': WITH_ACCESS,
  'POST /api/v1/containers/:containerId/keys': WITH_ACCESS,
  'DELETE /api/v1/containers/:containerId/keys/:keyId': WITH_ACCESS,
  'GET /api/v1/containers/:containerId/webhooks': INSTALLERS,
  'POST /api/v1/containers/:containerId/webhooks': INSTALLERS,
  'PATCH /api/v1/containers/:containerId/webhooks/:webhookId': INSTALLERS,
  'DELETE /api/v1/containers/:containerId/webhooks/:webhookId': INSTALLERS,
  'POST /api/v1/containers/:containerId/webhooks/:webhookId/test': INSTALLERS,
  'POST /api/v1/containers/:containerId/webhooks/:webhookId/rotate-secret': INSTALLERS,
  'GET /api/v1/containers/:containerId/webhooks/:webhookId/deliveries': INSTALLERS,
  'GET /api/v1/containers/:containerId/tools': WITH_ACCESS,
  'PATCH /api/v1/containers/:containerId/tools/:toolName': ADMIN_AND_MANAGER,
  'GET /api/v1/containers/:containerId/activity': WITH_ACCESS,
  'GET /api/v1/containers/:containerId/throughput': EXPORTERS,
  'GET /api/v1/containers/:containerId/conflicts': EXPORTERS,
  'GET /api/v1/containers/:containerId/objects': EXPORTERS,
};
