import type { Queryable } from '../../adapters/database/database.js';
import { isoTime } from '../../common/time.js';
import type { JsonObject } from '../../contract/json.js';
import type { Match } from '../../contract/tools/search.js';
import { inferGeoPair } from '../../domain/content/objects/geo.js';
import {
  MAX_SHOWN_BYTES,
  type RecordDetails,
} from '../../domain/content/objects/record-details.js';
import type { GroupHistory } from '../../domain/content/search/matches.js';
import type { Via } from '../../domain/content/search/records/linked-matches.js';
import type { Explanation } from '../../domain/content/search/ranking/candidate.js';
import type { RecordMatch } from '../../domain/content/search/records/record-search.js';
import { parentsOf, tagsOf } from '../../domain/core/entries/entry-lookup.js';
import { countEdges } from '../../domain/core/entries/relationships.js';
import { shortMetadataOf } from '../../domain/core/entries/short-metadata.js';
import type { Caller } from '../../domain/teams/access/caller.js';
import { chunkPosition, scopeOf, zonedTimeOf } from './entries.js';
import { presentSummary } from './summaries.js';

type RecordSummary = Pick<Match, 'object' | 'fields' | 'fields_truncated'>;

function presentExplanation({
  keywords,
  vectors,
  components,
}: Explanation): Match['_meta']['wire']['ranking'] {
  return { keywords, vectors, parts: components };
}

/** A record's object, and the declared values that fit, coordinates first. */
function summarizeRecord(record: RecordDetails | undefined): RecordSummary {
  if (!record) return {};
  const { object, values, declaration, isPartial } = record;
  if (!declaration) return { object };
  const names = declaration.fields.map((field) => field.name);
  const pair = declaration.geo ?? inferGeoPair(names);
  const held = [...new Set([...(pair ? [pair.lat, pair.lng] : []), ...names])].filter((name) =>
    Object.hasOwn(values, name),
  );
  let room = MAX_SHOWN_BYTES - 1;
  const shown = held.filter((name) => {
    const size = Buffer.byteLength(JSON.stringify([name, values[name]])) - 1;
    if (size > room) return false;
    room -= size;
    return true;
  });
  return {
    object,
    fields: Object.fromEntries(shown.map((name) => [name, values[name]])),
    ...((isPartial || shown.length < held.length) && { fields_truncated: true }),
  };
}

function presentProperties(
  metadata: JsonObject | undefined,
  record: RecordDetails | undefined,
): Pick<Match, 'properties' | 'properties_truncated'> {
  return {
    properties: { ...metadata, ...(record && { _object: record.object, _fields: record.values }) },
    ...((!metadata || record?.isPartial) && { properties_truncated: true }),
  };
}

function presentGroup(group: GroupHistory): Omit<Match['_meta']['wire'], 'navigate'> {
  return {
    duplicates: group.size,
    firstSeenAt: isoTime(group.firstSeenAt),
    mostRecentAt: isoTime(group.newest[0]!.created_at),
    instanceId: group.entry_id,
    versions: group.newest.map((row) => ({
      source: row.source,
      ingestedAt: isoTime(row.created_at),
    })),
  };
}

function presentVia({ id, type, hit }: Via): NonNullable<Match['matchedVia']>[number] {
  const { object, fields } = summarizeRecord(hit.record);
  return { id, object, type, score: hit.score, content: hit.entry.content, fields };
}

/** Shows each match with its provenance, and with hints on what `wire_navigate` would find. */
export async function presentMatches(
  db: Queryable,
  { container: { id: containerId }, scope }: Caller,
  matches: RecordMatch[],
): Promise<Match[]> {
  const entries = matches.map(({ entry }) => entry);
  const [parents, edgeCounts, metadata] = await Promise.all([
    parentsOf(db, entries),
    countEdges(db, containerId, entries, scope),
    shortMetadataOf(db, containerId, entries),
  ]);
  return matches.map(({ entry, group, matchedVia, distanceKm, ...match }, at) => ({
    id: entry.id,
    score: match.score,
    content: entry.content,
    ...(entry.part && { part: entry.part }),
    source: entry.source,
    ...scopeOf(entry),
    ...summarizeRecord(match.record),
    ...presentProperties(metadata[at], match.record),
    provenance: {
      source: entry.source,
      ...chunkPosition(entry, parents),
      ingestedAt: isoTime(entry.created_at),
      ...zonedTimeOf(entry),
      tags: tagsOf(entry),
      contentType: entry.content_type,
    },
    _meta: {
      wire: {
        navigate: {
          hasSiblings:
            (entry.part?.count ?? parents.get(entry.parent_id ?? '')?.chunk_count ?? 1) - 1,
          relationshipTypes: Object.fromEntries(edgeCounts.get(entry.id)!),
        },
        ...(group && presentGroup(group)),
        supersededBy: match.supersededBy,
        later: match.later?.map(presentSummary),
        history: match.history?.map(presentSummary),
        ranking: match.explanation && presentExplanation(match.explanation),
      },
    },
    ...(matchedVia && { matchedVia: matchedVia.map(presentVia) }),
    ...(distanceKm !== undefined && { distance_km: distanceKm }),
  }));
}
