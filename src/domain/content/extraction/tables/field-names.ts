const RESERVED = ['_entry_id', '_source'];

/**
 * Turns headers into field names that are not blank, not reserved, and unique in any letter case.
 */
export function fieldNames(headers: string[]): string[] {
  const wanted = headers.map(
    (header, index) => header.replace(/[\s\p{Cc}]+/gu, ' ').trim() || `column_${index + 1}`,
  );
  // A suffix must not take the name of a later column.
  const taken = new Set(wanted.map((name) => name.toLowerCase()));
  const lastSuffix = new Map(RESERVED.map((name) => [name, 1]));
  return wanted.map((name) => {
    const key = name.toLowerCase();
    let suffix = (lastSuffix.get(key) ?? 0) + 1;
    while (suffix > 1 && taken.has(`${key}_${suffix}`)) suffix++;
    lastSuffix.set(key, suffix);
    return suffix === 1 ? name : `${name}_${suffix}`;
  });
}

/** Adds a value to the JSON text of a record's fields. `key` is a quoted name and a colon. */
export function withField(fields: string, key: string, value: unknown): string {
  if (value === undefined) return fields;
  return (
    fields + (fields && ',') + key + (typeof value === 'number' ? value : JSON.stringify(value))
  );
}
