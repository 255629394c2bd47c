import type { Queryable } from '../../../adapters/database/database.js';
import { groupBy, sumBy } from '../../../common/collections.js';
import type { ObjectProfile } from '../../../contract/management/insights.js';
import { loadLayout } from './layout.js';
import { listTables } from './objects.js';

/** Each object of a container with its fields, summed over its sources, by name. */
export async function listObjectProfiles(
  db: Queryable,
  containerId: string,
): Promise<ObjectProfile[]> {
  const profiles: ObjectProfile[] = [];
  for (const table of await listTables(db, { containerId })) {
    const { columns, sources } = await loadLayout(db, table);
    if (sources.length === 0) continue;
    const counts = groupBy(
      sources.flatMap(({ fields }) => fields),
      (field) => field.name,
    );
    profiles.push({
      name: table.name,
      records: sumBy(sources, ({ profile }) => profile.seen),
      sources: [...new Set(sources.map(({ profile }) => profile.source))],
      fields: columns.map((column) => ({
        name: column.name,
        type: column.type,
        present: sumBy(counts.get(column.name)!, (field) => field.present),
      })),
    });
  }
  return profiles;
}
