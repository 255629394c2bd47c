// Reads one field of many entries, from their metadata, their record's fields and their JSON.
import { sql } from 'kysely';
import type { Queryable } from '../../../../adapters/database/database.js';
import type { EntryRow } from '../../../../adapters/database/tables.js';
import { indexBy } from '../../../../common/collections.js';
import { LARGE_INPUT_BYTES } from '../../../../common/limits.js';
import { offloadable } from '../../../../common/offload.js';
import { isJsonObject } from '../../../../contract/json.js';
import type { Scalar } from '../../../../contract/tools/field-filters.js';
import {
  ENTRY_TAGS,
  entriesOf,
  loadInBatches,
  tagsOf,
} from '../../../core/entries/entry-lookup.js';
import type { FieldValue } from './comparisons.js';

/** A chunk's properties are its place in the document, and a part only repeats its entry. */
const METADATA = sql<string | null>`case when kind in ('note', 'composite') then properties end`;
const FIELDS = sql<string | null>`case when kind in ('note', 'chunk') then fields end`;
const JSON_CONTENT = sql<
  string | null
>`case when kind in ('note', 'chunk') and content_type = 'application/json' then content end`;
const JSON_SIZE = sql<number>`octet_length(properties) + coalesce(octet_length(fields), 0)
  + case when content_type = 'application/json' then octet_length(content) else 0 end`;

export const HEAD_COLUMNS = ['id', 'revision', 'parent_id', JSON_SIZE.as('size')] as const;

export type Head = Pick<EntryRow, 'id' | 'revision' | 'parent_id'> & { size: number };

type JsonTexts = Record<'metadata' | 'fields' | 'content' | 'file_id', string | null>;

/** The key of that name or, failing that, the end of the path that its dots spell. */
function valueAt(holder: unknown, field: string): unknown {
  if (isJsonObject(holder) && Object.hasOwn(holder, field)) return holder[field];
  return field
    .split('.')
    .reduce(
      (value, key) => (isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined),
      holder,
    );
}

function scalarsOf(value: unknown): Scalar[] {
  if (typeof value === 'string') return [value.normalize()];
  return typeof value === 'number' || typeof value === 'boolean' ? [value] : [];
}

/** @offloaded */
export function extractValues(rows: JsonTexts[], field: string): FieldValue[][] {
  return rows.map(({ metadata, fields, content, file_id: fileId }) =>
    [fields, content, metadata].flatMap((json, at): FieldValue[] => {
      if (json === null || json === '{}') return [];
      const parsed: unknown = JSON.parse(json);
      // A file's metadata is stored under one key, apart from the facts about the file.
      const isOfFile = fileId !== null && at === 2;
      const value = valueAt(isOfFile ? valueAt(parsed, 'metadata') : parsed, field);
      return Array.isArray(value) ? [value.flatMap(scalarsOf)] : scalarsOf(value);
    }),
  );
}

const extractInThread = offloadable(import.meta.url, extractValues);

/** By revision, each entry's values. A chunk also has its composite's, and a part its entry's. */
async function readStoredValues(
  db: Queryable,
  containerId: string,
  heads: Head[],
  field: string,
): Promise<Map<number, FieldValue[]>> {
  if (heads.length === 0) return new Map();
  const parentIds = [...new Set(heads.flatMap((head) => head.parent_id ?? []))];
  const parents =
    parentIds.length === 0
      ? []
      : await entriesOf(db, containerId)
          .select(HEAD_COLUMNS)
          .where('id', 'in', parentIds)
          .execute();
  const inherited = await readStoredValues(db, containerId, parents, field);
  const parentOf = indexBy(parents, ({ id }): string | null => id);
  const large = new Set(
    heads.flatMap((head) => (head.size > LARGE_INPUT_BYTES ? head.revision : [])),
  );

  const found = await loadInBatches(containerId, heads, async (revisions) => {
    const rows = await entriesOf(db, containerId)
      .select(['revision', 'parent_id', 'file_id'])
      .select([METADATA.as('metadata'), FIELDS.as('fields'), JSON_CONTENT.as('content')])
      .where('revision', 'in', revisions)
      .execute();
    const isLarge = revisions.some((revision) => large.has(revision));
    const values = await extractInThread({ containerId, isLarge }, rows, field);
    return rows.map(({ revision, parent_id: parentId }, at): [number, FieldValue[]] => {
      const parent = parentOf.get(parentId);
      return [revision, values[at]!.concat((parent && inherited.get(parent.revision)) ?? [])];
    });
  });
  return new Map(found);
}

/** By revision, each entry's values. One that has no field named `tags` gives its tags for it. */
export async function readFieldValues(
  db: Queryable,
  containerId: string,
  heads: Head[],
  field: string,
): Promise<Map<number, FieldValue[]>> {
  const values = await readStoredValues(db, containerId, heads, field);
  if (field !== 'tags') return values;
  const lacking = heads.filter(({ revision }) => values.get(revision)?.length === 0);
  const rows = await loadInBatches(containerId, lacking, (revisions) =>
    entriesOf(db, containerId)
      .select(['revision', ENTRY_TAGS.as('tags')])
      .where('revision', 'in', revisions)
      .execute(),
  );
  for (const row of rows) values.set(row.revision, [tagsOf(row)]);
  return values;
}
