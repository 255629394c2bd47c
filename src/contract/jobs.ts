// The vocabulary of jobs. Workflows import this file, so it must not import zod into their bundle.

export const JOB_TYPE_NAMES = [
  'write',
  'delete',
  'ingest_file',
  'delete_file',
  'clear_file',
  'erase_scope',
  'analyze',
  'rebuild_index',
  'summarize',
  'reindex',
  'expire',
  'purge',
  'copy',
  'export',
  'import',
  'update_agent',
  'announce_expiry',
] as const;

export type JobType = (typeof JOB_TYPE_NAMES)[number];

/** Failures that the same input would cause again, so they are not retried automatically. */
export const BAD_ITEM_CODES = [
  'FILE_UNREADABLE',
  'FILE_MISSING',
  'ARCHIVE_REFUSED',
  'ORIGINAL_DELETED',
  'CONTAINER_FULL',
  'MODEL_REFUSED',
] as const;

export type BadItemCode = (typeof BAD_ITEM_CODES)[number];
