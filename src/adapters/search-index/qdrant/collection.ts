import type { QdrantClient, Schemas } from '@qdrant/js-client-rest';
import { isOutageStatus, OutageError } from '../../../common/errors.js';
import { WRITE } from './client.js';
import { DENSE, digest, SPARSE } from './points.js';

const EXACT = { type: 'integer', lookup: true, range: false } as const;
const ORDERED = { type: 'integer', lookup: false, range: true } as const;

/** Every field that a filter names, since a server in strict mode refuses any other. */
const PAYLOAD_INDEXES: Record<string, Schemas['PayloadFieldSchema']> = {
  container: { type: 'keyword', is_tenant: true },
  revision: { ...EXACT, range: true },
  piece: EXACT,
  terms: EXACT,
  through: ORDERED,
  position: ORDERED,
  epoch: 'keyword',
  duplicateKey: 'keyword',
  scope: 'keyword',
  source: 'keyword',
  tags: 'keyword',
  objectId: 'keyword',
  createdAt: 'float',
  location: 'geo',
};

class QdrantError extends Error {}

export function collectionName(installationId: string, model: string): string {
  return `stowage-${installationId}-${digest(model)}`;
}

/**
 * Creates the collection and its payload indexes. Safe to run concurrently, or after an
 * interruption.
 */
export async function ensureCollection(client: QdrantClient, name: string): Promise<void> {
  const exists = async (): Promise<boolean> => (await client.collectionExists(name)).exists;
  if (!(await exists())) {
    await client
      .createCollection(name, {
        vectors: {},
        sparse_vectors: { [SPARSE]: { modifier: 'none' } },
        // No HNSW graphs. A tenant's graph has one entry point, and Qdrant finds nothing in it once
        // that point is deleted or fails the query's filter.
        hnsw_config: { m: 0, payload_m: 0 },
      })
      .catch(async (error: unknown) => {
        if (!reasonMatches(error, /already exists/) || !(await exists())) throw error;
      });
  }
  const { payload_schema: indexed } = await client.getCollection(name);
  for (const [field_name, field_schema] of Object.entries(PAYLOAD_INDEXES)) {
    const stored = indexed[field_name];
    // Collections of earlier releases cannot filter revisions by range.
    const { range } = (stored?.params ?? {}) as { range?: boolean };
    const lacksRange = field_name === 'revision' && range === false;
    if (stored && !lacksRange) continue;
    await client.createPayloadIndex(name, { ...WRITE, field_name, field_schema });
  }
}

/** Adds the dense vector to the collection, once its dimensions are known. Safe to repeat. */
export async function addDenseVectors(
  client: QdrantClient,
  name: string,
  size: number,
): Promise<void> {
  await client.createVectorName(name, DENSE, { dense: { size, distance: 'Cosine' } }, WRITE);
}

export function lacksDenseVectors(error: unknown): boolean {
  return reasonMatches(error, /Not existing vector name/);
}

/** Resolves to undefined if the collection does not exist, and classifies any other error. */
export async function ignoreMissingCollection<Result>(
  request: Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await request;
  } catch (error) {
    if (reasonMatches(error, /^Not found: Collection/)) return undefined;
    throw classifyError(error);
  }
}

/**
 * Classifies an error as an outage or a refusal, and adds Qdrant's reason, which the client omits.
 */
export function classifyError(error: unknown): Error {
  if (error instanceof QdrantError || error instanceof OutageError) return error;
  const reason = reasonOf(error);
  const cause = new QdrantError(
    reason ? `Qdrant refused: ${reason}` : 'A request to Qdrant failed',
    { cause: error },
  );
  const { status, retry_after } = error as { status?: number; retry_after?: number };
  if (status !== undefined && !isOutageStatus(status)) return cause;
  return new OutageError('INDEX_UNAVAILABLE', { cause, retryAfterSeconds: retry_after });
}

function reasonMatches(error: unknown, pattern: RegExp): boolean {
  return pattern.test(reasonOf(error) ?? '');
}

function reasonOf(error: unknown): string | undefined {
  return (error as { data?: { status?: { error?: string } } }).data?.status?.error;
}
