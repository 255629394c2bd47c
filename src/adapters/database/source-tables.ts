import type { SourceChange, SourceRun } from '../../contract/management/sources.js';
import type { SourceKind } from '../../contract/source-kinds.js';

export interface SourceRow {
  container_id: string;
  /** A copy of the container keeps it, so it is unique only there. */
  id: string;
  kind: SourceKind;
  /** JSON. */
  settings: string;
  /** It must not run without them. They are kept in `secrets`. */
  uses_credentials: 0 | 1;
  prefix: string;
  scope: string;
  /** JSON. */
  tags: string;
  /** Null if it runs only on request. */
  interval_minutes: number | null;
  /** The source's own revision, such as a commit, while `source_items` holds exactly that. */
  listed_revision: string | null;
  /** The run whose removals await approval. */
  held_run_id: string | null;
  last_run_at: number | null;
  paused_at: number | null;
  /** Set while a job removes it. */
  deleted_at: number | null;
  created_by: string;
  created_at: number;
}

/** An item as it was last listed. Its path is relative to the source's prefix. */
export interface SourceItemRow {
  container_id: string;
  source_id: string;
  path: string;
  version: string;
  memo: string | null;
  /** The last run that listed it. */
  run_id: string;
}

export interface SourceRunRow {
  container_id: string;
  source_id: string;
  /** That of its job. */
  id: string;
  trigger: SourceRun['trigger'];
  status: SourceRun['status'];
  /** The run whose held removals this one may carry out. */
  approved_run_id: string | null;
  /** The number of files against which its removals are weighed. */
  baseline: number;
  /** Where its listing resumes. */
  cursor: string | null;
  /** How its listing ended. */
  listing: 'complete' | 'unchanged' | 'incomplete' | null;
  /** All that it must do is in `source_changes`. */
  is_planned: 0 | 1;
  /** JSON, by action. Set at its end, after which not all of its changes are kept. */
  counts: string | null;
  error_code: string | null;
  error: string | null;
  started_at: number;
  finished_at: number | null;
}

/** What a run has to do to one path, or has done. The path is relative to the source's prefix. */
export interface SourceChangeRow {
  container_id: string;
  run_id: string;
  path: string;
  action: SourceChange['action'];
  is_done: 0 | 1;
  /** Of the searchable file that was at the path before the run. */
  content_hash: string | null;
  /** Why it failed or was skipped, or the path that it was renamed from. */
  detail: string | null;
}

export interface SourceTables {
  sources: SourceRow;
  source_items: SourceItemRow;
  source_runs: SourceRunRow;
  source_changes: SourceChangeRow;
  /** The server's folders that the operator lets a container's sources read. */
  source_folders: { container_id: string; path: string };
}
