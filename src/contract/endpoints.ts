import { OAUTH_CONSENT_ENDPOINTS } from './management/oauth.js';
import { AGENT_ENDPOINTS } from './agents/endpoints.js';
import { CUSTOM_TOOL_ENDPOINTS } from './custom-tools/endpoints.js';
import { EVENT_ENDPOINTS } from './events.js';
import { MANAGEMENT_ENDPOINTS } from './management/endpoints.js';
import { TOOL_ENDPOINTS } from './tools/endpoints.js';
import { MCP_ENDPOINTS } from './tools/mcp.js';

/** The whole API, by operation name. */
export const ENDPOINTS = {
  ...TOOL_ENDPOINTS,
  ...EVENT_ENDPOINTS,
  ...MCP_ENDPOINTS,
  ...MANAGEMENT_ENDPOINTS,
  ...OAUTH_CONSENT_ENDPOINTS,
  ...CUSTOM_TOOL_ENDPOINTS,
  ...AGENT_ENDPOINTS,
};

export type Endpoints = typeof ENDPOINTS;
export type OperationName = keyof Endpoints;
