import type { Queryable } from '../../../../adapters/database/database.js';
import { distanceKm, type Coordinates } from '../../../../common/geo.js';
import { loadLayout } from '../../objects/layout.js';
import { listTables, type ObjectTable } from '../../objects/objects.js';
import { quoted, ROW_ID } from '../../objects/sql-names.js';
import type { SqlEngine } from '../../sql/sql-engine.js';
import type { Scored } from '../matches.js';
import type { SearchFilter } from '../retrieval/search-filter.js';
import { firstPassing } from './first-passing.js';

/** As many revisions as fit in one SQL result. */
const MAX_PAGE_SIZE = 15_000;

interface Request {
  from: Coordinates;
  filter: SearchFilter;
  limit: number;
}

/** The distance as an SQL expression, from whichever coordinate pair a record has. */
async function distanceIn(db: Queryable, table: ObjectTable): Promise<string | undefined> {
  const { sources } = await loadLayout(db, table);
  const distances = sources.flatMap(({ fields }) => {
    const [lat, lng] = ['lat', 'lng'].map((axis) => fields.find(({ geo }) => geo === axis)?.name);
    return lat && lng ? [`wire_distance_km(${quoted(lat)}, ${quoted(lng)}, ?1, ?2)`] : [];
  });
  return distances.length > 0 ? `coalesce(${[...new Set(distances)].join()}, null)` : undefined;
}

async function* byDistance(
  sql: SqlEngine,
  { name, objects }: ObjectTable,
  distance: string,
  { from, filter, limit }: Request,
): AsyncIterable<number[]> {
  const statement = `select json_group_array(revision order by km, revision) from (
    select ${ROW_ID} as revision, ${distance} as km from ${quoted(name)}
    where (?4 is null or _source = ?4) and ${distance} <= ?3
    order by 2, 1 limit ?5 offset ?6)`;
  const view = { containerId: objects[0]!.container_id, scope: filter.scope };
  const radius = filter.within?.radiusKm ?? Number.MAX_VALUE;
  // The first page is nearly always enough.
  for (let [offset, size] = [0, 2 * limit]; ; offset += size, size = MAX_PAGE_SIZE) {
    const params = [from.lat, from.lng, radius, filter.source ?? null, size, offset];
    const { rows } = await sql.query(view, { sql: statement, params });
    const revisions = JSON.parse(rows[0]![0] as string) as number[];
    yield revisions;
    if (revisions.length < size) return;
  }
}

/** Records that have coordinates, nearest first. The score halves at one kilometre. */
export async function nearestRecords(
  { db, sql }: { db: Queryable; sql: SqlEngine },
  containerId: string,
  request: Request,
): Promise<Scored[]> {
  const { from, filter, limit } = request;
  const found: Scored[] = [];
  const wanted = filter.objectIds && new Set(filter.objectIds);
  for (const table of await listTables(db, { containerId, scope: filter.scope })) {
    if (wanted && !table.objects.some(({ id }) => wanted.has(id))) continue;
    const distance = await distanceIn(db, table);
    if (!distance) continue;
    const pages = byDistance(sql, table, distance, request);
    for (const { entry, location } of await firstPassing(db, containerId, pages, filter, limit)) {
      if (location) found.push({ entry, score: 1 / (1 + distanceKm(from, location)) });
    }
  }
  return found.toSorted((a, b) => b.score - a.score).slice(0, limit);
}
