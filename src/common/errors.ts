import type { BadItemCode } from '../contract/jobs.js';

const STATUS_BY_CODE = {
  TOOL_ERROR: 400,
  BAD_REQUEST: 400,
  UNAUTHORIZED: 401,
  INSUFFICIENT_CREDITS: 402,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  CONFLICT: 409,
  ALREADY_CLAIMED: 409,
  LENGTH_REQUIRED: 411,
  PAYLOAD_TOO_LARGE: 413,
  UNSUPPORTED_FILE_TYPE: 415,
  RATE_LIMITED: 429,
  INTERNAL_ERROR: 500,
  FETCH_FAILED: 502,
  UNAVAILABLE: 503,
  CONTAINER_PAUSED: 503,
  DISK_FULL: 507,
  INVALID_INPUT: 400,
  MAPPING_FAILED: 422,
  ACTION_REFUSED: 422,
  ACTION_FAILED: 502,
  ACTION_BLOCKED: 502,
  ACTION_INVALID_RESPONSE: 502,
  ACTION_TIMEOUT: 504,
  INVALID_OUTPUT: 502,
  INVALID_TOOL: 422,
  INVALID_MANIFEST: 422,
  VALIDATION_ERROR: 422,
  INVALID_TOKEN: 401,
  TOKEN_EXPIRED: 401,
  REPLAY_DETECTED: 401,
  RUNTIME_KEY_REQUIRED: 401,
  CREDENTIAL_REVOKED: 401,
  UNKNOWN_AGENT: 401,
  AGENT_DISABLED: 403,
  ORG_ADMIN_REQUIRED: 403,
  MANIFEST_CHANGED: 409,
  AGENT_DISCONNECTED: 409,
  INSTALL_IS_TRIAL: 409,
  container_agent_managed: 409,
  export_limit: 429,
} as const;

export type ErrorCode = keyof typeof STATUS_BY_CODE;

/** An error whose message is meant for the caller. Any other error is logged and hidden. */
export class StowageError extends Error {
  readonly status: number;
  readonly retryAfterSeconds: number | undefined;
  /** Sent to the caller beside the message. */
  readonly details: Record<string, unknown> | undefined;

  constructor(
    readonly code: ErrorCode,
    message: string,
    options: ErrorOptions & { retryAfterSeconds?: number; details?: Record<string, unknown> } = {},
  ) {
    super(message, options);
    this.status = STATUS_BY_CODE[code];
    this.retryAfterSeconds = options.retryAfterSeconds;
    this.details = options.details;
  }
}

// Work fails in one of three ways, and the adapter that meets an error says which: an outage, a
// bad item, or (any other error) a bug, which gets a few attempts and then fails its job.

/** The public message of each outage. Its cause is only for admins and the log. */
export const OUTAGES = {
  DATABASE_UNAVAILABLE: 'The database is unavailable',
  INDEX_UNAVAILABLE: 'The search index is unavailable',
  STORAGE_UNAVAILABLE: 'File storage is unavailable',
  MODEL_UNAVAILABLE: 'A model is unavailable',
  MODEL_MISMATCH: "The embedding model's vectors do not fit the index",
  TEMPORAL_UNAVAILABLE: 'Temporal is unavailable',
  DISK_FULL: "The server's disk is full",
  HOST_UNAVAILABLE: 'The server lacks a resource',
  SECRET_KEY_UNAVAILABLE: 'The server lacks the key of its secrets',
} as const;

export type OutageCode = keyof typeof OUTAGES;

/**
 * A dependency is unavailable, so background work is retried until it is back. The operation may
 * still have taken effect, as when a commit was under way.
 */
export class OutageError extends Error {
  /** How long the dependency asked us to wait. */
  readonly retryAfterSeconds: number | undefined;

  constructor(
    readonly code: OutageCode,
    options: ErrorOptions & { retryAfterSeconds?: number } = {},
  ) {
    super(OUTAGES[code], options);
    this.retryAfterSeconds = options.retryAfterSeconds;
  }
}

/** One input is at fault and would fail again, so it is not retried, and other inputs go on. */
export class BadItemError extends Error {
  constructor(
    readonly code: BadItemCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Error codes of the operating system and SQLite that mean an outage. */
const SYSTEM_OUTAGES: [RegExp, OutageCode][] = [
  [/^(SQLITE_FULL|ENOSPC|EDQUOT|EFBIG)$/, 'DISK_FULL'],
  [/^SQLITE_(BUSY|LOCKED|IOERR|CANTOPEN|READONLY|NOMEM|PROTOCOL)/, 'DATABASE_UNAVAILABLE'],
  [/^E(IO|MFILE|NFILE|NOMEM|AGAIN|BUSY|ROFS|ACCES|STALE)$/, 'HOST_UNAVAILABLE'],
];

/** Finds an outage in the error or its causes. */
export function outageOf(error: unknown): OutageError | undefined {
  if (error instanceof OutageError) return error;
  if (!(error instanceof Error)) return undefined;
  const { code = '' } = error as NodeJS.ErrnoException;
  const known = SYSTEM_OUTAGES.find(([pattern]) => pattern.test(code));
  return known ? new OutageError(known[1], { cause: error }) : outageOf(error.cause);
}

/**
 * Whether an HTTP status means an outage, and not a bad request. A refused credential or a wrong
 * URL counts, since the work must resume once the operator has fixed it.
 */
export function isOutageStatus(status: number): boolean {
  return status >= 500 || [401, 402, 403, 404, 407, 408, 429].includes(status);
}

export function toolError(message: string): StowageError {
  return new StowageError('TOOL_ERROR', message);
}

/** The error's message followed by those of its causes. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const own = error.message || (error as NodeJS.ErrnoException).code || error.name;
  return error.cause === undefined ? own : `${own}: ${describeError(error.cause)}`;
}

/** A `catch` handler that turns `NOT_FOUND` into undefined. */
export function ignoreNotFound(error: unknown): undefined {
  if (!(error instanceof StowageError) || error.code !== 'NOT_FOUND') throw error;
}
