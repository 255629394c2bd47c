import type { Permission } from '../../contract/permissions.js';

/** What one person allowed one client to do with one container. Its codes and tokens end with it. */
export interface OAuthGrantRow {
  id: string;
  container_id: string;
  user_id: string;
  /** The session in which it was approved. */
  session_id: string;
  client_id: string;
  client_name: string;
  level: Permission;
  /** JSON: the only tools allowed, once its user has had a tool list. */
  tools: string | null;
  /** The resource URL, as the client sent it. */
  resource: string;
  scope: string;
  created_at: number;
  expires_at: number;
}

/** A client, authorization request, code or token, as `oidc-provider` keeps it. */
export interface OAuthStateRow {
  kind: string;
  id_hash: string;
  /** JSON, without the id. */
  payload: string;
  grant_id: string | null;
  container_id: string | null;
  consumed_at: number | null;
  expires_at: number | null;
}

export interface PluginRequestRow {
  nonce_hash: string;
  app_name: string;
  level: Permission;
  /** The key's secret is derived from this and the nonce. */
  salt: string;
  /** Set once someone has approved. */
  container_id: string | null;
  is_delivered: number;
  expires_at: number;
}

export interface OAuthTables {
  oauth_grants: OAuthGrantRow;
  oauth_state: OAuthStateRow;
  plugin_requests: PluginRequestRow;
  claim_links: { secret_hash: string; container_id: string; expires_at: number };
}
