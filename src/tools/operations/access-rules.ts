import type { Queryable } from '../../adapters/database/database.js';
import { StowageError } from '../../common/errors.js';
import type { Role } from '../../contract/permissions.js';
import { hasPermission, identifyCaller, type Caller } from '../../domain/teams/access/caller.js';
import { findRole, getFirstOwner } from '../../domain/teams/organizations/members.js';
import {
  findOrganization,
  organizationNotFound,
} from '../../domain/teams/organizations/organizations.js';
import type { Principal } from '../../domain/teams/access/principal.js';
import { getUser } from '../../domain/teams/accounts/users.js';
import { ranksAs } from '../../domain/teams/organizations/roles.js';
import type { OrganizationMember } from '../../domain/teams/management/organizations.js';
import type { AccessRule, Guards } from './operation.js';
import { limitCalls } from './rate-limits.js';

function forbidden(who: string): StowageError {
  return new StowageError('FORBIDDEN', `This is only for ${who}`);
}

function requireAccount(principal: Principal | undefined): Principal {
  if (principal) return principal;
  throw new StowageError('UNAUTHORIZED', 'Sign in, or send an admin-level API key');
}

/** For rules where only the header counts. */
export function requireKey(principal: Principal | undefined): Principal {
  if (principal) return principal;
  const message = 'Send an API key in the x-api-key header or as Authorization: Bearer';
  throw new StowageError('UNAUTHORIZED', message);
}

/** Refuses keys below admin level, and those with a tool list, which could create a key without one. */
function assertManages({ kind, level, tools, scope }: Principal): void {
  if (scope !== undefined) throw forbidden('keys that are not bound to a scope');
  if (kind === 'session' || kind === 'machine') return;
  if (kind === 'key' && level === 'admin' && !tools) return;
  throw forbidden('someone signed in, or an admin-level key without a tool list');
}

export const anyone: AccessRule<undefined> = {
  description: 'anyone',
  credentials: [],
  check: async () => undefined,
};

/** For operations that set the cookie: another site must not sign a person in or out. */
export const anyoneOnOurPages: AccessRule<undefined> = { ...anyone, isSameOrigin: true };

/** Yields whoever is signed in, if anyone. */
export const maybeSignedIn: AccessRule<Principal | undefined> = {
  description: 'anyone',
  credentials: ['cookie'],
  isOptional: true,
  check: async (principal) => principal,
};

export const signedIn: AccessRule<Principal> = {
  description: 'someone signed in',
  credentials: ['cookie'],
  async check(sent, _, dependencies) {
    const principal = requireAccount(sent);
    await limitCalls(dependencies, principal);
    if (principal.kind !== 'session') throw forbidden(this.description);
    return principal;
  },
};

export const anyAccount: AccessRule<Principal> = {
  description: 'someone signed in, or an admin-level account key',
  credentials: ['cookie', 'header'],
  async check(sent, _, dependencies) {
    const principal = requireAccount(sent);
    await limitCalls(dependencies, principal);
    assertManages(principal);
    if (principal.containerId) throw forbidden(this.description);
    return principal;
  },
};

/** For what reaches into other people's accounts and organizations, which no session may. */
export const withOperatorKey: AccessRule<Principal> = {
  description: 'the operator, with an operator key',
  credentials: ['header'],
  async check(sent, _, dependencies) {
    const principal = requireKey(sent);
    await limitCalls(dependencies, principal);
    if (principal.isOperator) return principal;
    throw forbidden(`${this.description}: see \`stowage key create --operator\``);
  },
};

export const operator: AccessRule<Principal> = {
  description: 'the operator, signed in or with an operator key',
  credentials: ['cookie', 'header'],
  async check(sent, _, dependencies) {
    const principal = requireAccount(sent);
    await limitCalls(dependencies, principal);
    if (principal.isOperator) return principal;
    const user = await getUser(dependencies.store.db, principal.userId);
    if (principal.kind === 'session' && user.is_operator) return principal;
    throw forbidden(this.description);
  },
};

/** Refuses a principal without this role in the organization. Outsiders get "not found". */
export async function requireRole(
  db: Queryable,
  principal: Principal,
  idOrSlug: string,
  needed: Role,
): Promise<OrganizationMember> {
  const organization = await findOrganization(db, idOrSlug);
  if (!organization) throw organizationNotFound();
  if (principal.isOperator) {
    const owner = await getFirstOwner(db, organization.id);
    return { ...owner, principal, organization, role: 'owner' };
  }
  const { userId, organizationId = organization.id } = principal;
  const role = await findRole(db, { organizationId, userId });
  if (!role || organizationId !== organization.id) throw organizationNotFound();
  if (principal.containerId) throw forbidden(anyAccount.description);
  if (!ranksAs(role, needed)) throw forbidden(ROLE_DESCRIPTIONS[needed]);
  return { principal, organization, organizationId, userId, role };
}

const ROLE_DESCRIPTIONS: Record<Role, string> = {
  member: "the organization's members",
  admin: "the organization's owners and admins",
  owner: "the organization's owners",
};

/** For paths with `:org`, an organization's id or slug. */
export function inOrganization(needed: Role): AccessRule<OrganizationMember> {
  return {
    description: ROLE_DESCRIPTIONS[needed],
    credentials: anyAccount.credentials,
    async check(sent, request, dependencies) {
      const principal = await anyAccount.check(sent, request, dependencies);
      return requireRole(dependencies.store.db, principal, request.params.org!, needed);
    },
  };
}

interface ContainerRule {
  description: string;
  allows(caller: Caller): boolean;
}

const isManager = (caller: Caller): boolean => ranksAs(caller.role, 'admin');
const isAdmin = (caller: Caller): boolean => hasPermission(caller, 'admin');

export const RULES = {
  visitor: { description: 'anyone who can read the container', allows: () => true },
  viewer: {
    description: "the container's viewers, editors and admins",
    allows: (caller) => !caller.isVisitor,
  },
  editor: {
    description: "the container's editors and admins",
    allows: (caller) => hasPermission(caller, 'editor'),
  },
  admin: { description: "the container's admins", allows: isAdmin },
  /** For exports and insights, which show more than a tool list would allow. */
  unrestrictedViewer: {
    description: "the container's viewers, editors and admins without a tool list",
    allows: (caller) => !caller.isVisitor && !caller.tools,
  },
  unrestrictedAdmin: {
    description: "the container's admins without a tool list",
    allows: (caller) => isAdmin(caller) && !caller.tools,
  },
  manager: { description: ROLE_DESCRIPTIONS.admin, allows: isManager },
  /** Leaves out admins with a tool list, who could otherwise remove their own. */
  adminOrManager: {
    description: `the container's admins without a tool list, and ${ROLE_DESCRIPTIONS.admin}`,
    allows: (caller) => (isAdmin(caller) && !caller.tools) || isManager(caller),
  },
  adminAndManager: {
    description: `${ROLE_DESCRIPTIONS.admin} who are admins of the container`,
    allows: (caller) => isAdmin(caller) && isManager(caller),
  },
} satisfies Record<string, ContainerRule>;

export function assertAllowed(caller: Caller, rule: ContainerRule): void {
  if (!rule.allows(caller)) throw forbidden(rule.description);
}

/** For management paths with `:containerId`. */
export function onContainer(
  rule: ContainerRule,
  options: { includesTrash?: boolean } = {},
): AccessRule<Caller> {
  return {
    description: rule.description,
    credentials: ['cookie', 'header'],
    async check(sent, { params }, dependencies) {
      const principal = requireAccount(sent);
      const { db } = dependencies.store;
      const caller = await identifyCaller(db, principal, params.containerId!, options);
      await limitCalls(dependencies, principal);
      assertManages(principal);
      assertAllowed(caller, rule);
      return caller;
    },
  };
}

/** For `/container/:containerId`, where cookies never count. The gate decides the rest. */
export const containerClient: AccessRule<Caller> = {
  description: 'a key or token with access to the container',
  leadsToGate: true,
  credentials: ['header'],
  async check(sent, { params }, dependencies) {
    const principal = requireKey(sent);
    const caller = await identifyCaller(dependencies.store.db, principal, params.containerId!);
    await limitCalls(dependencies, principal);
    return caller;
  },
};

const admin = onContainer(RULES.unrestrictedAdmin);

/** For what admins set up at both paths of a container. Under `/container`, cookies never count. */
export const CONTAINER_ADMINS: Guards<Caller> = {
  access: {
    ...admin,
    credentials: ['header'],
    check: async (sent, request, dependencies) =>
      admin.check(requireKey(sent), request, dependencies),
  },
  managementAccess: admin,
};
