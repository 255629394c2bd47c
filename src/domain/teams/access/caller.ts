import { prepared } from '../../../adapters/database/prepared.js';
import type { Queryable } from '../../../adapters/database/database.js';
import type { ContainerRow } from '../../../adapters/database/tables.js';
import type { Permission, Role } from '../../../contract/permissions.js';
import { StowageError } from '../../../common/errors.js';
import { containerNotFound } from '../../core/containers/change.js';
import { hasExpired } from '../../core/containers/containers.js';
import { ranksAs } from '../organizations/roles.js';
import { commonTools, lowerOf, parseToolList, permits, type ToolList } from './permissions.js';
import type { Principal } from './principal.js';

export interface HeldAccess {
  level: Permission;
  tools?: ToolList;
  /** Only because the container is public. */
  isVisitor?: boolean;
}

const VISITOR_ACCESS: HeldAccess = {
  level: 'viewer',
  tools: ['wire_explore', 'wire_search', 'wire_navigate', 'wire_query', 'wire_status'],
  isVisitor: true,
};

/** Someone with access to one container, as of this request. */
export interface Caller {
  container: ContainerRow;
  principal: Principal;
  userId: string;
  /** The lower of what the user holds and what the credential allows. */
  permission: Permission;
  tools: ToolList;
  /** The credential's scope, until the gate has settled the call's. Without one, it sees all. */
  scope: string | undefined;
  /** In the organization that owns the container. */
  role: Role | undefined;
  /** Here only because the container is public. */
  isVisitor: boolean;
  /** The credits of the organization that owns the container. */
  balance: number;
  organizationSlug: string;
}

/** A class of its own, since Wire's protocol gives this refusal a different response body. */
export class WrongContainerError extends StowageError {
  constructor() {
    super('FORBIDDEN', 'API key is scoped to a different container');
  }
}

export function hasPermission(caller: Caller, needed: Permission): boolean {
  return permits(caller.permission, needed);
}

/**
 * Whether the caller may see the causes of failures, which can name internal servers. Admins of an
 * ephemeral container may not, since anyone can create one. Nor may a call with a scope, since a
 * cause can quote another scope's content.
 */
export function seesCauses(caller: Caller): boolean {
  const { container, scope } = caller;
  return hasPermission(caller, 'admin') && container.expires_at === null && scope === undefined;
}

export function hasSession({ principal }: Caller): boolean {
  return principal.kind === 'session';
}

type AccessRow = ContainerRow & {
  balance: number;
  slug: string;
  role: Role | null;
  granted_level: Permission | null;
  granted_tools: string | null;
};

type ReadAccessRows = (
  db: Queryable,
  values: { userId: string; id: string },
) => Promise<AccessRow[]>;

function accessRowsBy(column: 'id' | 'organization_id'): ReadAccessRows {
  return prepared((db, { userId, id }) =>
    db
      .selectFrom('containers as c')
      .innerJoin('organizations as o', 'o.id', 'c.organization_id')
      .leftJoin('memberships as m', (join) =>
        join.onRef('m.organization_id', '=', 'o.id').on('m.user_id', '=', userId),
      )
      .leftJoin('grants as g', (join) =>
        join.onRef('g.container_id', '=', 'c.id').on('g.user_id', '=', userId),
      )
      .selectAll('c')
      .select([
        'o.credit_balance as balance',
        'o.slug',
        'm.role',
        'g.level as granted_level',
        'g.tools as granted_tools',
      ])
      .where(`c.${column}`, '=', id),
  );
}

const accessRowsOfContainer = accessRowsBy('id');
const accessRowsOfOrganization = accessRowsBy('organization_id');

function memberAccess(row: AccessRow, userId: string, role: Role): HeldAccess | undefined {
  if (row.creator_id === userId) return { level: 'admin' };
  if (row.granted_level) {
    return { level: row.granted_level, tools: parseToolList(row.granted_tools) };
  }
  return ranksAs(role, 'admin') ? { level: 'viewer' } : undefined;
}

/** What a member holds, before any limit of the credential. */
function heldAccess(row: AccessRow, principal: Principal, role: Role): HeldAccess | undefined {
  if (principal.kind !== 'provision') return memberAccess(row, principal.userId, role);
  return row.provisioned_by === principal.credentialId ? { level: 'editor' } : undefined;
}

/** A user's access to a container, whatever their credential, and even while it is in the trash. */
export async function findAccess(
  db: Queryable,
  userId: string,
  containerId: string,
): Promise<HeldAccess | undefined> {
  const [row] = await accessRowsOfContainer(db, { userId, id: containerId });
  const held = row?.role && memberAccess(row, userId, row.role);
  return held || (row?.visibility === 'public' ? VISITOR_ACCESS : undefined);
}

function callerFrom(row: AccessRow, sent: Principal): Caller | undefined {
  const principal = sent.isOperator ? { ...sent, userId: row.creator_id } : sent;
  const { balance, slug, role: ownRole, granted_level: _, granted_tools: __, ...container } = row;
  if (hasExpired(container)) return undefined;
  const { userId, organizationId = container.organization_id } = principal;
  const heldRole = principal.isOperator ? 'owner' : ownRole;
  const role = (organizationId === container.organization_id && heldRole) || undefined;
  const held = role && heldAccess(row, principal, role);
  const isOpen = container.visibility === 'public' && container.trashed_at === null;
  if (!held && (!isOpen || principal.kind === 'provision')) return undefined;
  const { level, tools } = held ?? VISITOR_ACCESS;
  return {
    container,
    principal,
    userId,
    permission: lowerOf(level, principal.level),
    tools: commonTools(tools, principal.tools),
    scope: principal.scope,
    role,
    isVisitor: !held,
    balance,
    organizationSlug: slug,
  };
}

/**
 * A container that is trashed, expired or closed to the principal does not seem to exist. A command
 * on the data folder also reaches the trash.
 */
export async function identifyCaller(
  db: Queryable,
  principal: Principal,
  containerId: string,
  { includesTrash = principal.kind === 'machine' } = {},
): Promise<Caller> {
  if ((principal.containerId ?? containerId) !== containerId) {
    if (principal.kind !== 'token') throw new WrongContainerError();
    throw new StowageError('UNAUTHORIZED', 'The token was issued for a different container');
  }
  const [row] = await accessRowsOfContainer(db, { userId: principal.userId, id: containerId });
  const caller = row && callerFrom(row, principal);
  if (!caller || (caller.container.trashed_at !== null && !includesTrash)) {
    throw containerNotFound();
  }
  return caller;
}

/**
 * One `Caller` for each of the organization's containers that the principal can reach, trashed ones
 * too.
 */
export async function callersInOrganization(
  db: Queryable,
  principal: Principal,
  organizationId: string,
): Promise<Caller[]> {
  const rows = await accessRowsOfOrganization(db, {
    userId: principal.userId,
    id: organizationId,
  });
  return rows
    .sort((first, second) => first.created_at - second.created_at)
    .flatMap((row) => callerFrom(row, principal) ?? []);
}
