import { ACCOUNT_ENDPOINTS } from './accounts.js';
import { ADMINISTRATION_ENDPOINTS } from './administration.js';
import { CONTAINER_SETUP_ENDPOINTS } from './container-setup.js';
import { CONTAINER_ENDPOINTS } from './containers.js';
import { EXPORT_ENDPOINTS } from './exports.js';
import { GRANT_ENDPOINTS } from './grants.js';
import { INSIGHT_ENDPOINTS } from './insights.js';
import { INVITATION_ENDPOINTS } from './invitations.js';
import { KEY_ENDPOINTS } from './keys.js';
import { LIFECYCLE_ENDPOINTS } from './lifecycle.js';
import { LOOKUP_ENDPOINTS } from './lookups.js';
import { AUTHORIZATION_ENDPOINTS } from './oauth.js';
import { ONBOARDING_ENDPOINTS } from './onboarding.js';
import { OPERATOR_KEY_ENDPOINTS } from './operator-keys.js';
import { OPERATOR_ENDPOINTS } from './operator.js';
import { ORGANIZATION_ENDPOINTS } from './organizations.js';
import { PASSWORD_ENDPOINTS } from './passwords.js';
import { PLUGIN_ENDPOINTS } from './plugins.js';
import { REFERENCE_ENDPOINTS } from './reference.js';
import { REINDEX_ENDPOINTS } from './reindexing.js';
import { SOURCE_ENDPOINTS } from './sources.js';
import { TOOL_SWITCH_ENDPOINTS } from './tool-switches.js';
import { WEBHOOK_ENDPOINTS } from './webhooks.js';

export const MANAGEMENT_ENDPOINTS = {
  ...CONTAINER_ENDPOINTS,
  ...LIFECYCLE_ENDPOINTS,
  ...TOOL_SWITCH_ENDPOINTS,
  ...GRANT_ENDPOINTS,
  ...KEY_ENDPOINTS,
  ...WEBHOOK_ENDPOINTS,
  ...EXPORT_ENDPOINTS,
  ...SOURCE_ENDPOINTS,
  ...INSIGHT_ENDPOINTS,
  ...ORGANIZATION_ENDPOINTS,
  ...INVITATION_ENDPOINTS,
  ...ACCOUNT_ENDPOINTS,
  ...PASSWORD_ENDPOINTS,
  ...ONBOARDING_ENDPOINTS,
  ...AUTHORIZATION_ENDPOINTS,
  ...PLUGIN_ENDPOINTS,
  ...OPERATOR_ENDPOINTS,
  ...ADMINISTRATION_ENDPOINTS,
  ...CONTAINER_SETUP_ENDPOINTS,
  ...LOOKUP_ENDPOINTS,
  ...OPERATOR_KEY_ENDPOINTS,
  ...REINDEX_ENDPOINTS,
  ...REFERENCE_ENDPOINTS,
};
