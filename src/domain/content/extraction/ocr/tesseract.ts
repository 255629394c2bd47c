// Tesseract, compiled to WebAssembly, in a thread of its own.
import { createWorker, type Line, OEM, PSM, type Worker } from 'tesseract.js';
import { modelOutage } from '../../../../adapters/models/model-errors.js';
import type { Box } from '../pdf/geometry.js';
import type { Raster } from './image/raster.js';

export interface TesseractConfig {
  /** Holds `CODE.traineddata.gz` for each language. */
  folder: string;
  languages: string[];
}

/** Places are in pixels. */
export interface ReadWord extends Box {
  text: string;
  /** From 0 to 100. */
  confidence: number;
  baseline: number;
}

export interface ReadLine {
  words: ReadWord[];
  /** From the top of its tall letters to the bottom of those that descend. */
  height: number;
}

/** Lines that belong together, such as a part of a column. */
export type ReadBlock = ReadLine[];

const LAYOUTS = { page: PSM.AUTO, block: PSM.SINGLE_BLOCK, line: PSM.SINGLE_LINE };

export type ReadText = (raster: Raster, layout: keyof typeof LAYOUTS) => Promise<ReadBlock[]>;

function toLine({ words, baseline: { x0, x1, y0, y1 }, rowAttributes }: Line): ReadLine {
  const slope = x1 > x0 ? (y1 - y0) / (x1 - x0) : 0;
  return {
    height: rowAttributes.rowHeight,
    words: words
      .filter(({ text }) => text.trim() !== '')
      .map(({ text, confidence, bbox }) => ({
        text: text.trim(),
        confidence,
        left: bbox.x0,
        right: bbox.x1,
        top: bbox.y0,
        bottom: bbox.y1,
        baseline: y0 + slope * ((bbox.x0 + bbox.x1) / 2 - x0),
      })),
  };
}

function startWorker({ folder, languages }: TesseractConfig): Promise<Worker> {
  return new Promise((resolve, reject) => {
    // Only the handler hears of a language that cannot be loaded.
    const errorHandler = (cause: unknown): void =>
      reject(modelOutage(`Cannot load the OCR languages in ${folder}: ${String(cause)}`));
    const options = { langPath: folder, cacheMethod: 'none', errorHandler };
    createWorker(languages, OEM.LSTM_ONLY, options).then(resolve, errorHandler);
  });
}

export async function openTesseract(config: TesseractConfig): Promise<ReadText> {
  const worker = await startWorker(config);
  // Pictures come scaled and dark on light, so it need not guess at either.
  await worker.setParameters({
    user_defined_dpi: '300',
    tessedit_do_invert: '0',
    debug_file: '/dev/null',
  });
  return async ({ width, height, data }, layout) => {
    const pgm = Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), data]);
    await worker.setParameters({ tessedit_pageseg_mode: LAYOUTS[layout] });
    const { blocks } = (await worker.recognize(pgm, {}, { text: false, blocks: true })).data;
    return (blocks ?? []).map(({ paragraphs }) =>
      paragraphs.flatMap(({ lines }) => lines.map(toLine)).filter(({ words }) => words.length > 0),
    );
  };
}
