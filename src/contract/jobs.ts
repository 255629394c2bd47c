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
  'sync_source',
  'remove_source',
] as const;

export type JobType = (typeof JOB_TYPE_NAMES)[number];

/** Why a source could not be listed, in words that name no address. Its next run tries again. */
export const SOURCE_FAILURES = {
  SOURCE_UNAVAILABLE: 'The source is down, slow or overloaded',
  SOURCE_REFUSED: 'The source refused the request',
  SOURCE_BLOCKED: 'The source may not be read',
  SOURCE_NOT_FOUND: 'The source does not exist',
  SOURCE_INVALID: "The source's answer is not what its kind reads",
  SOURCE_LIMIT: 'The source has too many items, or too large a one',
} as const;

/** Failures that the same input would cause again, so they are not retried automatically. */
export const BAD_ITEM_CODES = [
  'FILE_UNREADABLE',
  'FILE_MISSING',
  'ARCHIVE_REFUSED',
  'ORIGINAL_DELETED',
  'CONTAINER_FULL',
  'MODEL_REFUSED',
  ...(Object.keys(SOURCE_FAILURES) as (keyof typeof SOURCE_FAILURES)[]),
] as const;

export type BadItemCode = (typeof BAD_ITEM_CODES)[number];
