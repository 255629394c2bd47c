import type { SelectQueryBuilder } from 'kysely';
import type { Queryable } from '../../../adapters/database/database.js';
import type { SourceRow } from '../../../adapters/database/source-tables.js';
import type { Tables } from '../../../adapters/database/tables.js';
import { StowageError } from '../../../common/errors.js';
import type { NewSource, SourceNeed } from '../../../contract/management/sources.js';
import type { Change } from '../../core/containers/change.js';
import { SHARED } from '../../core/containers/scopes.js';
import { hasSecret, type SecretRef } from '../../core/secrets/secrets.js';
import { filesOf } from '../files/file-rows.js';
import { claimsOf, type Claim } from '../files/prefix-claims.js';
import { isGranted } from './folder-grants.js';
import { targetOf, type SourceTarget } from './source-settings.js';

const MAX_SOURCES = 100;

/** The container's sources, with those that are being removed. */
export function allSourcesOf(
  db: Queryable,
  containerId: string,
): SelectQueryBuilder<Tables, 'sources', SourceRow> {
  return db.selectFrom('sources').selectAll().where('container_id', '=', containerId);
}

export function listSources(db: Queryable, containerId: string): Promise<SourceRow[]> {
  return allSourcesOf(db, containerId)
    .where('deleted_at', 'is', null)
    .orderBy('created_at')
    .orderBy('id')
    .execute();
}

export function getSource(db: Queryable, containerId: string, id: string): Promise<SourceRow> {
  return allSourcesOf(db, containerId)
    .where((where) => where.and({ id, deleted_at: null }))
    .executeTakeFirstOrThrow(() => new StowageError('NOT_FOUND', `Source ${id} not found`));
}

/** All that describes a source, and so all of it that a copy or an archive holds. */
export type SourceDescription = SourceTarget &
  Pick<NewSource, 'scope' | 'tags' | 'intervalMinutes'> & {
    id: string;
    prefix: string;
    usesCredentials: boolean;
  };

export function describeSource(source: SourceRow): SourceDescription {
  return {
    id: source.id,
    ...targetOf(source),
    usesCredentials: source.uses_credentials === 1,
    prefix: source.prefix,
    scope: source.scope || undefined,
    tags: JSON.parse(source.tags) as string[],
    intervalMinutes: source.interval_minutes,
  };
}

export async function insertSource(
  change: Change,
  described: SourceDescription,
  { userId, isPaused }: { userId: string; isPaused: boolean },
): Promise<SourceRow> {
  const { db, container } = change;
  const others = await listSources(db, container.id);
  if (others.some(({ id }) => id === described.id)) {
    throw new StowageError('CONFLICT', `There is already a source ${described.id}`);
  }
  if (others.length >= MAX_SOURCES) {
    throw new StowageError('CONFLICT', `A container has at most ${MAX_SOURCES} sources`);
  }
  const source: SourceRow = {
    container_id: container.id,
    id: described.id,
    kind: described.kind,
    settings: JSON.stringify(described.settings),
    uses_credentials: described.usesCredentials ? 1 : 0,
    prefix: described.prefix,
    scope: described.scope ?? SHARED,
    tags: JSON.stringify(described.tags ?? []),
    interval_minutes: described.intervalMinutes,
    listed_revision: null,
    held_run_id: null,
    last_run_at: null,
    paused_at: isPaused ? Date.now() : null,
    deleted_at: null,
    created_by: userId,
    created_at: Date.now(),
  };
  await change.insertMany('sources', [source]);
  return source;
}

export async function updateSourceRow(
  { db }: Change,
  source: SourceRow,
  values: Partial<SourceRow>,
): Promise<void> {
  Object.assign(source, values);
  await db
    .updateTable('sources')
    .set(values)
    .where((where) => where.and({ container_id: source.container_id, id: source.id }))
    .execute();
}

export function credentialsRefOf(source: SourceRow): SecretRef {
  return { containerId: source.container_id, name: `source ${source.id}` };
}

/** Editors see the label, so it does not say where the source is. */
export function claimOf({ id, kind, scope, prefix }: SourceRow): Claim {
  return { scope, prefix, owner: id, label: `the ${kind} source ${id}` };
}

/** What the source lacks in order to run. */
export async function needsOf(db: Queryable, source: SourceRow): Promise<SourceNeed[]> {
  const { container_id: containerId } = source;
  const { kind, settings } = targetOf(source);
  const lacks: Record<SourceNeed, boolean> = {
    credentials: source.uses_credentials === 1 && !(await hasSecret(db, credentialsRefOf(source))),
    folder: kind === 'folder' && !(await isGranted(db, containerId, settings.path)),
    prefix: !(await claimsOf(db, containerId).where('owner', '=', source.id).executeTakeFirst()),
  };
  return (Object.keys(lacks) as SourceNeed[]).filter((need) => lacks[need]);
}

/** The files that the source has stored. A path may have two while a new version is processed. */
export function filesOfSource(
  db: Queryable,
  source: SourceRow,
): SelectQueryBuilder<Tables, 'files', object> {
  return filesOf(db, source.container_id).where('stored_by', '=', source.id);
}

export async function countPaths(
  files: SelectQueryBuilder<Tables, 'files', object>,
): Promise<number> {
  const { count } = await files
    .select(({ fn }) => fn.count<number>('path').distinct().as('count'))
    .executeTakeFirstOrThrow();
  return count;
}
