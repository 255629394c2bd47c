// An upload whose bytes the server fetches.
import type { ContainerRow } from '../../../adapters/database/tables.js';
import type { Outbound } from '../../../adapters/outbound/destination.js';
import { downloadUrl } from '../../../adapters/sources/download-url.js';
import { SourceError, type SourceErrorCode } from '../../../adapters/sources/source.js';
import { StowageError, type ErrorCode } from '../../../common/errors.js';
import { FairBudget } from '../../../common/fair-budget.js';
import { MINUTE } from '../../../common/time.js';
import type { Origin } from './describe-upload.js';
import type { StagedFile } from './upload-file.js';

/** The wait for a turn included. */
const LONGEST_FETCH_MINUTES = 10;
/** Each may hold a page in memory. */
const fetches = new FairBudget(8, 4);

const CODES: Partial<Record<SourceErrorCode, ErrorCode>> = {
  SOURCE_UNAVAILABLE: 'FETCH_FAILED',
  SOURCE_LIMIT: 'PAYLOAD_TOO_LARGE',
};

/** Anyone can create an ephemeral container, and must not get a proxy with it. */
function assertMayFetch(container: ContainerRow): void {
  if (container.expires_at === null) return;
  const message = 'An ephemeral container cannot fetch from other servers; claim it first';
  throw new StowageError('FORBIDDEN', message);
}

export async function fetchUpload(
  outbound: Outbound,
  container: ContainerRow,
  { url, localPath, maxBytes }: { url: string; localPath: string; maxBytes: number },
): Promise<StagedFile & Origin> {
  assertMayFetch(container);
  const signal = AbortSignal.timeout(LONGEST_FETCH_MINUTES * MINUTE);
  const context = {
    outbound,
    signal,
    containerId: container.id,
    maxItemBytes: maxBytes,
    roots: [],
  };
  try {
    const release = await fetches.acquire(container.id, 1, signal);
    const { name, mimeType, origin } = await downloadUrl(url, localPath, context).finally(release);
    return { localPath, name, statedType: mimeType, citation: origin };
  } catch (error) {
    if (error instanceof SourceError) {
      throw new StowageError(CODES[error.code] ?? 'BAD_REQUEST', error.message, { cause: error });
    }
    if (!signal.aborted) throw error;
    const message = `The URL was not read within ${LONGEST_FETCH_MINUTES} minutes`;
    throw new StowageError('FETCH_FAILED', message);
  }
}
