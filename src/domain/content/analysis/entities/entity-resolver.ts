import type { EntityRow } from '../../../../adapters/database/analysis-tables.js';
import { groupBy } from '../../../../common/collections.js';
import { newEntryId } from '../../../../common/ids.js';
import type { Change } from '../../../core/containers/change.js';
import { SHARED } from '../../../core/containers/scopes.js';
import { deleteCounted } from '../../../core/containers/storage.js';
import { deleteEdges } from '../../../core/entries/edges.js';
import {
  deleteRows,
  entryHeads,
  insertRows,
  updateEntry,
} from '../../../core/entries/entry-rows.js';
import type { Mention } from '../annotator.js';
import { keyOf, mayBeShort, shortKeysOf } from './names.js';

/** Distinguishes the key of a short form from that of a full name. */
const SHORT_FORM_PREFIX = '~';
/** A key that more entities share is ambiguous anyway, so the rest are not loaded. */
const MAX_MATCHES_PER_KEY = 8;

interface Entity {
  id: string;
  scope: string;
  type: string;
  mentions: number;
  /** How many entries use each name, so that a name is deleted with its last entry. */
  names: Map<string, number>;
  /** Undefined until it is stored. */
  storedName?: string;
}

function keysOf({ names, type }: Entity): string[] {
  const short = new Set([...names.keys()].flatMap((name) => shortKeysOf(name, type)));
  const full = new Set([...names.keys()].map(keyOf).filter((key) => !short.has(key)));
  return [...full, ...[...short].map((key) => SHORT_FORM_PREFIX + key)];
}

/** A key as it is stored, so that one scope's names never find another's entities. */
function keyIn(scope: string, key: string): string {
  return scope === SHARED ? key : `${scope}\n${key}`;
}

function longestName({ names }: Entity): string {
  return [...names.keys()].reduce((best, name) => (name.length > best.length ? name : best));
}

function describe(name: string, type: string): { content: string; properties: string } {
  return { content: name, properties: JSON.stringify({ name, entityType: type }) };
}

/** Resolves mentions to entities within one change. It loads and saves them in bulk. */
export class EntityResolver {
  readonly #byId = new Map<string, Entity>();
  readonly #byKey = new Map<string, Set<Entity>>();
  readonly #changed = new Set<Entity>();

  /** Each scope has entities of its own. They are matched and created in `scope`. */
  constructor(
    private readonly change: Change,
    private readonly scope = SHARED,
  ) {}

  async load(ids: string[]): Promise<void> {
    const rows = await this.change.db
      .selectFrom('entities')
      .selectAll()
      .where('container_id', '=', this.change.container.id)
      .where(
        'id',
        'in',
        [...new Set(ids)].filter((id) => !this.#byId.has(id)),
      )
      .execute();
    for (const { id, scope, type, mentions, name, names } of rows) {
      const uses = new Map(JSON.parse(names) as [string, number][]);
      this.#register({ id, scope, type, mentions, names: uses, storedName: name });
    }
  }

  /** Loads every entity that these mentions may refer to. */
  async loadMatching(mentions: Mention[]): Promise<void> {
    const keys = mentions
      .map(({ name }) => keyOf(name))
      .flatMap((key) => [key, SHORT_FORM_PREFIX + key]);
    const rows = await this.change.db
      .selectFrom('entity_keys')
      .select(['key', 'entity_id'])
      .where('container_id', '=', this.change.container.id)
      .where(
        'key',
        'in',
        [...new Set(keys)].map((key) => keyIn(this.scope, key)),
      )
      .execute();
    const groups = [...groupBy(rows, (row) => row.key).values()];
    await this.load(
      groups.flatMap((group) => group.slice(0, MAX_MATCHES_PER_KEY).map((row) => row.entity_id)),
    );
  }

  /** The id of the entity that a mention refers to. An ambiguous short form has none. */
  find({ name, type, isTypeCertain }: Mention): string | undefined {
    const key = keyOf(name);
    const exact = [...(this.#byKey.get(key) ?? [])];
    const sameType = exact.find((entity) => entity.type === type);
    if (sameType) return sameType.id;
    const longer = [...(this.#byKey.get(SHORT_FORM_PREFIX + key) ?? [])].filter(
      (entity) => (entity.type === type || !isTypeCertain) && mayBeShort(name, entity.type),
    );
    // Jordan the person is not Jordan the place, but longer names rarely coincide.
    const fitting = exact.length > 0 && (!isTypeCertain || key.includes(' ')) ? exact : longer;
    return fitting.length === 1 ? fitting[0]!.id : undefined;
  }

  create(type: string): string {
    const id = newEntryId();
    this.#register({ id, scope: this.scope, type, mentions: 0, names: new Map() });
    return id;
  }

  /** Adds one entry's mention, under these names, to the entity's counts, or subtracts it. */
  count(id: string, names: string[], sign: 1 | -1): void {
    const entity = this.#byId.get(id)!;
    entity.mentions += sign;
    for (const name of names) entity.names.set(name, (entity.names.get(name) ?? 0) + sign);
    this.#register(entity);
    this.#changed.add(entity);
  }

  /** Saves the changed entities, and deletes those with no mention left. */
  async save(): Promise<void> {
    const { change } = this;
    const changed = [...this.#changed];
    const kept = changed.filter((entity) => entity.mentions > 0);
    for (const { names } of kept) {
      for (const [name, uses] of names) if (uses <= 0) names.delete(name);
    }
    const goneIds = changed.filter((entity) => entity.mentions <= 0).map(({ id }) => id);
    if (goneIds.length > 0) {
      await deleteRows(change, await entryHeads(change).where('id', 'in', goneIds).execute());
      await deleteEdges(change, goneIds);
    }
    await deleteEntityRows(
      change,
      changed.map(({ id }) => id),
    );

    const container_id = change.container.id;
    const rows = kept.map((entity): EntityRow => {
      const { id, scope, type, mentions, names } = entity;
      return {
        container_id,
        id,
        scope,
        type,
        mentions,
        name: longestName(entity),
        names: JSON.stringify([...names]),
      };
    });
    await change.insertMany('entities', rows);
    await change.insertMany(
      'entity_keys',
      kept.flatMap((entity) =>
        keysOf(entity).map((key) => ({
          container_id,
          key: keyIn(entity.scope, key),
          entity_id: entity.id,
        })),
      ),
    );
    await this.#saveEntries(rows);
  }

  async #saveEntries(rows: EntityRow[]): Promise<void> {
    const storedName = ({ id }: EntityRow): string | undefined => this.#byId.get(id)!.storedName;
    await insertRows(
      this.change,
      rows
        .filter((row) => storedName(row) === undefined)
        .map(({ id, scope, name, type }) => ({
          id,
          scope,
          kind: 'entity',
          source: 'system',
          created_at: Date.now(),
          ...describe(name, type),
        })),
    );
    for (const row of rows) {
      if ((storedName(row) ?? row.name) === row.name) continue;
      await updateEntry(this.change, row.id, describe(row.name, row.type));
    }
  }

  #register(entity: Entity): void {
    this.#byId.set(entity.id, entity);
    for (const key of keysOf(entity)) {
      this.#byKey.set(key, (this.#byKey.get(key) ?? new Set()).add(entity));
    }
  }
}

export async function deleteEntityRows(change: Change, ids: string[]): Promise<void> {
  const { db, container } = change;
  if (ids.length === 0) return;
  await deleteCounted(
    change,
    'entities',
    db.deleteFrom('entities').where('container_id', '=', container.id).where('id', 'in', ids),
  );
  await deleteCounted(
    change,
    'entity_keys',
    db
      .deleteFrom('entity_keys')
      .where('container_id', '=', container.id)
      .where('entity_id', 'in', ids),
  );
}
