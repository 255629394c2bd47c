import { HOUR, SECOND } from '../../common/time.js';

/** A mistaken header must not stop all work for days. */
const MAX_WAIT = HOUR;

/**
 * Parses how many milliseconds a server asks us to wait, from `Retry-After` or OpenAI's own header.
 */
export function retryAfter(headers: Headers | undefined, now = Date.now()): number | undefined {
  const standard = headers?.get('retry-after') ?? '';
  const wait = [
    Number.parseFloat(headers?.get('retry-after-ms') ?? ''),
    /^-?[\d.]+$/.test(standard) ? Number(standard) * SECOND : Date.parse(standard) - now,
  ].find((milliseconds) => milliseconds > 0);
  return wait && Math.min(wait, MAX_WAIT);
}
