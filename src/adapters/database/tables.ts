// Times are epoch milliseconds and JSON is text, so that both databases hold the same values.
import type { JobType } from '../../contract/jobs.js';
import type { AgentTables } from './agent-tables.js';
import type { AnalysisTables } from './analysis-tables.js';
import type { EventTables } from './event-tables.js';
import type { LifecycleTables } from './lifecycle-tables.js';
import type { OAuthTables } from './oauth-tables.js';
import type { ObjectTables } from './object-tables.js';
import type { FileRangeRow } from './range-tables.js';
import type { SourceTables } from './source-tables.js';
import type { TeamTables } from './team-tables.js';
import type { VersionTables } from './version-tables.js';
import type { Permission, Role } from '../../contract/permissions.js';

export interface OrganizationRow {
  id: string;
  name: string;
  slug: string;
  /** Null for some that were made before this was recorded. */
  creator_id: string | null;
  credit_balance: number;
  created_at: number;
}

export interface SecretRow {
  /** Empty for the installation's own. */
  container_id: string;
  name: string;
  /** The key that `value` is encrypted under. Null until the installation has one. */
  key_id: string | null;
  value: string;
}

export interface UserRow {
  id: string;
  /** What the user signs in with. Several users may claim one address, and one can confirm it. */
  email: string | null;
  /** Set when the user opens a link that was mailed to the address, or by the operator. */
  email_confirmed_at: number | null;
  name: string;
  password_hash: string | null;
  is_operator: 0 | 1;
  created_at: number;
}

export interface ApiKeyRow {
  id: string;
  secret_hash: string;
  prefix: string;
  name: string;
  organization_id: string;
  user_id: string;
  container_id: string | null;
  /** The only scope that it acts in. Empty if it is not bound to one. */
  scope: string;
  level: Permission;
  /** JSON: the only tools allowed. Null allows all. */
  tools: string | null;
  last_used_at: number | null;
  /** Made by the command line for one run, and never listed. */
  is_temporary: 0 | 1;
  /** The key that made it, if one did. */
  made_by: string | null;
  expires_at: number | null;
  revoked_at: number | null;
  created_at: number;
}

/**
 * A container's identity and settings, and what every change touches. Other state has tables of its
 * own. Only the functions of `core/containers` change this row.
 */
export type ContainerRow = Readonly<{
  id: string;
  organization_id: string;
  creator_id: string;
  /** The agent in provision mode that made it. It is here because every access check reads it. */
  provisioned_by: string | null;
  name: string;
  description: string | null;
  visibility: 'private' | 'public';
  /** Shown in the directory while it is public. */
  is_listed: 0 | 1;
  paused_at: number | null;
  trashed_at: number | null;
  /** Set while it is ephemeral. */
  expires_at: number | null;
  /** JSON: the saved choices, by tool name. */
  tool_switches: string;
  /** The default form of results over MCP. */
  result_format: 'json' | 'compact';
  language: 'auto' | 'english' | 'multilingual';
  /** What `auto` stands for. It is `unknown` while a worker has yet to judge the content. */
  detected_language: 'unknown' | 'english' | 'multilingual';
  /**
   * A cache key for its custom tools and its managing agent, so that a call needs no query for them.
   * It is new after each change to either, and null if there never was one.
   */
  tools_stamp: string | null;
  /** The last revision handed out. Each changed row gets one of its own. */
  revision: number;
  /** The last change that replaced or moved a file. A search that spans one starts again. */
  switched_revision: number;
  /** The last change that gave chunks another source, tags or metadata, but no new revisions. */
  relabeled_revision: number;
  entry_count: number;
  /** The notes and chunks among the entries. */
  eligible_count: number;
  composite_count: number;
  /** Accepted writes, deletes and files whose job has not ended. */
  backlog: number;
  stored_bytes: number;
  created_at: number;
}>;

/** The state of a container's search index. A container has no row until something is embedded. */
export interface SearchStateRow {
  container_id: string;
  /** The model of the index that serves searches. */
  embedding_model: string | null;
  /** Distinguishes that model's embeddings from those of other models. */
  embedding_generation: number;
  /** While a reindex runs: the model that it embeds with, under the next generation. */
  next_embedding_model: string | null;
  next_embedding_generation: number;
  /** JSON: models whose indexes are still to be dropped. */
  retired_models: string;
  /** The revision that the index must have reached. An index that is behind has lost data. */
  indexed_revision: number;
  /** The vectors of the serving generation. */
  vector_count: number;
}

/** Records are notes with an object, and rows of data files are chunks. */
export type EntryKind = 'note' | 'chunk' | 'part' | 'composite' | 'instance' | 'entity' | 'schema';

export interface EntryRow {
  container_id: string;
  id: string;
  /** Identifies this version of the entry, and gives the order of insertion. */
  revision: number;
  kind: EntryKind;
  /** Empty for a shared entry. */
  scope: string;
  content: string;
  content_type: string;
  source: string;
  tags: string;
  properties: string;
  object_id: string | null;
  /** JSON: a record's values, unless `content` holds them. */
  fields: string | null;
  /** A chunk's composite: its `part_of` edge. */
  parent_id: string | null;
  position: number | null;
  /** On a composite: the chunks it has now, and those it was cut into. */
  chunk_count: number | null;
  total_chunks: number | null;
  file_id: string | null;
  duplicate_key: string | null;
  /** The job that indexes this entry. */
  job_id: string | null;
  created_at: number;
  /** In minutes: how far the writer's clock was ahead of UTC. */
  utc_offset: number;
}

export interface EdgeRow {
  container_id: string;
  from_id: string;
  type: string;
  to_id: string;
  /** Copied from the source entry, to sort the edges that reach an entry by their index alone. */
  from_created_at: number;
  from_revision: number;
  /** That of the source entry. The target is in the same scope, or shared. */
  scope: string;
  properties: string;
}

interface EmbeddingRow {
  container_id: string;
  generation: number;
  entry_revision: number;
  revision: number;
  /** 0 for an entry that only keywords can find. */
  pieces: number;
  vectors: Uint8Array | null;
  error: string | null;
}

export type FileStatus = 'pending' | 'processing' | 'complete' | 'skipped' | 'failed';

export interface FileRow {
  id: string;
  container_id: string;
  scope: string;
  /** The composite entry that represents the file. */
  entry_id: string;
  name: string;
  /** It ends with the name. All versions of a file have the same. */
  path: string | null;
  /** SHA-256 of the bytes, in hex. Null for a file that was stored before this was recorded. */
  content_hash: string | null;
  /** The sync or source that stored it, and so may delete it. Null for a plain upload. */
  stored_by: string | null;
  /** What that calls this version, such as an ETag. */
  source_version: string | null;
  /** JSON: the address and commit that it came from. */
  citation: string | null;
  size: number;
  mime_type: string;
  status: FileStatus;
  /** Parts stored so far: where extraction resumes. */
  stored_parts: number;
  total_parts: number | null;
  is_extracted: 0 | 1;
  embedded_parts: number;
  warnings: string;
  error: string | null;
  /** Set until it takes that file's place. Meanwhile search and SQL do not see it. */
  replaces_id: string | null;
  job_id: string | null;
  uploaded_by: string;
  uploaded_at: number;
  /** Set while its entries and bytes are being removed. */
  deleted_at: number | null;
  /** What read it. Null until it is read, and if that was before versions were recorded. */
  reader_version: string | null;
  /** JSON. Set while it has rows in `file_ranges`. */
  progress: string | null;
  /** It reads the bytes of the file that it replaces again, and will take over that file's id. */
  is_reread: 0 | 1;
}

/** `open` takes more writes, `sealed` waits for its turn, `released` is due to start. */
export type JobState =
  'open' | 'sealed' | 'released' | 'running' | 'completed' | 'failed' | 'cancelled';

export interface JobRow {
  /** The workflow's id too. */
  id: string;
  container_id: string;
  type: JobType;
  state: JobState;
  /** Rises with each retry, so that an earlier workflow run can do nothing more. */
  run: number;
  /** It runs OCR or speech to text. Such jobs take turns apart from the others of their type. */
  is_long: 0 | 1;
  /** The writes, deletes or files that it adds to the backlog. */
  size: number;
  /** Null also if it ingests or deletes several files. */
  file_id: string | null;
  /** Whatever else it works on, such as an archive. */
  subject_id: string | null;
  /** Its workflow waits until then, on a durable timer. */
  due_at: number | null;
  /** How far a step with a progress of its own has come. */
  cursor: string | null;
  /** Its entries lie between these revisions. */
  first_revision: number;
  last_revision: number;
  /** The revision up to which its entries are embedded. */
  checkpoint: number;
  /** What is holding it up, or what stopped it. */
  error: string | null;
  created_at: number;
  started_at: number | null;
  finished_at: number | null;
}

export interface JobStepRow {
  container_id: string;
  job_id: string;
  name: string;
  status: 'running' | 'completed' | 'failed';
  attempts: number;
  error: string | null;
  started_at: number;
  finished_at: number | null;
}

export interface Tables
  extends
    SourceTables,
    AgentTables,
    EventTables,
    LifecycleTables,
    TeamTables,
    OAuthTables,
    AnalysisTables,
    ObjectTables,
    VersionTables {
  installation: { id: string; byte_store: string | null; created_at: number };
  secrets: SecretRow;
  organizations: OrganizationRow;
  users: UserRow;
  memberships: { organization_id: string; user_id: string; role: Role };
  api_keys: ApiKeyRow;
  containers: ContainerRow;
  entries: EntryRow;
  entry_tags: { container_id: string; tag: string; created_at: number; revision: number };
  edges: EdgeRow;
  /** Pairs of entries that analysis must not join by a provenance edge, in either direction. */
  rejected_edges: { container_id: string; from_id: string; to_id: string };
  duplicate_groups: { container_id: string; duplicate_key: string; entry_id: string; size: number };
  /** Records which version of an entry was deleted, for the search index to replay. */
  tombstones: { container_id: string; revision: number; entry_revision: number };
  embeddings: EmbeddingRow;
  search_states: SearchStateRow;
  files: FileRow;
  prefix_claims: {
    container_id: string;
    scope: string;
    /** Empty, or ending in `/`. */
    prefix: string;
    /** Stands for a folder or a source. It is the `stored_by` of the files that its sync stored. */
    owner: string;
    /** Names the owner to whoever is refused. */
    label: string;
  };
  file_ranges: FileRangeRow;
  jobs: JobRow;
  job_entries: { container_id: string; job_id: string; entry_id: string };
  /** The scopes that a job works for. `entry_id` is empty where it concerns no single entry. */
  job_scopes: { container_id: string; scope_digest: string; job_id: string; entry_id: string };
  job_steps: JobStepRow;
  idempotency_keys: {
    container_id: string;
    key: string;
    request_hash: string;
    answer: string;
    created_at: number;
  };
}
