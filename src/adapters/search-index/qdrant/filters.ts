import type { Schemas } from '@qdrant/js-client-rest';
import type { RevisionSpan } from '../revision-spans.js';
import type { IndexChanges, IndexFilter, ScopeFilter } from '../search-index.js';
import { digest, markerId } from './points.js';

type Condition = Schemas['Condition'];
type Filter = Schemas['Filter'];

const MAX_LISTED_SPAN = 50;
const FIRST_PIECE = equals('piece', 0);

/**
 * Builds a filter within one container. Nothing else isolates tenants, so every filter comes from
 * here.
 */
export function inContainer(containerId: string, ...conditions: Condition[]): Filter {
  if (!containerId) throw new Error('A filter needs a container');
  return { must: [equals('container', containerId), ...conditions] };
}

/** A shared document has no scope in its payload. */
function inScope({ scope, withoutShared }: ScopeFilter): Condition[] {
  if (scope === undefined) return [];
  const isShared = { is_empty: { key: 'scope' } };
  if (scope === '') return [isShared];
  const isOwn = equals('scope', digest(scope));
  return [withoutShared ? isOwn : { should: [isOwn, isShared] }];
}

/** Matches one point for each document. */
export function documents(containerId: string, among: ScopeFilter = {}): Filter {
  return inContainer(containerId, FIRST_PIECE, ...inScope(among));
}

export function containingTerm(containerId: string, termId: number, among: ScopeFilter): Filter {
  return inContainer(containerId, equals('terms', termId), ...inScope(among));
}

export function piecesOf(containerId: string, revisions: number[], ...more: Condition[]): Filter {
  return inContainer(containerId, anyOf('revision', revisions), ...more);
}

/** Points that an earlier batch wrote. */
export function writtenBefore(through: number): Condition {
  return { key: 'through', range: { lt: through } };
}

/** Matches the container's marker, if its epoch is unchanged and `continuesFrom` still holds. */
export function markerToAdvance(
  containerId: string,
  epoch: string,
  { after, through }: IndexChanges,
): Filter {
  return inContainer(containerId, { has_id: [markerId(containerId)] }, equals('epoch', epoch), {
    key: 'position',
    range: { gte: after, lt: through },
  });
}

export function matching(containerId: string, filter: IndexFilter, seenKeys: string[]): Filter {
  const { tags = [], source, after, before, objectIds, within, revisions, hidden = [] } = filter;
  const conditions = [...inScope(filter), ...tags.map((tag) => equals('tags', digest(tag)))];
  if (source !== undefined) conditions.push(equals('source', digest(source)));
  if (after !== undefined || before !== undefined) {
    conditions.push({ key: 'createdAt', range: { gte: after, lt: before } });
  }
  if (objectIds) conditions.push(anyOf('objectId', objectIds.map(digest)));
  if (revisions) conditions.push(anyOf('revision', [...revisions]));
  if (hidden.length > 0) conditions.push({ must_not: inSpans(hidden) });
  if (within) {
    const center = { lat: within.lat, lon: within.lng };
    conditions.push({ key: 'location', geo_radius: { center, radius: within.radiusKm * 1000 } });
  }
  if (seenKeys.length > 0) conditions.push({ must_not: [anyOf('duplicateKey', seenKeys)] });
  return inContainer(containerId, ...conditions);
}

/** Conditions of which a revision in the spans meets one. Qdrant tests each range by itself. */
function inSpans(spans: readonly RevisionSpan[]): Condition[] {
  const listed: number[] = [];
  const ranges: Condition[] = [];
  for (const { first, last } of spans) {
    if (last - first >= MAX_LISTED_SPAN)
      ranges.push({ key: 'revision', range: { gte: first, lte: last } });
    else for (let revision = first; revision <= last; revision++) listed.push(revision);
  }
  return listed.length > 0 ? [anyOf('revision', listed), ...ranges] : ranges;
}

function equals(key: string, value: string | number): Condition {
  return { key, match: { value } };
}

function anyOf(key: string, values: string[] | number[]): Condition {
  return { key, match: { any: values } };
}
