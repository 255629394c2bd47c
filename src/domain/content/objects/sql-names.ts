/** The alias of SQLite's rowid that no field may shadow. It holds the record's revision. */
export const ROW_ID = '_rowid_';

/** Holds the record's scope, or NULL if it is shared. */
export const SCOPE_COLUMN = '_scope';

export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
