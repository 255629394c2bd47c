import type { Element } from '../markup.js';
import type { Block, Cell, Table } from '../model/document.js';

interface Row {
  cells: (Cell & { isHeader: boolean })[];
  /** `thead`, `tbody` or `tfoot`, if it is in one. */
  group: string;
}

function countHeaderRows(rows: Row[]): number | undefined {
  let count = 0;
  for (const { cells, group } of rows) {
    const filled = cells.filter(({ blocks }) => blocks.length > 0);
    const isNames =
      cells.some(({ isHeader }) => isHeader) && filled.every(({ isHeader }) => isHeader);
    // Below the names of the columns, a single name is that of a section.
    const isSection = filled.length === 1 && rows[count - 1] && rows[count - 1]!.cells.length > 1;
    if (group !== 'thead' && (!isNames || isSection)) break;
    count++;
  }
  if (count > 0) return count < rows.length ? count : undefined;
  // Each row has its name beside it.
  return rows[0]?.cells[0]?.isHeader ? 0 : undefined;
}

/** Collects the cells of an HTML table, in the order of the page's source. */
export class HtmlTable {
  private readonly rows: Row[] = [];
  private row: Row | undefined;

  endRow(): void {
    this.row = undefined;
  }

  addCell({ name, attributes }: Element, blocks: Block[], group: string): void {
    if (!this.row) this.rows.push((this.row = { cells: [], group }));
    const rowSpan = Number.parseInt(attributes.rowspan ?? '');
    this.row.cells.push({
      blocks,
      isHeader: name === 'th',
      colSpan: Number.parseInt(attributes.colspan ?? '') || 1,
      rowSpan: rowSpan === 0 ? Infinity : rowSpan || 1,
    });
  }

  finish(): Table {
    const isFooter = ({ group }: Row): number => Number(group === 'tfoot');
    const rows = this.rows.toSorted((a, b) => isFooter(a) - isFooter(b));
    return {
      kind: 'table',
      rows: rows.map(({ cells }) => cells),
      headerRows: countHeaderRows(rows),
    };
  }
}
