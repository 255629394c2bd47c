import type { Archive } from '../archive.js';
import { drawingText, readGraphics } from '../documents/drawings.js';
import { readPart } from '../documents/office-package.js';
import type { Extraction } from '../extraction.js';
import { findAll } from '../markup.js';
import { chunkDocument } from '../model/chunk-document.js';
import { type Block, paragraph } from '../model/document.js';

const DRAWING = /^xl\/drawings\/drawing\d+\.xml$/;
/** A larger chart would repeat thousands of the sheet's cells as text. */
const MAX_CHART_BYTES = 200_000;

/** Reads a workbook's text boxes, diagrams and charts, and counts what else it holds. */
export async function readDrawings(archive: Archive): Promise<Extraction> {
  const blocks: Block[][] = [];
  for (const name of archive.names.filter((member) => DRAWING.test(member)).sort()) {
    const part = await readPart(archive, name);
    for (const [id, { type, member }] of part.related) {
      if (!type.startsWith('chart')) continue;
      if ((await archive.bytes(member)).length > MAX_CHART_BYTES) part.related.delete(id);
    }
    blocks.push(findAll(part.root, 'a:p').map((text) => paragraph(drawingText(text))));
    blocks.push(...(await readGraphics(archive, part)).values());
  }
  return chunkDocument({ sections: [{ blocks: blocks.flat() }], unread: archive.unread() });
}
