import type { Queryable } from '../../adapters/database/database.js';
import type { ApiKeyRow } from '../../adapters/database/tables.js';
import { isoTime } from '../../common/time.js';
import type { ApiKey, LiveKey } from '../../contract/management/keys.js';
import {
  listLiveKeys,
  type IssuedKey,
  type LiveKey as LiveKeyRow,
} from '../../domain/teams/access/api-keys.js';
import { parseToolList } from '../../domain/teams/access/permissions.js';
import { toolNamesOf } from '../../domain/teams/custom-tools/tool-ids.js';

export async function presentKey(db: Queryable, row: ApiKeyRow): Promise<ApiKey> {
  return {
    id: row.id,
    name: row.name,
    prefix: row.prefix,
    userId: row.user_id,
    containerId: row.container_id,
    madeBy: row.made_by,
    level: row.level,
    tools: await toolNamesOf(db, row.container_id, parseToolList(row.tools)),
    scope: row.scope || null,
    createdAt: isoTime(row.created_at),
    expiresAt: isoTime(row.expires_at),
    lastUsedAt: isoTime(row.last_used_at),
    revokedAt: isoTime(row.revoked_at),
  };
}

export async function presentIssuedKey(
  db: Queryable,
  key: IssuedKey,
): Promise<ApiKey & { secret: string }> {
  return { ...(await presentKey(db, key)), secret: key.secret };
}

export async function presentLiveKey(db: Queryable, row: LiveKeyRow): Promise<LiveKey> {
  return {
    ...(await presentKey(db, row)),
    organizationName: row.organization_name,
    containerName: row.container_name,
  };
}

export async function presentLiveKeys(db: Queryable, userId: string): Promise<LiveKey[]> {
  return Promise.all((await listLiveKeys(db, userId)).map((row) => presentLiveKey(db, row)));
}
