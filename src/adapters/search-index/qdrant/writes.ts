import { randomUUID } from 'node:crypto';
import type { Schemas } from '@qdrant/js-client-rest';
import { continuesFrom } from '../position.js';
import { TERMS_VERSION } from '../ranking.js';
import type { IndexChanges } from '../search-index.js';
import { assertSupportedVersion, WRITE } from './client.js';
import { addDenseVectors, ensureCollection, lacksDenseVectors } from './collection.js';
import { inContainer, markerToAdvance, piecesOf, writtenBefore } from './filters.js';
import { isOutdated, type Marker, markerPoint, pointGroups } from './points.js';
import { currentMarker, readMarker, type Tenant } from './reads.js';

const REVISIONS_PER_REQUEST = 10_000;

/**
 * Writes the points, then advances the marker if it is still the one read before. A writer that
 * stalls in between cannot move the position wrongly; at worst it leaves orphaned points.
 */
export async function apply(tenant: Tenant, changes: IndexChanges): Promise<void> {
  const { client, collection, containerId } = tenant;
  const { after, through, added, removed } = changes;
  const marker = await (after === 0 ? ensureMarker(tenant) : currentMarker(tenant));
  if (!marker || !continuesFrom(marker.position, changes)) return;

  const older = writtenBefore(through);
  for (const points of pointGroups(containerId, added, through)) {
    const upsert = (): Promise<unknown> =>
      client.upsert(collection, {
        ...WRITE,
        points,
        update_filter: inContainer(containerId, older),
      });
    await upsert().catch(async (error: unknown) => {
      const [vector] = added.flatMap(({ vectors }) => vectors);
      if (!vector || !lacksDenseVectors(error)) throw error;
      await assertSupportedVersion(client);
      await addDenseVectors(client, collection, vector.length);
      await upsert();
    });
  }
  // A replaced document may have had more pieces.
  const replaced = added.map(({ revision }) => revision);
  await remove(tenant, replaced, older);
  await remove(tenant, removed);
  await client.setPayload(collection, {
    ...WRITE,
    filter: markerToAdvance(containerId, marker.epoch, changes),
    payload: { position: through },
  });
}

export async function remove(
  { client, collection, containerId }: Tenant,
  revisions: number[],
  ...conditions: Schemas['Condition'][]
): Promise<void> {
  for (let start = 0; start < revisions.length; start += REVISIONS_PER_REQUEST) {
    const page = revisions.slice(start, start + REVISIONS_PER_REQUEST);
    await client.delete(collection, {
      ...WRITE,
      filter: piecesOf(containerId, page, ...conditions),
    });
  }
}

/**
 * Deletes a container's points and its marker. Other containers share the collection, so that
 * stays.
 */
export async function drop({ client, collection, containerId }: Tenant): Promise<void> {
  await client.delete(collection, { ...WRITE, filter: inContainer(containerId) });
}

/**
 * Creates the marker at position 0 if there is none, or in place of an outdated index. If several
 * processes race, all get the one that was first.
 */
async function ensureMarker(tenant: Tenant): Promise<Marker | undefined> {
  const { client, collection, containerId } = tenant;
  const existing = await readMarker(tenant);
  if (existing && !isOutdated(existing)) return existing;
  if (existing) await drop(tenant);
  await assertSupportedVersion(client);
  await ensureCollection(client, collection);
  const points = [
    markerPoint(containerId, { position: 0, epoch: randomUUID(), termsVersion: TERMS_VERSION }),
  ];
  await client.upsert(collection, { ...WRITE, points, update_mode: 'insert_only' });
  return readMarker(tenant);
}
