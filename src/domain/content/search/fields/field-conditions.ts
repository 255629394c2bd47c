import type { Queryable } from '../../../../adapters/database/database.js';
import type { ContainerRow } from '../../../../adapters/database/tables.js';
import type { FieldFilter } from '../../../../contract/tools/field-filters.js';
import { isVisibleTo, type Scope } from '../../../core/containers/scopes.js';
import { objectIdsOf } from '../../objects/objects.js';
import type { SearchFilter } from '../retrieval/search-filter.js';
import type { PathIndex } from './path-index.js';
import type { FieldIndex } from './field-index.js';

interface Conditions {
  scope: Scope;
  filters?: FieldFilter[];
  pathPrefix?: string;
  object?: string | string[];
  /** The name of an object or, failing that, a value of the field `type`. */
  entityType?: string;
}

interface ResolvedConditions extends Pick<SearchFilter, 'revisions' | 'objectIds'> {
  /** Whether `entityType` names nothing that the call can see, and so was not applied. */
  isTypeUnknown: boolean;
}

/** Turns conditions on objects, fields and paths into what the index can filter by. */
export async function resolveConditions(
  { db, fields, paths }: { db: Queryable; fields: FieldIndex; paths: PathIndex },
  container: ContainerRow,
  { scope, filters = [], object, entityType, pathPrefix }: Conditions,
): Promise<ResolvedConditions> {
  const view = { containerId: container.id, scope };
  let objectIds = object === undefined ? undefined : await objectIdsOf(db, view, [object].flat());
  let revisions: Set<number> | undefined;
  let isTypeUnknown = false;
  if (entityType !== undefined) {
    const named = await objectIdsOf(db, view, [entityType]);
    if (named.length > 0) {
      objectIds = named.filter((id) => objectIds?.includes(id) ?? true);
    } else {
      const ofType = await fields.passing(container, [
        { field: 'type', operator: 'eq', value: entityType },
      ]);
      isTypeUnknown =
        scope === undefined
          ? ofType.size === 0
          : !(await fields.entries(container)).some(
              (entry) => ofType.has(entry.revision) && isVisibleTo(scope, entry),
            );
      if (!isTypeUnknown) revisions = ofType;
    }
  }
  if (pathPrefix) {
    const below = await paths(container, scope, pathPrefix);
    revisions = revisions ? new Set([...revisions].filter((each) => below.has(each))) : below;
  }
  if (filters.length > 0) revisions = await fields.passing(container, filters, revisions);
  return { revisions, objectIds, isTypeUnknown };
}
