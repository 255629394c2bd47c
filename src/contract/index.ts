// What `stowage/contract` exports.
export type { Agent } from './agents/agent.js';
export type { Choices, ConnectRequest } from './agents/connect-requests.js';
export type { ConsentScreen } from './agents/consent-screen.js';
export type { Differences } from './agents/differences.js';
export type { FlowChange, FlowSummary } from './agents/flows.js';
export type { InstalledAgent, InstalledAgents } from './agents/installed.js';
export type { AgentKey } from './agents/keys.js';
export type { AgentToVerify } from './agents/verification.js';
export {
  WEBHOOK_TYPES,
  covers,
  type WebhookChange,
  type WebhookTerms,
  type WebhookType,
} from './agents/webhooks.js';
export {
  CAPABILITY_WORDS,
  PERMISSION_WORDS,
  describeEvents,
  describeWebhook,
  inWords,
  transportWords,
} from './agents/wording.js';
export { BASE_TOOL_NAMES } from './custom-tools/definition.js';
export type { ListedCustomTool } from './custom-tools/endpoints.js';
export type { Endpoint, ParametersOf, RequestOf, ResultOf } from './endpoint.js';
export { ENDPOINTS, type Endpoints } from './endpoints.js';
export { EVENT_TYPES, type ContainerEvent, type StreamMessage } from './events.js';
export { JOB_TYPE_NAMES } from './jobs.js';
export type { JsonObject } from './json.js';
export type { Account } from './management/accounts.js';
export type { ContainerDetails } from './management/containers.js';
export type { ContainerExport } from './management/exports.js';
export type { Grant } from './management/grants.js';
export type {
  ActivityEvent,
  Conflict,
  ObjectProfile,
  ThroughputPeriod,
} from './management/insights.js';
export type { Invitation } from './management/invitations.js';
export type { ApiKey, KeyRequest, LiveKey } from './management/keys.js';
export type { ListedUser, ServerDetails } from './management/operator.js';
export type { Member, Organization, UsageReport } from './management/organizations.js';
export type { Source, SourceChange, SourceRun } from './management/sources.js';
export type { ToolState } from './management/tool-switches.js';
export type { Webhook, WebhookDelivery } from './management/webhooks.js';
export { PERMISSIONS, ROLES, type Permission, type Role } from './permissions.js';
export type { BatchOutcome } from './tools/batches.js';
export type { Entry } from './tools/entries.js';
export type { EntitySummary } from './tools/explore.js';
export type { FileSummary } from './tools/files.js';
export { describeLocator, type Locator } from './tools/locator.js';
export type { LinkedEntry, NavigateResult } from './tools/navigate.js';
export type { QueryResult } from './tools/query.js';
export type { Match } from './tools/search.js';
export type { Status } from './tools/status.js';
export { WORKFLOW_STATUSES, type Workflow } from './tools/workflows.js';
export type { ReprocessedFile } from './tools/reprocess.js';
