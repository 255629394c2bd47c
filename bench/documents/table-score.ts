// The measure of the ICDAR 2013 table competition: pairs of neighbouring cells that are not empty.
import { DomUtils, parseDocument } from 'htmlparser2';

const { getElementsByTagName: find, textContent } = DomUtils;

/** Only letters and digits are compared, so that no reader gains or loses by its markup. */
function normalize(text: string) {
  return (
    text
      .replace(/<br>|<\/?(?:sup|sub|u|mark)>/g, '')
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, '') || text.trim().replace(/^[^]+$/, '-')
  );
}

/** Grids of cells. A merged cell is the same object at each place that it covers. */
export function trueTables(xml: string) {
  return find('region', parseDocument(xml, { xmlMode: true })).map((region) => {
    const grid = [];
    for (const element of find('cell', region)) {
      const cell = { text: normalize(textContent(find('content', element))) };
      // Some tables count from -1.
      const edge = (end, axis) =>
        Number(element.attribs[`${end}-${axis}`] ?? element.attribs[`start-${axis}`]) + 1;
      for (let row = edge('start', 'row'); row <= edge('end', 'row'); row++) {
        for (let column = edge('start', 'col'); column <= edge('end', 'col'); column++) {
          (grid[row] ??= [])[column] = cell;
        }
      }
    }
    return grid.filter(Boolean);
  });
}

/** Markdown has no merged cells, so a value that is repeated for one counts as a cell each time. */
export function markdownTables(markdown: string) {
  return (markdown.match(/(?:^\|.*\|$\n?)+/gm) ?? []).map((table) =>
    table
      .trim()
      .split('\n')
      .filter((line, at) => at !== 1 || !/^[|: -]+$/.test(line))
      .map((line) =>
        line
          .split(/(?<!\\)\|/)
          .slice(1, -1)
          .map((text) => ({ text: normalize(text) })),
      ),
  );
}

function pairsOf(grid) {
  const width = Math.max(0, ...grid.map((row) => row.length));
  const columns = Array.from({ length: width }, (_, at) => grid.map((row) => row[at]));
  return Object.entries({ across: grid, down: columns }).flatMap(([direction, lines]) => {
    const neighbours = new Map();
    for (const line of lines) {
      const cells = [...new Set(line.filter((cell) => cell?.text))];
      cells
        .slice(1)
        .forEach((cell, at) =>
          neighbours.set(cells[at], new Set(neighbours.get(cells[at])).add(cell)),
        );
    }
    return [...neighbours].flatMap(([cell, others]) =>
      [...others].map((other) => `${cell.text} ${direction} ${other.text}`),
    );
  });
}

export function scoreTables(found, truth) {
  const [pairs, expected] = [found.flatMap(pairsOf), truth.flatMap(pairsOf)];
  const left = new Map();
  for (const pair of expected) left.set(pair, (left.get(pair) ?? 0) + 1);
  const right = pairs.filter(
    (pair) => left.get(pair) > 0 && left.set(pair, left.get(pair) - 1),
  ).length;
  return {
    precision: right / (pairs.length || 1),
    recall: right / expected.length,
    f1: (2 * right) / (pairs.length + expected.length),
  };
}
