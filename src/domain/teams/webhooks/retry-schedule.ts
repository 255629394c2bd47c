import { MINUTE, SECOND } from '../../../common/time.js';

const QUICK_RETRY = 2 * SECOND;
const MINUTES_BETWEEN_ROUNDS = [1, 5, 15, 30, 60, 120, 240, 480, 480];

/** The delays between attempts. A round is one attempt and a quick retry. */
export const WEBHOOK_RETRY_DELAYS = [
  QUICK_RETRY,
  ...MINUTES_BETWEEN_ROUNDS.flatMap((minutes) => [minutes * MINUTE, QUICK_RETRY]),
];

/** How long a receiver has to answer. */
export const WEBHOOK_TIMEOUT = 8 * SECOND;
/** A workflow that Temporal has lost is started again after this long. */
export const RECHECK_INTERVAL = 10 * MINUTE;
/** The status with which a receiver declines for good. */
export const GONE = 410;
