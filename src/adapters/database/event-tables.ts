import type { EventType } from '../../contract/events.js';
import type { JobType } from '../../contract/jobs.js';

export interface EventRow {
  container_id: string;
  /** Orders the log. Revisions become visible in order, so a reader never passes a late commit. */
  revision: number;
  id: string;
  /**
   * Two kinds of rows only hold a place for readers that stopped there. `expired` stands for all
   * events up to it; `erased` went with its scope.
   */
  type: EventType | 'expired' | 'erased';
  /** Of a workflow's event, which the scopes of that job may see. */
  job_id: string | null;
  job_type: JobType | null;
  scope_digest: string | null;
  /** JSON. */
  data: string;
  created_at: number;
}

export interface EventTables {
  events: EventRow;
}
