import { z } from 'zod';
import { label, storableText } from '../fields.js';

const MOST_HEADER_ROWS = 10;

/** What an uploader may settle about a file's tables, where the file does not show it. */
export const tableOptions = z.object({
  headerRow: z
    .int()
    .min(0)
    .optional()
    .describe("The number of a table's header row, from 1; 0 if it has none."),
  headerRowCount: z
    .int()
    .min(1)
    .max(MOST_HEADER_ROWS)
    .optional()
    .describe('How many rows the header has, from headerRow (or row 1) on. Default 1.'),
  headerSheet: label.optional().describe('The sheet that headerRow is for. Default: all.'),
  separator: storableText
    .regex(
      /^(?:comma|semicolon|tab|pipe|space|none|[^\w"\r\n])$/,
      'must be comma, semicolon, tab, pipe, space, none, or one character such as ^',
    )
    .optional()
    .describe('Of a CSV file: comma, semicolon, tab, pipe, space, none, or one character.'),
  decimalMark: z
    .enum(['point', 'comma'])
    .optional()
    .describe('For columns that do not show it: "point" (1,234.5) or "comma" (1.234,5).'),
  dateOrder: z
    .enum(['day-first', 'month-first'])
    .optional()
    .describe('For columns that do not show it: how to read dates such as 03/04/2026.'),
});

export type TableOptions = z.output<typeof tableOptions>;

/** The table options among other values. Those that are not set are left out. */
export function tableOptionsOf(values: TableOptions): TableOptions {
  const isOption = ([name, value]: [string, unknown]): boolean =>
    Object.hasOwn(tableOptions.shape, name) && value !== undefined;
  return Object.fromEntries(Object.entries(values).filter(isOption));
}
