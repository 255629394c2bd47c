// Word's tables, in which a merged cell is stored as several that continue one another.
import { checkNesting } from '../limits.js';
import type { Block, Cell, Table } from '../model/document.js';

export interface StoredCell {
  blocks: Block[];
  /** The number of columns of the grid that it takes. */
  width: number;
  continuesAbove?: boolean;
  continuesLeft?: boolean;
}

export interface StoredRow {
  cells: StoredCell[];
  isHeader: boolean;
}

/** A cell of a format that has no grid, but gives the position of each cell's right edge. */
export interface CellDefinition extends Pick<StoredCell, 'continuesAbove' | 'continuesLeft'> {
  right: number;
}

/** Edges that are closer than this, in twentieths of a point, are the same. */
const EDGE_TOLERANCE = 60;

export function mergeCells(stored: StoredRow[]): Table {
  let above = new Map<number, Required<Cell>>();
  const rows = stored.map(({ cells }) => {
    const row: Required<Cell>[] = [];
    const starts = new Map<number, Required<Cell>>();
    let [column, coveredUntil] = [0, 0];
    for (const { blocks, width, continuesAbove, continuesLeft } of cells) {
      const upper = continuesAbove && blocks.length === 0 ? above.get(column) : undefined;
      if (upper) {
        upper.rowSpan++;
        starts.set(column, upper);
        coveredUntil = column + upper.colSpan;
      } else if (continuesLeft && blocks.length === 0 && column > 0) {
        if (column >= coveredUntil && row.length > 0) row.at(-1)!.colSpan += width;
      } else {
        row.push({ blocks, colSpan: width, rowSpan: 1 });
        starts.set(column, row.at(-1)!);
      }
      column += width;
    }
    above = starts;
    return row;
  });
  const headerRows = stored.findIndex(({ isHeader }) => !isHeader);
  return { kind: 'table', rows, headerRows: headerRows > 0 ? headerRows : undefined };
}

interface EdgedRow {
  cells: (CellDefinition & { blocks: Block[] })[];
  isHeader: boolean;
}

/** Makes a grid of the edges of all rows, unless all rows have as many cells. */
function toGrid(rows: EdgedRow[]): StoredRow[] {
  const isRegular = rows.every(({ cells }) => cells.length === rows[0]!.cells.length);
  const edges = new Set(rows.flatMap(({ cells }) => cells.map(({ right }) => right)));
  const columns = new Map<number, number>();
  let [count, last] = [0, -Infinity];
  for (const edge of [...edges].sort((a, b) => a - b)) {
    if (edge - last > EDGE_TOLERANCE) [count, last] = [count + 1, edge];
    columns.set(edge, count);
  }
  const widthOf = (cell: CellDefinition, before?: CellDefinition): number =>
    isRegular
      ? 1
      : Math.max(1, columns.get(cell.right)! - (before ? columns.get(before.right)! : 0));
  return rows.map(({ cells, isHeader }) => ({
    isHeader,
    cells: cells.map((cell, at) => ({ ...cell, width: widthOf(cell, cells[at - 1]) })),
  }));
}

/** Builds blocks from a stream of paragraphs, each of which says how deep in tables it is. */
export class TableStack {
  private readonly levels = [
    { blocks: [] as Block[], cells: [] as Block[][], rows: [] as EdgedRow[] },
  ];

  /** The blocks of the open cell at a depth, or of the body at 0. Ends any deeper table. */
  blocksAt(depth: number): Block[] {
    checkNesting(depth);
    const { levels } = this;
    while (levels.length <= depth) levels.push({ blocks: [], cells: [], rows: [] });
    while (levels.length > depth + 1) {
      if (levels.at(-1)!.cells.length > 0) this.endRow(levels.length - 1, [], false);
      const { rows, blocks } = levels.pop()!;
      const outer = levels.at(-1)!.blocks;
      if (rows.length > 0) outer.push(mergeCells(toGrid(rows)));
      for (const block of blocks) outer.push(block);
    }
    return levels[depth]!.blocks;
  }

  endCell(depth: number): void {
    const blocks = this.blocksAt(depth).splice(0);
    this.levels[depth]!.cells.push(blocks);
  }

  endRow(depth: number, definitions: CellDefinition[], isHeader: boolean): void {
    this.blocksAt(depth);
    const { cells, rows } = this.levels[depth]!;
    const defined = cells.splice(0).map((blocks, at) => ({ right: 0, ...definitions[at], blocks }));
    if (defined.length > 0) rows.push({ cells: defined, isHeader });
  }
}
