import type { TableOptions } from '../../../../contract/tools/table-options.js';
import type { ExtractedItem } from '../extracted.js';
import { checkRowCount } from '../limits.js';
import type { Extraction } from '../extraction.js';
import type { Cell } from '../tables/cells.js';
import { Column, type ColumnType, inferTypes, columnWarnings } from '../tables/column.js';
import { fieldNames } from '../tables/field-names.js';

export type Fields = [key: string, value: unknown][];

interface Field {
  index: number;
  column: Column;
  /** The JavaScript types of its values. */
  types: Set<string>;
}

/**
 * Types and names the fields of JSON or XML records, which `records` yields once for each pass.
 * With `hasOwnTypes` (JSON), a field that is a string throughout does not become a number,
 * unless it has separators and the uploader has given `decimalMark`.
 */
export function readRecords(
  records: () => Iterable<Fields>,
  options: TableOptions & { hasOwnTypes: boolean },
): Extraction {
  const fields = new Map<string, Field>();
  let total = 0;
  for (const record of records()) {
    checkRowCount(++total);
    for (const [key, value] of record) {
      if (isMissing(value)) continue;
      let field = fields.get(key);
      if (!field)
        fields.set(key, (field = { index: fields.size, column: new Column(), types: new Set() }));
      field.types.add(typeof value);
      if (typeof value !== 'object') field.column.add(asCell(value));
    }
  }
  const all = [...fields.values()];
  const names = fieldNames([...fields.keys()]);
  const keys = names.map((name) => JSON.stringify(name));
  const inferred = inferTypes(
    all.map((field) => field.column),
    names,
    options,
  );
  const types = all.map(({ column, types: own, index }): ColumnType | undefined => {
    if (own.has('object')) return undefined;
    const isQuoted = options.hasOwnTypes && own.size === 1 && own.has('string');
    if (!isQuoted || column.kind === 'date') return inferred[index];
    if (column.kind !== 'number') return { convert: String };
    if (column.hasMarks && options.decimalMark) return inferred[index];
    const remedy = column.hasMarks ? ' To read them, upload the file again with decimalMark.' : '';
    return { convert: String, warning: `stays text: its numbers are in quotes.${remedy}` };
  });

  function* items(): Generator<ExtractedItem> {
    for (const record of records()) {
      const written = record.flatMap(([key, raw]) => {
        if (isMissing(raw)) return [];
        const { index } = fields.get(key)!;
        const value = types[index] ? types[index].convert(asCell(raw)) : raw;
        return value === undefined ? [] : [`${keys[index]}:${JSON.stringify(value)}`];
      });
      yield { kind: 'row', json: `{${written.join(',')}}` };
    }
  }
  return { items: items(), total, warnings: columnWarnings(types, names) };
}

function isMissing(value: unknown): boolean {
  return value === null || value === undefined || asCell(value) === '';
}

function asCell(value: unknown): Cell {
  return typeof value === 'string' ? value.trim() : (value as Cell);
}
