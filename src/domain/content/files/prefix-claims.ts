// A prefix remembers the folder or source that fills it. No two claims in a scope overlap, so two
// syncs never undo each other's work.
import { sql, type SelectQueryBuilder, type SqlBool } from 'kysely';
import type { Queryable } from '../../../adapters/database/database.js';
import type { Tables } from '../../../adapters/database/tables.js';
import { StowageError } from '../../../common/errors.js';
import { sha256 } from '../../../common/ids.js';
import type { Change } from '../../core/containers/change.js';
import { reassignFiles } from './file-paths.js';

export type Claim = Omit<Tables['prefix_claims'], 'container_id'>;

const FOLDER = 'folder:';

/** One folder that is synced into two scopes is two owners. */
export function folderOwner(scope: string, folderId: string): string {
  return FOLDER + sha256(JSON.stringify([scope, folderId]));
}

export function isFolderOwner(owner: string): boolean {
  return owner.startsWith(FOLDER);
}

export function claimsOf(
  db: Queryable,
  containerId: string,
): SelectQueryBuilder<Tables, 'prefix_claims', Claim> {
  return db
    .selectFrom('prefix_claims')
    .select(['scope', 'prefix', 'owner', 'label'])
    .where('container_id', '=', containerId);
}

/** The claims at, above or below this prefix, other than this very claim. */
export async function rivalClaims(
  db: Queryable,
  containerId: string,
  { scope, prefix, owner }: Omit<Claim, 'label'>,
): Promise<Claim[]> {
  const wanted = sql`cast(${prefix} as text)`;
  const overlapping = await claimsOf(db, containerId)
    .where('scope', '=', scope)
    .where(
      sql<SqlBool>`substr(prefix, 1, length(${wanted})) = substr(${wanted}, 1, length(prefix))`,
    )
    .orderBy('prefix')
    .execute();
  return overlapping.filter((claim) => claim.prefix !== prefix || claim.owner !== owner);
}

function prefixTaken(rivals: Claim[]): StowageError {
  const claims = rivals.map(({ prefix, label }) => ({ prefix, label }));
  const holders = claims.map(({ prefix, label }) => `"${prefix || '/'}" is synced from ${label}`);
  const message = `The prefix ${holders.join(', and ')}. Choose another prefix, or take it over`;
  return new StowageError('CONFLICT', message, { details: { claims } });
}

async function deleteClaims({ db, container }: Change, columns: Partial<Claim>): Promise<void> {
  await db
    .deleteFrom('prefix_claims')
    .where((where) => where.and({ ...columns, container_id: container.id }))
    .execute();
}

/** Resolves to the claims that were taken over. Their files under this prefix change owner. */
export async function claimPrefix(
  change: Change,
  { scope, prefix, owner, label }: Claim,
  { takeOver = false }: { takeOver?: boolean } = {},
): Promise<Claim[]> {
  const rivals = await rivalClaims(change.db, change.container.id, { scope, prefix, owner });
  if (rivals.length > 0 && !takeOver) throw prefixTaken(rivals);
  for (const rival of rivals) {
    await deleteClaims(change, { scope, prefix: rival.prefix });
    await reassignFiles(change, rival.owner, owner, prefix);
  }
  await change.db
    .insertInto('prefix_claims')
    .values({ container_id: change.container.id, scope, prefix, owner, label })
    .onConflict((key) => key.columns(['container_id', 'scope', 'prefix']).doUpdateSet({ label }))
    .execute();
  return rivals;
}

export async function isHeld(
  db: Queryable,
  containerId: string,
  { scope, prefix, owner }: Omit<Claim, 'label'>,
): Promise<boolean> {
  const held = claimsOf(db, containerId).where((where) => where.and({ scope, prefix, owner }));
  return (await held.executeTakeFirst()) !== undefined;
}

/** Stops a sync whose prefix was taken over while it ran. */
export async function assertClaimed(
  db: Queryable,
  containerId: string,
  claim: Omit<Claim, 'label'>,
): Promise<void> {
  if (await isHeld(db, containerId, claim)) return;
  const message = `The prefix "${claim.prefix || '/'}" was taken over, or is not claimed`;
  throw new StowageError('CONFLICT', message);
}

/** The owner's files stay, as ordinary uploads. */
export async function releaseClaims(change: Change, owner: string): Promise<void> {
  await deleteClaims(change, { owner });
  await reassignFiles(change, owner, null);
}

export function deleteClaimsOfScope(change: Change, scope: string): Promise<void> {
  return deleteClaims(change, { scope });
}
