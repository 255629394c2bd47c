// The groups that wire_explore lists beside the entries.
import type { Queryable } from '../../adapters/database/database.js';
import type { ExploreResult, OverviewGroup } from '../../contract/tools/explore.js';
import {
  listEntities,
  listEntityTypes,
} from '../../domain/content/analysis/entities/list-entities.js';
import { listObjectSources } from '../../domain/content/objects/layout.js';
import type { Scope } from '../../domain/core/containers/scopes.js';
import { listComposites } from '../../domain/core/entries/list-entries.js';
import { presentComposite, presentEntity, presentSchema } from '../presenters/overview.js';

export const GROUP_SIZE = 50;

interface Page {
  scope: Scope;
  limit: number;
  offset: number;
  /** Filters the composites. */
  tag?: string;
}

const GROUPS = {
  entities: async (db, containerId, page) =>
    (await listEntities(db, containerId, page)).map(presentEntity),
  entityTypes: async (db, containerId, { scope, limit, offset }) =>
    (await listEntityTypes(db, containerId, scope)).slice(offset, offset + limit),
  schemas: async (db, containerId, { scope, limit, offset }) =>
    (await listObjectSources(db, { containerId, scope }, offset + limit))
      .slice(offset)
      .map(presentSchema),
  composites: async (db, containerId, page) =>
    (await listComposites(db, containerId, page)).map(presentComposite),
} satisfies Record<
  OverviewGroup,
  (db: Queryable, containerId: string, page: Page) => Promise<unknown[]>
>;

type Groups = Pick<ExploreResult, OverviewGroup>;

/** For each list that was cut, the offset of its next page. */
type NextOffsets = Record<string, number>;

export async function readGroups(
  db: Queryable,
  containerId: string,
  names: OverviewGroup[],
  { scope, limit, offset, tag }: Page,
): Promise<{ groups: Groups; nextOffset: NextOffsets }> {
  const groups: Record<string, unknown[]> = {};
  const nextOffset: NextOffsets = {};
  for (const name of names) {
    const items = await GROUPS[name](db, containerId, { scope, limit: limit + 1, offset, tag });
    // Clients test an overview for a group's key, so an empty one is left out there.
    if (items.length > 0 || names.length === 1) groups[name] = items.slice(0, limit);
    if (items.length > limit) nextOffset[name] = offset + limit;
  }
  return { groups, nextOffset };
}

/** Says which lists were cut, and where each goes on. Empty if none was. */
export function describeCuts(
  nextOffset: NextOffsets,
): Pick<ExploreResult, 'hasMore' | 'nextOffset'> {
  const cut = Object.keys(nextOffset);
  if (cut.length === 0) return {};
  return { hasMore: Object.fromEntries(cut.map((name) => [name, true])), nextOffset };
}
