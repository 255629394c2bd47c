import { hash } from 'node:crypto';
import type { Schemas } from '@qdrant/js-client-rest';
import { v5 as uuidFromName } from 'uuid';
import { documentWeights, quantize, TERMS_VERSION } from '../ranking.js';
import type { IndexDocument } from '../search-index.js';

export const DENSE = 'dense';
export const SPARSE = 'sparse';
const ID_NAMESPACE = '0b8f6c0e-5d0a-4a53-9d52-3f6e1c7a8b21';
// Far below Qdrant's 32 MB, so that a request also ends well within its timeout.
const MAX_REQUEST_BYTES = 2_000_000;

export type Point = Schemas['PointStruct'];

/**
 * The payload of the point that stores a container's position. `epoch` is random, so a marker that
 * is created again after data loss differs from the old one.
 */
export interface Marker {
  position: number;
  epoch: string;
  termsVersion?: number;
}

/** Whether the points hold the terms of an earlier release, and so must be written again. */
export function isOutdated({ termsVersion = 0 }: Marker): boolean {
  return termsVersion < TERMS_VERSION;
}

/** Hashes a name. Qdrant only compares names, so it never gets their text. */
export function digest(name: string): string {
  return hash('sha256', name).slice(0, 24);
}

export function markerId(containerId: string): string {
  return uuidFromName(`${containerId}/position`, ID_NAMESPACE);
}

export function markerPoint(containerId: string, marker: Marker): Point {
  return { id: markerId(containerId), vector: {}, payload: { container: containerId, ...marker } };
}

export function denseVector(vector: Float32Array): number[] {
  return Array.from(quantize(vector));
}

export function sparseVector(weights: Map<number, number>): Schemas['SparseVector'] {
  return { indices: [...weights.keys()], values: [...weights.values()] };
}

/** Lazily builds the documents' points, in groups that each fit a request. */
export function* pointGroups(
  containerId: string,
  documents: IndexDocument[],
  through: number,
): Iterable<Point[]> {
  let group: Point[] = [];
  let bytes = 0;
  for (const document of documents) {
    for (const point of documentPoints(containerId, document, through)) {
      const pointBytes = JSON.stringify(point).length;
      if (bytes + pointBytes > MAX_REQUEST_BYTES && group.length > 0) {
        yield group;
        [group, bytes] = [[], 0];
      }
      group.push(point);
      bytes += pointBytes;
    }
  }
  if (group.length > 0) yield group;
}

/** One point per piece. The first stands for the document, and carries its terms. */
function* documentPoints(
  containerId: string,
  document: IndexDocument,
  through: number,
): Iterable<Point> {
  const { revision, vectors, objectId, location } = document;
  const shared = {
    container: containerId,
    revision,
    through,
    duplicateKey: digest(document.duplicateKey),
    scope: document.scope ? digest(document.scope) : undefined,
    source: digest(document.source),
    tags: document.tags.map(digest),
    createdAt: document.createdAt,
    objectId: objectId === undefined ? undefined : digest(objectId),
    location: location && { lat: location.lat, lon: location.lng },
  };
  for (let piece = 0; piece < Math.max(1, vectors.length); piece++) {
    const sparse = piece === 0 ? sparseVector(documentWeights(document.terms)) : undefined;
    const dense = vectors[piece];
    yield {
      id: uuidFromName(`${containerId}/${revision}/${piece}`, ID_NAMESPACE),
      vector: { [DENSE]: dense && denseVector(dense), [SPARSE]: sparse },
      // Terms are in the payload too, since a sparse index cannot give one container's document
      // frequency.
      payload: { ...shared, piece, terms: sparse?.indices },
    };
  }
}
