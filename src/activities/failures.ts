// Turns an error into the failure that Temporal stores. The error's own message may quote content or
// name a file, so it goes only to the database and the log. Temporal gets a code and a fixed text.
import { ApplicationFailure } from '@temporalio/activity';
import { BadItemError, outageOf, OUTAGES } from '../common/errors.js';
import { MINUTE, SECOND } from '../common/time.js';
import { SOURCE_FAILURES } from '../contract/jobs.js';
import { failureOf, type FailureCode } from '../domain/core/jobs/failures.js';
import type { FailureDetails } from '../workflows/steps/activity-types.js';

/** Caps a `Retry-After`, since the operator may fix the settings sooner. */
const MAX_RETRY_DELAY = 5 * MINUTE;

/** How many failures of each class end an activity. The workflow's retry policy sets the delays. */
const MAX_ATTEMPTS = { outage: Infinity, bug: 5, permanent: 1 };

type FailureClass = keyof typeof MAX_ATTEMPTS;

/** Failures that appear only in history, never on a job. */
const ACTIVITY_FAILURES = {
  INTERRUPTED: ['outage', 'The worker stopped, or the activity was cancelled'],
  BUSY: ['outage', 'This worker is already sending as many webhooks as it may'],
  NOT_ALLOWED: ['permanent', "The job's state in the database does not allow this activity"],
  WEBHOOK_FAILED: ['permanent', 'The receiver did not accept the event'],
  WEBHOOK_NOT_APPROVED: ['permanent', "The container's admin has not approved this webhook"],
} as const satisfies Record<string, [FailureClass, string]>;

const MEANINGS: Partial<Record<FailureCode, string>> = {
  ...OUTAGES,
  ...SOURCE_FAILURES,
  FILE_UNREADABLE: 'The file is damaged, encrypted, too complex or not of its stated type',
  FILE_MISSING: "File storage does not have a file's bytes",
  ARCHIVE_REFUSED: 'The archive is invalid, or too large for the container',
  ORIGINAL_DELETED: 'The original of the copy has been deleted',
  CONTAINER_FULL: "The content does not fit within the container's storage limit",
  MODEL_REFUSED: 'The model refused some of the input',
  REFUSED: 'A limit or a rule stopped the step',
};

/** `note` goes into history, so it must hold no content or names. */
export class ActivityError extends Error {
  constructor(
    readonly code: keyof typeof ACTIVITY_FAILURES,
    note?: string,
  ) {
    super(ACTIVITY_FAILURES[code][1] + (note ? `: ${note}` : ''));
  }
}

export interface ClassifiedFailure {
  code: string;
  class: FailureClass;
  meaning: string;
  retryDelay?: number;
}

export function classifyFailure(error: unknown): ClassifiedFailure {
  if (error instanceof ActivityError) {
    return { code: error.code, class: ACTIVITY_FAILURES[error.code][0], meaning: error.message };
  }
  const { code } = failureOf(error);
  const meaning = MEANINGS[code] ?? "An unexpected error occurred; the worker's log has its cause";
  const outage = outageOf(error);
  if (!outage) return { code, meaning, class: error instanceof BadItemError ? 'permanent' : 'bug' };
  const { retryAfterSeconds: seconds } = outage;
  const retryDelay = seconds ? Math.min(seconds * SECOND, MAX_RETRY_DELAY) : undefined;
  return { code, meaning, class: 'outage', retryDelay };
}

function describeAttempt({ attempt, done, total, unit }: FailureDetails): string {
  if (done === undefined) return `attempt ${attempt}`;
  return `attempt ${attempt}, ${total === null ? done : `${done} of ${total}`} ${unit} done`;
}

/** `occurrences` counts the activity's failures of this class, this one included. */
export function toApplicationFailure(
  { code, meaning, retryDelay, class: failureClass }: ClassifiedFailure,
  occurrences: number,
  details: FailureDetails,
): ApplicationFailure {
  const failure = ApplicationFailure.create({
    type: code,
    message: `${code}: ${meaning} (${describeAttempt(details)})`,
    details: [details],
    nonRetryable: occurrences >= MAX_ATTEMPTS[failureClass],
    nextRetryDelay: retryDelay,
  });
  // It would only show this function, and the paths of the machine.
  failure.stack = '';
  return failure;
}
