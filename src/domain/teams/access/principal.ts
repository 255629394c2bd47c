import type { Queryable } from '../../../adapters/database/database.js';
import type { Permission } from '../../../contract/permissions.js';
import { findSession } from '../accounts/sessions.js';
import type { Actor } from '../../core/feed/feed.js';
import { EVERY_ORGANIZATION, findValidKey } from './api-keys.js';
import { parseToolList, type ToolList } from './permissions.js';

/** The user that a credential acts for, and its own limits. `Caller` adds what that user may do. */
export interface Principal {
  /** `machine` is a command that runs on the data folder, and has no credential. */
  kind: 'session' | 'key' | 'token' | 'agent' | 'provision' | 'machine';
  /** The id of the session, key, token, connection or provisioning agent. */
  credentialId: string;
  userId: string;
  actor: Actor;
  /** The credential never acts above this. */
  level: Permission;
  /** When the key expires. No key that it creates lasts longer. */
  expiresAt?: number;
  tools?: ToolList;
  /** The only container that accepts the credential. */
  containerId?: string;
  /** The only scope that the credential acts in. */
  scope?: string;
  /** Outside this organization, the credential has only the access of a visitor. */
  organizationId?: string;
  /**
   * An operator key, or a command on the data folder. It acts in every organization as an owner,
   * and at every container as its creator. The operator's session does not.
   */
  isOperator?: boolean;
  /** On a verified agent's connection: the hash of a version that its container does not run yet. */
  newerVersion?: string;
}

export async function keyPrincipal(db: Queryable, secret: string): Promise<Principal | undefined> {
  const key = await findValidKey(db, secret);
  const isOperator = key?.organization_id === EVERY_ORGANIZATION;
  return (
    key && {
      kind: 'key',
      credentialId: key.id,
      userId: key.user_id,
      actor: { type: 'key', id: key.id, name: key.name },
      level: key.level,
      expiresAt: key.expires_at ?? undefined,
      tools: parseToolList(key.tools),
      containerId: key.container_id ?? undefined,
      scope: key.scope || undefined,
      organizationId: key.container_id === null && !isOperator ? key.organization_id : undefined,
      isOperator,
    }
  );
}

export async function sessionPrincipal(
  db: Queryable,
  secret: string,
): Promise<Principal | undefined> {
  const session = await findSession(db, secret);
  return (
    session && {
      kind: 'session',
      credentialId: session.id,
      userId: session.user_id,
      actor: { type: 'user', id: session.user_id, name: session.name },
      level: 'admin',
    }
  );
}
