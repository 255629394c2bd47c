import type { Permission, Role } from '../../contract/permissions.js';

interface GrantRow {
  container_id: string;
  user_id: string;
  level: Permission;
  /** JSON: the only tools allowed. Null allows all. */
  tools: string | null;
  created_at: number;
}

interface SessionRow {
  id: string;
  secret_hash: string;
  user_id: string;
  created_at: number;
  expires_at: number;
}

export interface InvitationRow {
  id: string;
  secret_hash: string;
  /**
   * The hash of a second link that also confirms the address. Only that mailbox or the operator
   * gets it.
   */
  proof_hash: string | null;
  organization_id: string;
  email: string;
  role: Role;
  invited_by: string;
  created_at: number;
  expires_at: number;
}

/** A link that sets a user's password or confirms their address, once. */
export interface AccountLinkRow {
  secret_hash: string;
  user_id: string;
  purpose: 'setup' | 'reset' | 'confirm';
  /** The address that using the link proves. */
  mailed_to: string | null;
  expires_at: number;
}

export interface UsageRow {
  organization_id: string;
  /** The start of the day, in UTC. */
  day: number;
  container_id: string;
  /** A tool's name, `entity_graph` or `provenance_graph`. */
  item: string;
  quantity: number;
  credits: number;
}

export interface ActivityRow {
  container_id: string;
  id: string;
  at: number;
  type: string;
  actor_type: 'user' | 'key' | 'agent' | 'system';
  actor_id: string | null;
  actor_name: string;
  scope_digest: string | null;
  transport: string | null;
  tool: string | null;
  ok: 0 | 1;
  credits: number;
  duration_ms: number | null;
  /** JSON. */
  result_ids: string;
  summary: string | null;
  /** JSON. */
  details: string | null;
}

export interface TeamTables {
  grants: GrantRow;
  sessions: SessionRow;
  invitations: InvitationRow;
  account_links: AccountLinkRow;
  credit_grants: { id: string; organization_id: string; amount: number; expires_at: number };
  daily_usage: UsageRow;
  activity: ActivityRow;
  rate_windows: { bucket: string; requests: number; ends_at: number };
}
