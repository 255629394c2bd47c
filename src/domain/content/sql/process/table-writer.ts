import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import type { JsonObject } from '../../../../contract/json.js';
import type { FieldType } from '../../objects/field-counts.js';
import { DERIVED_FORMAT, type RecordPage, type TableSource, type TableState } from '../messages.js';
import { quoted, ROW_ID, SCOPE_COLUMN } from '../../objects/sql-names.js';
import { MixedColumns } from './mixed-columns.js';
import { sqlValue } from './values.js';

/** A `number` column is `real`, so that `/` on its whole values is not integer division. */
const AFFINITY: Record<FieldType, string> = {
  integer: 'integer',
  number: 'real',
  boolean: 'integer',
  date: 'text',
  text: 'text',
  json: 'text',
  mixed: 'NUMERIC',
};

/** No object can have these names: they are reserved, or start with an underscore. */
const SCHEMA = `
  create table if not exists fields (
    object text collate nocase, source text, name text, type text,
    present integer, seen integer, geo text
  );
  create table if not exists _tables (name text collate nocase primary key, state text);
  create table if not exists _version (version text);
`;

/** One update of a derived database. Rows and version are committed together. */
export class TableWriter {
  private readonly db: Sqlite.Database;
  private open?: {
    insert: Sqlite.Statement;
    remove: Sqlite.Statement;
    table: TableState;
    blank: unknown[];
    mixed: MixedColumns;
    /** The column of each key. */
    columnIndexes: Map<string, number>;
  };

  constructor(path: string) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    // Another API process may be loading a large file into the same database.
    this.db = new Sqlite(path, { timeout: 120_000 });
    this.db.pragma('page_size = 16384');
    this.db.pragma('auto_vacuum = FULL');
    this.db.pragma('journal_mode = WAL');
    this.db.pragma('synchronous = NORMAL');
    this.db.pragma('secure_delete = ON');
    this.db.exec('begin immediate');
    if (this.db.pragma('user_version', { simple: true }) !== DERIVED_FORMAT) {
      const names = this.db.prepare<[], string>(
        "select name from sqlite_schema where type = 'table'",
      );
      for (const name of names.pluck().all()) this.db.exec(`drop table ${quoted(name)}`);
      this.db.pragma(`user_version = ${DERIVED_FORMAT}`);
    }
    this.db.exec(SCHEMA);
  }

  tables(): TableState[] {
    const states = this.db.prepare<[], string>('select state from _tables').pluck().all();
    return states.map((state) => JSON.parse(state) as TableState);
  }

  dropTable(name: string): void {
    this.db.exec(`drop table ${quoted(name)}`);
    this.db.prepare('delete from _tables where name = ?').run(name);
    this.db.prepare('delete from fields where object = ?').run(name);
  }

  openTable(table: TableState, sources: TableSource[]): void {
    const name = quoted(table.name);
    const definitions = table.columns.map((each) => `${quoted(each.name)} ${AFFINITY[each.type]}`);
    const system = ['_entry_id', '_source', ...(table.hasScopeColumn ? [SCOPE_COLUMN] : [])];
    const all = [...system.map((column) => `${column} text`), ...definitions];
    this.db.exec(`create table if not exists ${name} (${all.join()})`);
    const existing = this.db.prepare(`select * from ${name}`).columns().length;
    for (const added of all.slice(existing)) this.db.exec(`alter table ${name} add ${added}`);
    this.db.prepare('replace into _tables values (?, ?)').run(table.name, JSON.stringify(table));
    this.describe(table.name, sources);

    const columns = [ROW_ID, ...system, ...table.columns.map((each) => each.name)];
    const first = columns.length - table.columns.length;
    const columnIndexes = new Map(
      table.columns.flatMap(({ keys }, at) => keys.map((key) => [key, first + at] as const)),
    );
    this.open = {
      insert: this.db.prepare(
        `insert into ${name} (${columns.map(quoted).join()}) values (${columns.map(() => '?').join()})`,
      ),
      remove: this.db.prepare(`delete from ${name} where ${ROW_ID} = ?`),
      table,
      blank: columns.map(() => null),
      mixed: new MixedColumns(this.db, table),
      columnIndexes,
    };
  }

  private describe(object: string, sources: TableSource[]): void {
    this.db.prepare('delete from fields where object = ?').run(object);
    const insert = this.db.prepare('insert into fields values (?, ?, ?, ?, ?, ?, ?)');
    for (const { source, seen, fields } of sources) {
      for (const { name, type, present, geo } of fields) {
        insert.run(object, source, name, type, present, seen, geo);
      }
    }
  }

  insert({ scope, declared, records }: RecordPage): void {
    const { insert, table, blank, mixed, columnIndexes: all } = this.open!;
    // A declared source fills only the columns that it declares.
    const bySource = new Map(
      declared.map(([source, keys]) => [
        source,
        new Map([...all].filter(([key]) => keys.includes(key))),
      ]),
    );
    const rows = records.map(([revision, entryId, source, json]) => {
      const columnIndexes = bySource.get(source) ?? all;
      const values = JSON.parse(json) as JsonObject;
      const row = blank.slice();
      [row[0], row[1], row[2]] = [revision, entryId, source];
      if (table.hasScopeColumn) row[3] = scope;
      for (const key in values) {
        const index = columnIndexes.get(key);
        if (index !== undefined) row[index] ??= sqlValue(values[key]);
      }
      return row;
    });
    mixed.beforeInsert(rows);
    for (const row of rows) insert.run(...row);
  }

  remove(revisions: number[]): void {
    for (const revision of revisions) this.open!.remove.run(revision);
    if (revisions.length > 0) this.open!.mixed.afterRemove();
  }

  /** Removes all rows of these scopes. '' stands for the shared rows. */
  removeScopes(scopes: string[]): void {
    const { table, mixed } = this.open!;
    const named = `coalesce(${SCOPE_COLUMN}, '') in (select value from json_each(?))`;
    this.db.prepare(`delete from ${quoted(table.name)} where ${named}`).run(JSON.stringify(scopes));
    mixed.afterRemove();
  }

  commit(version: string): void {
    this.db.exec('delete from _version');
    this.db.prepare('insert into _version values (?)').run(version);
    this.db.exec('commit').close();
  }
}
