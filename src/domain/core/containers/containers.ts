import { sql } from 'kysely';
import { animals, colors, uniqueNamesGenerator } from 'unique-names-generator';
import type { Queryable, Transaction } from '../../../adapters/database/database.js';
import type { ContainerRow } from '../../../adapters/database/tables.js';
import { StowageError } from '../../../common/errors.js';
import { newShortId } from '../../../common/ids.js';
import type { Limits } from '../../../common/limits.js';
import { containerNotFound, type Change } from './change.js';

export interface Owner {
  organizationId: string;
  userId: string;
}

export type ContainerOptions = Partial<
  Pick<ContainerRow, 'id' | 'description' | 'provisioned_by' | 'language'>
>;

function randomName(): string {
  return uniqueNamesGenerator({
    dictionaries: [colors, animals],
    separator: ' ',
    style: 'capital',
  });
}

export function newContainerId(): string {
  return newShortId('c');
}

export async function createContainer(
  transaction: Transaction,
  owner: Owner,
  name = randomName(),
  details: ContainerOptions = {},
): Promise<ContainerRow> {
  const container: ContainerRow = {
    id: details.id ?? newContainerId(),
    organization_id: owner.organizationId,
    creator_id: owner.userId,
    name,
    description: details.description ?? null,
    visibility: 'private',
    is_listed: 0,
    paused_at: null,
    trashed_at: null,
    expires_at: null,
    tool_switches: '{}',
    result_format: 'json',
    language: details.language ?? 'auto',
    detected_language: 'english',
    tools_stamp: null,
    provisioned_by: details.provisioned_by ?? null,
    revision: 0,
    switched_revision: 0,
    relabeled_revision: 0,
    entry_count: 0,
    eligible_count: 0,
    composite_count: 0,
    backlog: 0,
    stored_bytes: 0,
    created_at: Date.now(),
  };
  await transaction.insertMany('containers', [container]);
  return container;
}

export function getContainer(db: Queryable, id: string): Promise<ContainerRow> {
  return db
    .selectFrom('containers')
    .selectAll()
    .where('id', '=', id)
    .executeTakeFirstOrThrow(containerNotFound);
}

export function hasExpired({ expires_at }: Pick<ContainerRow, 'expires_at'>): boolean {
  return expires_at !== null && expires_at <= Date.now();
}

export function assertNotPaused({ paused_at }: ContainerRow): void {
  if (paused_at !== null) throw new StowageError('CONTAINER_PAUSED', 'This container is paused');
}

export function listContainers(db: Queryable): Promise<ContainerRow[]> {
  return db.selectFrom('containers').selectAll().orderBy('created_at').orderBy('id').execute();
}

interface DirectoryListing extends Pick<ContainerRow, 'id' | 'name' | 'description'> {
  entries: number;
  organizationName: string;
}

export function listDirectory(
  db: Queryable,
  { query = '', cursor = '', limit }: { query?: string; cursor?: string; limit: number },
): Promise<DirectoryListing[]> {
  const text = sql`lower(c.name || ' ' || coalesce(c.description, ''))`;
  // Both databases lower only A to Z here.
  const lowered = query.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  const pattern = `%${lowered.replace(/[!%_]/g, '!$&')}%`;
  return (
    db
      .selectFrom('containers as c')
      .innerJoin('organizations as o', 'o.id', 'c.organization_id')
      .select([
        'c.id',
        'c.name',
        'description',
        'entry_count as entries',
        'o.name as organizationName',
      ])
      .where((where) => where.and({ visibility: 'public', is_listed: 1, trashed_at: null }))
      // A description is stored as it was written, with its accents in either form.
      .where(({ or }) =>
        or(
          ['NFC', 'NFD'].map(
            (form) => sql<boolean>`${text} like ${pattern.normalize(form)} escape '!'`,
          ),
        ),
      )
      .where('c.id', '>', cursor)
      .orderBy('c.id')
      .limit(limit)
      .execute()
  );
}

export function containerUrls(publicUrl: string, id: string): { restUrl: string; mcpUrl: string } {
  const restUrl = `${publicUrl}/container/${id}`;
  return { restUrl, mcpUrl: `${restUrl}/mcp` };
}

/** Refuses new content while too many changes await indexing. */
export function assertBacklogBelowLimit(container: ContainerRow, limits: Limits): void {
  if (container.backlog < limits.backlog) return;
  const message = `${container.backlog} changes await indexing in this container; try again shortly`;
  throw new StowageError('RATE_LIMITED', message, { retryAfterSeconds: 5 });
}

function setCreator(db: Queryable, from: Owner, userId: string): Promise<{ id: string }[]> {
  return db
    .updateTable('containers')
    .set({ creator_id: userId })
    .where('organization_id', '=', from.organizationId)
    .where('creator_id', '=', from.userId)
    .returning('id')
    .execute();
}

/** Locks the containers that a user created in an organization, and returns their ids. */
export async function lockContainersOf({ db }: Transaction, owner: Owner): Promise<string[]> {
  const locked = await setCreator(db, owner, owner.userId);
  return locked.map(({ id }) => id);
}

/** Passes the containers that a user created in an organization to another of its members. */
export async function reassignContainers(
  { db }: Transaction,
  from: Owner,
  toUserId: string,
): Promise<void> {
  await setCreator(db, from, toUserId);
}

/** The last step of a purge, once nothing else refers to the container. */
export async function deleteContainerRow({ db, container }: Change): Promise<void> {
  await db.deleteFrom('containers').where('id', '=', container.id).execute();
}
