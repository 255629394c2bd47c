// Puts pages that were read one by one into the document model. What needs the whole document
// happens here: headings, hyphens, and tables that run over pages.
import { type Block, type Cell, paragraph, type Section, type Table } from '../model/document.js';
import { type Box, mostCommon, overlapOf } from './geometry.js';
import { isRightToLeft } from './layout/bidi.js';
import { inReadingOrder } from './layout/columns.js';
import { createHyphenTest, type HyphenTest } from './layout/hyphens.js';
import { joinLines } from './layout/join-lines.js';
import type { Line } from './layout/lines.js';
import { type DocumentStyle, toTextBlocks } from './layout/paragraphs.js';
import { withValuesInPlace } from './layout/stray-values.js';
import { withTitleFirst } from './layout/title.js';
import type { Page } from './read-page.js';
import type { PageTable } from './tables/cells.js';
import { continueParts, continueTable } from './tables/continued.js';
import { turnOf } from './tables/panels.js';

function toTable({ cells, columns, headerRows }: PageTable, keepsHyphen: HyphenTest): Table {
  const height = cells.at(-1)!.row + 1;
  const places = Array.from({ length: height }, () => columns.map((): Cell | '' | undefined => ''));
  const isMirrored = isRightToLeft(cells.map((cell) => cell.lines[0]!.text).join(''));
  for (const { row, lastRow, column, lastColumn, lines } of cells) {
    const colSpan = lastColumn - column + 1;
    const first = isMirrored ? columns.length - 1 - lastColumn : column;
    // Only empty places are covered, so that no cell can take the place of another's text.
    for (const covered of places.slice(row, lastRow + 1)) {
      for (let at = first; at < first + colSpan; at++) covered[at] ||= undefined;
    }
    places[row]![first] = {
      blocks: [paragraph(joinLines(lines, keepsHyphen))],
      colSpan,
      rowSpan: lastRow - row + 1,
    };
  }
  return {
    kind: 'table',
    headerRows,
    rows: places.map((row) => row.filter((cell) => cell !== undefined)),
  };
}

/** The number of lines that are read before a table: up to the nearest one above it. */
function placeOf(table: PageTable, lines: Line[]): number {
  const beside = lines.filter((line) => overlapOf(line, table) > 0);
  const above = beside
    .filter((line) => line.baseline < table.top)
    .sort((a, b) => b.baseline - a.baseline)[0];
  if (!above)
    return Math.max(
      0,
      lines.findIndex((line) => overlapOf(line, table) > 0 && line.order > table.order),
    );
  let at = lines.indexOf(above) + 1;
  while (lines[at] && Math.abs(lines[at]!.baseline - above.baseline) < 1) at++;
  return at;
}

function panelBlocks(panel: Pick<Page, 'lines' | 'tables'>, style: DocumentStyle): Block[] {
  const lines = withTitleFirst(
    withValuesInPlace(inReadingOrder(panel.lines)),
    panel.tables,
    style.bodySize,
  );
  const placed = panel.tables.map((table) => ({ table, place: placeOf(table, lines) }));
  const tables = placed
    .map(({ table, place }) => {
      const above = placed.filter(
        (other) => other.table.bottom < table.top && overlapOf(other.table, table) > 0,
      );
      return { table, place: Math.max(place, ...above.map((other) => other.place)) };
    })
    .sort((a, b) => a.place - b.place || a.table.top - b.table.top);
  return [
    ...tables.flatMap(({ table, place }, at) => [
      ...toTextBlocks(lines.slice(tables[at - 1]?.place ?? 0, place), style),
      toTable(table, style.keepsHyphen),
    ]),
    ...toTextBlocks(lines.slice(tables.at(-1)?.place ?? 0), style),
  ];
}

function toBlocks({ lines, tables, panels = [], notes }: Page, style: DocumentStyle): Block[] {
  const blocks = Array.from({ length: panels.length + 2 }, (_, turn) => {
    const isDue = (box: Box): boolean => turnOf(box, panels) === turn;
    return panelBlocks({ lines: lines.filter(isDue), tables: tables.filter(isDue) }, style);
  });
  return [...blocks.flat(), paragraph(notes.join('\n'))];
}

export function toSections(pages: Page[]): Section[] {
  const lines = pages.flatMap((page) => [
    ...page.lines,
    ...page.tables.flatMap(({ cells }) => cells.flatMap((cell) => cell.lines)),
  ]);
  const sizeOf = (own: Line[]): number => mostCommon(own, (line) => line.size) ?? 0;
  const prose = pages.flatMap((page) => page.lines).filter((line) => line.text.length > 50);
  const style = {
    // Tables are often set smaller than the prose, and may outweigh it.
    bodySize: Math.max(sizeOf(lines), prose.length > 3 ? sizeOf(prose) : 0),
    bodyFont: mostCommon(lines, (line) => line.font) ?? '',
    isTypewritten: mostCommon(lines, (line) => Boolean(line.isMonospace)) ?? false,
    keepsHyphen: createHyphenTest(() => lines.map((line) => line.text).join('\n')),
  };
  let before: Page | undefined;
  return pages.map((page) => {
    before = continueParts(
      continueTable(page, before?.number === page.number - 1 ? before : undefined),
    );
    const { bodySize = style.bodySize, markdown, isEmpty } = page.ocr ?? { isEmpty: true };
    const blocks = toBlocks(before, { ...style, bodySize });
    if (markdown) blocks.unshift({ kind: 'verbatim', text: markdown, isMarkdown: true });
    return { blocks, locator: { page: page.number, ...(!isEmpty && { ocr: true }) } };
  });
}
