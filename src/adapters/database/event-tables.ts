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

/** Its URL and its signing secrets are in `secrets`. */
export interface WebhookRow {
  container_id: string;
  id: string;
  host: string;
  description: string | null;
  /** JSON. */
  event_types: string;
  /** JSON. Null for all. */
  job_types: string | null;
  /** Why nothing is sent. Null while it is enabled. */
  disabled_by: 'admin' | 'gone' | 'failures' | null;
  /** The revision up to which events have become deliveries. */
  cursor: number;
  /** Set while the last attempt has failed. */
  failing_since: number | null;
  /** While it is failing: when the next new event may be tried. */
  probe_at: number;
  created_at: number;
}

export interface WebhookDeliveryRow {
  container_id: string;
  /** The id of its workflow, and the `webhook-id` of each attempt. */
  id: string;
  webhook_id: string;
  /** Null for a test. */
  event_id: string | null;
  event_type: string;
  state: 'pending' | 'delivered' | 'failed';
  attempts: number;
  /** Of the last attempt: the receiver's status, or why there was none. */
  http_status: number | null;
  error: string | null;
  duration_ms: number | null;
  attempted_at: number | null;
  /** While it is pending: when next to make sure that its workflow runs. */
  check_at: number | null;
  created_at: number;
}

export interface EventTables {
  events: EventRow;
  webhooks: WebhookRow;
  webhook_deliveries: WebhookDeliveryRow;
}
