// One job may carry the writes of several scopes. This records which, so that each sees only its own.
import { sql, type RawBuilder, type SelectQueryBuilder } from 'kysely';
import type { Queryable } from '../../../adapters/database/database.js';
import type { JobRow, Tables } from '../../../adapters/database/tables.js';
import { StowageError } from '../../../common/errors.js';
import type { Change } from '../containers/change.js';
import { digestOfScope, SHARED, type Scope } from '../containers/scopes.js';
import { STOPPED_STATES, UNFINISHED_STATES } from './job-types.js';
import { toBatches } from '../../../common/collections.js';

const LINKS_PER_STATEMENT = 1000;
const DELETIONS_PER_COMMIT = 200;

/** Whom a job works for, and on which entry, if any. */
export interface JobSubject {
  scope?: string;
  entryId?: string;
}

export async function linkScopes(
  change: Change,
  job: JobRow,
  subjects: JobSubject[],
): Promise<void> {
  const rows = subjects.flatMap(({ scope = SHARED, entryId = '' }) =>
    scope === SHARED
      ? []
      : {
          container_id: job.container_id,
          scope_digest: digestOfScope(scope),
          job_id: job.id,
          entry_id: entryId,
        },
  );
  for (const batch of toBatches(rows, LINKS_PER_STATEMENT)) {
    await change.db
      .insertInto('job_scopes')
      .values(batch)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
}

/** The scope's links to jobs. */
export function jobLinksOf(
  db: Queryable,
  containerId: string,
  scope: string,
): SelectQueryBuilder<Tables, 'job_scopes', object> {
  return db
    .selectFrom('job_scopes')
    .where('job_scopes.container_id', '=', containerId)
    .where('scope_digest', '=', digestOfScope(scope));
}

/** For a statement on `jobs`: how many of a job's changes a call with this scope will see. */
export function visibleJobSize(scope: Scope): RawBuilder<number> {
  if (scope === undefined) return sql.ref('jobs.size');
  const links = sql`from job_scopes as link where link.job_id = jobs.id`;
  const own = sql`select count(*) ${links} and link.scope_digest = ${digestOfScope(scope)}`;
  const shared = sql`select count(*) from job_entries where job_entries.job_id = jobs.id
    and not exists (select 1 ${links} and link.entry_id = job_entries.entry_id)`;
  return sql`case when exists (select 1 ${links}) then (${own}) + (${shared}) else jobs.size end`;
}

/**
 * Deletes some of the scope's links, and resolves to whether there were any. Those of erasures and of
 * unfinished jobs stay: someone may be waiting, and without them the work would count as shared.
 */
export async function unlinkSomeJobs({ db, container }: Change, scope: string): Promise<boolean> {
  const links = await jobLinksOf(db, container.id, scope)
    .innerJoin('jobs', 'jobs.id', 'job_id')
    .select('job_id')
    .where('type', '<>', 'erase_scope')
    .where('finished_at', 'is not', null)
    .limit(DELETIONS_PER_COMMIT)
    .execute();
  const jobIds = links.map((link) => link.job_id);
  await db
    .deleteFrom('job_scopes')
    .where((where) => where.and({ container_id: container.id, scope_digest: digestOfScope(scope) }))
    .where('job_id', 'in', jobIds)
    .execute();
  return links.length > 0;
}

/** The job that is erasing one of these scopes. It names its scope only until that is empty. */
export function findErasure(
  { db, container }: Change,
  scopes: string[],
): Promise<JobRow | undefined> {
  return db
    .selectFrom('jobs')
    .selectAll()
    .where('state', 'in', [...UNFINISHED_STATES, ...STOPPED_STATES])
    .where((where) => where.and({ container_id: container.id, type: 'erase_scope' }))
    .where('subject_id', 'in', scopes)
    .executeTakeFirst();
}

/** Refuses to add to a scope that is being erased, since the erasure would take what is added. */
export async function assertNotBeingErased(change: Change, scopes: string[]): Promise<void> {
  const named = [...new Set(scopes)].filter((scope) => scope !== SHARED);
  const erasure = named.length > 0 && (await findErasure(change, named));
  if (!erasure) return;
  const message = `The scope is being erased; try again once workflow ${erasure.id} has ended`;
  throw new StowageError('CONFLICT', message);
}
