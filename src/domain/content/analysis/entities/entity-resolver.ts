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
import { prevailingType, typeGiven } from './mention-edges.js';
import { keyOf, mayBeShort, mayShareName, normalizeName, PERSON, shortKeysOf } from './names.js';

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
  /** The keys under which it is registered. */
  keys: string[];
  /** The types that this change's mentions give it. */
  votes: string[];
  /** Undefined until it is stored. */
  stored?: { name: string; type: string; keys: string[] };
}

/** The mentions of one entity by one key, which a newer entity of this type may fit better. */
export interface ContestedName {
  entityId: string;
  key: string;
  type: string;
}

function keysOf({ names, type }: Pick<Entity, 'names' | 'type'>): string[] {
  const short = new Set([...names.keys()].flatMap((name) => shortKeysOf(name, type)));
  const full = new Set([...names.keys()].map(keyOf).filter((key) => !short.has(key)));
  return [...full, ...[...short].map((key) => SHORT_FORM_PREFIX + key)];
}

/** A key as it is stored, so that one scope's names never find another's entities. */
function keyIn(scope: string, key: string): string {
  return scope === SHARED ? key : `${scope}\n${key}`;
}

/** The longest name. Among its spellings, one with capitals, and then the most used. */
function displayName({ names }: Entity): string {
  const letters = (name: string): number => name.replace(/[^\p{L}\p{N}]/gu, '').length;
  const hasCapital = (name: string): number => Number(/\p{Lu}/u.test(name));
  return [...names].sort(
    ([a, aUses], [b, bUses]) =>
      letters(b) - letters(a) || hasCapital(b) - hasCapital(a) || bUses - aUses,
  )[0]![0];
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
      const stored = { name, type, keys: keysOf({ names: uses, type }) };
      this.#register({ id, scope, type, mentions, names: uses, keys: [], votes: [], stored });
    }
  }

  /** Loads every entity that these mentions may refer to, or share a short form with. */
  async loadMatching(mentions: Mention[]): Promise<void> {
    const keys = mentions
      .flatMap(({ name, types }) => [
        keyOf(name),
        // Version 0.2.0 stored keys with spaces.
        normalizeName(name),
        ...types.flatMap((type) => shortKeysOf(name, type)),
      ])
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
  find({ name, types }: Mention): string | undefined {
    const key = keyOf(name);
    const exact = this.#holders(key);
    for (const type of types) {
      const longer = this.#holders(SHORT_FORM_PREFIX + key).filter(
        (entity) =>
          mayBeShort(name, entity.type) &&
          (type === PERSON ? entity.type === PERSON : mayShareName(name, type, entity.type)),
      );
      if (longer.length === 1) return longer[0]!.id;
      // An entity whose mentions were all retracted is no evidence for its type.
      const same = exact.find((entity) => entity.type === type && entity.mentions > 0);
      if (same) return same.id;
      if (longer.length > 1) break;
    }
    const fitting =
      exact.find((entity) => entity.type === types[0]) ??
      exact.find((entity) => mayShareName(name, types[0], entity.type));
    return fitting?.id;
  }

  /** An entity for a new name. A person known so far by a part of it keeps their id. */
  create({ name, types: [type] }: Mention): string {
    const known = (type === PERSON ? shortKeysOf(name, type) : [])
      .filter((key) => this.#holders(SHORT_FORM_PREFIX + key).length === 0)
      .flatMap((key) => this.#holders(key))
      .find((entity) => entity.type === PERSON && entity.keys.length === 1);
    if (known) return known.id;
    const id = newEntryId();
    this.#register({
      id,
      scope: this.scope,
      type,
      mentions: 0,
      names: new Map(),
      keys: [],
      votes: [],
    });
    return id;
  }

  /** Records the type that a mention gives its entity. */
  vote(id: string, { types }: Mention): void {
    const entity = this.#byId.get(id)!;
    entity.votes.push(typeGiven(types, entity.type));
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
    for (const entity of kept) {
      for (const [name, uses] of entity.names) if (uses <= 0) entity.names.delete(name);
      entity.type = await prevailingType(change, entity);
      this.#register(entity);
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
        name: displayName(entity),
        names: JSON.stringify([...names]),
      };
    });
    await change.insertMany('entities', rows);
    await change.insertMany(
      'entity_keys',
      kept.flatMap((entity) =>
        entity.keys.map((key) => ({
          container_id,
          key: keyIn(entity.scope, key),
          entity_id: entity.id,
        })),
      ),
    );
    await this.#saveEntries(rows);
  }

  /** The names that may belong to another entity, now that these have been saved. */
  contestedNames(): ContestedName[] {
    return [...this.#changed].flatMap((entity) =>
      entity.keys
        .filter((key) => entity.mentions > 0 && !entity.stored?.keys.includes(key))
        .flatMap((gained) => this.#contest(entity, gained)),
    );
  }

  #contest(newcomer: Entity, gained: string): ContestedName[] {
    // A third Sam changes nothing: "Sam" was ambiguous already.
    const before = this.#holders(gained).filter(({ stored }) => stored?.keys.includes(gained));
    if (before.length > 1) return [];
    const key = gained.replace(SHORT_FORM_PREFIX, '');
    return [...this.#holders(key), ...this.#holders(SHORT_FORM_PREFIX + key)]
      .filter((other) => other !== newcomer)
      .filter(({ names }) => [...names.keys()].some((name) => keyOf(name) === key))
      .map(({ id }) => ({ entityId: id, key, type: newcomer.type }));
  }

  async #saveEntries(rows: EntityRow[]): Promise<void> {
    const storedOf = ({ id }: EntityRow): Entity['stored'] => this.#byId.get(id)!.stored;
    await insertRows(
      this.change,
      rows
        .filter((row) => !storedOf(row))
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
      const { name, type } = storedOf(row) ?? row;
      if (name === row.name && type === row.type) continue;
      await updateEntry(this.change, row.id, describe(row.name, row.type));
    }
  }

  #holders(key: string): Entity[] {
    return [...(this.#byKey.get(key) ?? [])];
  }

  #register(entity: Entity): void {
    this.#byId.set(entity.id, entity);
    for (const key of entity.keys) this.#byKey.get(key)!.delete(entity);
    entity.keys = keysOf(entity);
    for (const key of entity.keys) {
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
