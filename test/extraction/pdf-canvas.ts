// PDFs from drawing operators, for tests of layout. `y` counts from the top of the page.
import { readHere } from './support.js';

const HEIGHT = 842;
/** The font `Mapped` shows these characters for the codes from 128. */
const MAPPED = 'אבגדהוזחטיכלמםנןסעפצקרשתمرحباﻻ☒☐\ue123';

const hex = (code: number, digits: number) => code.toString(16).padStart(digits, '0');
const stream = (data: string, keys = '') =>
  `<<${keys}/Length ${data.length}>>\nstream\n${data}\nendstream`;

export function text(x: number, y: number, shown: string, { size = 10, font = 'Plain' } = {}) {
  const codes = [...shown].map((character) =>
    hex(MAPPED.includes(character) ? 128 + MAPPED.indexOf(character) : character.charCodeAt(0), 2),
  );
  return `BT /${font} ${size} Tf ${x} ${HEIGHT - y} Td <${codes.join('')}> Tj ET`;
}

export const line = (x1: number, y1: number, x2: number, y2: number) =>
  `${x1} ${HEIGHT - y1} m ${x2} ${HEIGHT - y2} l S`;

export const box = (x: number, y: number, width: number, height: number) =>
  `${x} ${HEIGHT - y - height} ${width} ${height} re S`;

export const picture = (x: number, y: number, width: number, height: number) =>
  `q ${width} 0 0 ${height} ${x} ${HEIGHT - y - height} cm BI /W 1/H 1/CS/G/BPC 8/F/AHx ID 80> EI Q`;

export const rect = (x: number, y: number, width: number, height: number) =>
  `/Rect[${x} ${HEIGHT - y - height} ${x + width} ${HEIGHT - y}]`;

/** Rows of cells that start at `xs`. */
export function rows(xs: number[], top: number, cells: string[][], { step = 16, ...style } = {}) {
  return cells.flatMap((row, at) =>
    row.flatMap((cell, column) => (cell ? text(xs[column], top + at * step, cell, style) : [])),
  );
}

/** The layer `Off` is hidden. `annotations` are on the first page. */
export function drawPdf(pages: string[][], { annotations = [], attachment = '' } = {}) {
  const objects = ['', ''];
  const add = (body: string) => `${objects.push(body)} 0 R`;
  const meanings = [...MAPPED].map(
    (character, at) => `<${hex(128 + at, 2)}> <${hex(character.charCodeAt(0), 4)}>`,
  );
  const toUnicode = stream(
    `begincmap 1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <20> <7e> <0020> endbfrange ${meanings.length} beginbfchar ${meanings.join(' ')} endbfchar endcmap`,
  );
  const font = (name: string, keys = '') =>
    add(`<</Type/Font/Subtype/Type1/BaseFont/${name}/Encoding/WinAnsiEncoding${keys}>>`);
  const widths = `/FirstChar 32/LastChar 255/Widths[${'500 '.repeat(224)}]`;
  const fonts = `/Plain ${font('Helvetica')}/Mono ${font('Courier')}/Mapped ${font('Helvetica', `${widths}/ToUnicode ${add(toUnicode)}`)}`;
  const layer = add('<</Type/OCG/Name(Off)>>');
  const annotated = annotations.map((keys) => add(`<<${keys}>>`)).join(' ');
  const kids = pages.map((operators, at) =>
    add(
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 ${HEIGHT}]/Contents ${add(stream(operators.join('\n')))}` +
        `/Resources<</Font<<${fonts}>>/Properties<</Off ${layer}>>>>/Annots[${at === 0 ? annotated : ''}]>>`,
    ),
  );
  const files =
    attachment &&
    `/Names<</EmbeddedFiles<</Names[(a)<</F(note.txt)/EF<</F ${add(stream(attachment))}>>>>]>>>>`;
  objects[0] = `<</Type/Catalog/Pages 2 0 R/OCProperties<</OCGs[${layer}]/D<</OFF[${layer}]>>>>${files}>>`;
  objects[1] = `<</Type/Pages/Count ${kids.length}/Kids[${kids.join(' ')}]>>`;
  // Readers rebuild a missing table of offsets.
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.5\n${body}trailer\n<</Root 1 0 R>>\n%%EOF\n`, 'latin1');
}

export const read = (...parameters: Parameters<typeof drawPdf>) =>
  readHere('a.pdf', drawPdf(...parameters));
