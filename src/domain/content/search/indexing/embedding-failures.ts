import { sql } from 'kysely';
import type { Queryable } from '../../../../adapters/database/database.js';
import type { JobRow } from '../../../../adapters/database/tables.js';
import { embeddingsOf } from './embedding-rows.js';
import { servingGenerationOf } from './search-state.js';
import { visibleTo, type ScopedContainer } from '../../../core/containers/scopes.js';
import { entriesOf } from '../../../core/entries/entry-lookup.js';

export interface EmbeddingFailure {
  entryId: string;
  entryRevision: number;
  scope: string;
  error: string;
}

function failures(db: Queryable, containerId: string): ReturnType<typeof embeddingsOf> {
  const serving = { containerId, generation: servingGenerationOf(containerId) };
  return embeddingsOf(db, serving).where('embeddings.error', 'is not', null);
}

/**
 * The job's entries that the model refused and that still exist. A reindex job reports every
 * refused entry, as the jobs that wrote them have completed or been deleted.
 */
export async function failuresOfJob(db: Queryable, job: JobRow): Promise<EmbeddingFailure[]> {
  const rows = await failures(db, job.container_id)
    .crossJoin('entries')
    .select([
      'entries.id',
      'entries.kind',
      'entries.parent_id',
      'entries.revision',
      'entries.scope',
      'embeddings.error',
    ])
    .where('entries.container_id', '=', job.container_id)
    .whereRef('entries.revision', '=', 'embeddings.entry_revision')
    .$if(job.type !== 'reindex', (query) =>
      query
        .where('embeddings.entry_revision', '>', job.first_revision)
        .where('embeddings.entry_revision', '<=', job.last_revision)
        .where('entries.job_id', '=', job.id),
    )
    .execute();
  return rows.map((row) => ({
    entryId: row.kind === 'part' ? row.parent_id! : row.id,
    entryRevision: row.revision,
    scope: row.scope,
    error: row.error!,
  }));
}

export function summarizeFailures(
  db: Queryable,
  { container, scope }: ScopedContainer,
): Promise<{ count: number; error: string | null }> {
  const visibleEntry = entriesOf(db, container.id)
    .select('revision')
    .where('entries.revision', '=', sql.ref<number>('embeddings.entry_revision'))
    .where(visibleTo(scope));
  return failures(db, container.id)
    .$if(scope !== undefined, (query) => query.where(({ exists }) => exists(visibleEntry)))
    .select(({ fn }) => [fn.countAll<number>().as('count'), fn.max('error').as('error')])
    .executeTakeFirstOrThrow();
}
