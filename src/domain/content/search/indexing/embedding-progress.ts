import type { Queryable } from '../../../../adapters/database/database.js';
import type { JobRow } from '../../../../adapters/database/tables.js';
import { entriesOf, INDEXED_KINDS } from '../../../core/entries/entry-lookup.js';
import type { OnProgress } from '../../../core/jobs/work-options.js';
import { findFile } from '../../files/file-rows.js';

interface Counts {
  done: number;
  total: number;
}

async function countEntries(db: Queryable, job: JobRow): Promise<Counts> {
  if (job.file_id !== null) {
    // A file can have millions of entries, and keeps count of them.
    const file = await findFile(db, job.container_id, job.file_id);
    return { done: file?.embedded_parts ?? 0, total: file?.stored_parts ?? 0 };
  }
  return (
    entriesOf(db, job.container_id)
      .select(({ fn }) => [
        fn.countAll<number>().filterWhere('revision', '<=', job.checkpoint).as('done'),
        fn.countAll<number>().as('total'),
      ])
      // The other jobs cover a whole container, which is counted from an index alone.
      .$if(job.type === 'write' || job.type === 'ingest_file', (query) =>
        query
          .where('revision', '>', job.first_revision)
          .where('revision', '<=', job.last_revision)
          .where('job_id', '=', job.id)
          .where('kind', 'in', INDEXED_KINDS),
      )
      .executeTakeFirstOrThrow()
  );
}

export interface EmbeddingProgress {
  add(embedded: number): void;
  finish(): void;
}

/** Reports how many of a job's entries are embedded: now, and again after each batch. */
export async function trackEmbedding(
  db: Queryable,
  job: JobRow,
  onProgress: OnProgress,
): Promise<EmbeddingProgress> {
  const { done: before, total } = await countEntries(db, job);
  let done = before;
  // Large entries are embedded in parts, which can take the count past the total.
  const add = (embedded: number): void => onProgress(Math.min((done += embedded), total), total);
  add(0);
  return { add, finish: () => onProgress(total, total) };
}
