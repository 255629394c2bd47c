import type {
  CompositeSummary,
  EntitySummary,
  SchemaSummary,
} from '../../contract/tools/explore.js';
import type { EntityHead } from '../../domain/content/analysis/entities/list-entities.js';
import type { ObjectSource } from '../../domain/content/objects/layout.js';
import type { CompositeHead } from '../../domain/core/entries/list-entries.js';
import { compositeTypeOf, scopeOf } from './entries.js';

export function presentEntity({ id, name, type, mentions, scope }: EntityHead): EntitySummary {
  return { id, name, entityType: type, mentions, ...scopeOf({ scope }) };
}

export function presentSchema({ object, profile, fields }: ObjectSource): SchemaSummary {
  return {
    id: profile.entry_id,
    object,
    source: profile.source,
    mode: profile.declaration === null ? 'accreted' : 'declared',
    fields: fields.map(({ name, type }) => ({ name, type })),
  };
}

export function presentComposite(composite: CompositeHead): CompositeSummary {
  return {
    id: composite.id,
    compositeType: compositeTypeOf(composite),
    ...(composite.fileName && { fileName: composite.fileName }),
    ...(composite.path && { path: composite.path }),
    chunkCount: composite.chunk_count!,
    source: composite.source,
    ...scopeOf(composite),
  };
}
