// Looks up which column names hold dates or numbers. Names are in lower case.
import type Sqlite from 'better-sqlite3';
import type { TableState } from '../messages.js';
import type { Token } from './tokens.js';

export function dateColumnsOf(db: Sqlite.Database): Set<string> {
  const names = db.prepare<[], string>("select name from fields where type = 'date'").pluck().all();
  return new Set(names.map((name) => name.toLowerCase()));
}

/** The names and aliases of columns that hold numbers in each table that the statement names. */
export function numberColumnsOf(db: Sqlite.Database, tokens: Token[]): Set<string> {
  const columns = db
    .prepare<[string], string>(
      'select state from _tables where lower(name) in (select value from json_each(?))',
    )
    .pluck()
    .all(JSON.stringify(tokens.map(({ name }) => name)))
    .flatMap((state) => (JSON.parse(state) as TableState).columns);
  const [names, others] = [new Set<string>(), new Set<string>()];
  for (const { name, type } of columns) {
    (['integer', 'number', 'mixed'].includes(type) ? names : others).add(name.toLowerCase());
  }
  for (const name of others) names.delete(name);
  tokens.forEach(({ name }, at) => {
    const alias = tokens[at + 1]?.name === 'as' ? tokens[at + 2]?.name : undefined;
    if (alias === undefined) return;
    if (!names.has(name)) names.delete(alias);
    else if (!others.has(alias)) names.add(alias);
  });
  return names;
}
