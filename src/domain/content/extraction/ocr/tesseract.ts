// Tesseract, compiled to WebAssembly, in a thread of its own.
import { createWorker, OEM, PSM, type Worker } from 'tesseract.js';
import { modelOutage } from '../../../../adapters/models/model-errors.js';
import type { Extent } from '../pdf/geometry.js';
import type { Raster } from './image/raster.js';

export interface TesseractConfig {
  /** Holds `CODE.traineddata.gz` for each language. */
  folder: string;
  languages: string[];
}

/** Its extent is in pixels. */
export interface ReadWord extends Extent {
  text: string;
  /** From 0 to 100. */
  confidence: number;
}

/** Reads a picture of one line. With `isRaw`, Tesseract takes it as it is, and seeks no line in it. */
export type ReadWords = (raster: Raster, isRaw?: boolean) => Promise<ReadWord[]>;

function startWorker({ folder, languages }: TesseractConfig): Promise<Worker> {
  // Tesseract keeps the first language's reading when that is sure, and English is sure of wrong
  // accents.
  const englishLast = languages.toSorted((a, b) => Number(a === 'eng') - Number(b === 'eng'));
  return new Promise((resolve, reject) => {
    // Only the handler hears of a language that cannot be loaded.
    const errorHandler = (cause: unknown): void =>
      reject(modelOutage(`Cannot load the OCR languages in ${folder}: ${String(cause)}`));
    const options = { langPath: folder, cacheMethod: 'none', errorHandler };
    createWorker(englishLast, OEM.LSTM_ONLY, options).then(resolve, errorHandler);
  });
}

export async function openTesseract(config: TesseractConfig): Promise<ReadWords> {
  const worker = await startWorker(config);
  // Pictures come scaled and dark on light, so it need not guess at either.
  await worker.setParameters({
    user_defined_dpi: '300',
    tessedit_do_invert: '0',
    debug_file: '/dev/null',
  });
  return async ({ width, height, data }, isRaw) => {
    const pgm = Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), data]);
    await worker.setParameters({ tessedit_pageseg_mode: isRaw ? PSM.RAW_LINE : PSM.SINGLE_LINE });
    const { blocks } = (await worker.recognize(pgm, {}, { text: false, blocks: true })).data;
    return (blocks ?? [])
      .flatMap(({ paragraphs }) => paragraphs.flatMap(({ lines }) => lines))
      .flatMap(({ words }) => words)
      .map(({ text, confidence, bbox }) => ({
        text: text.trim(),
        confidence,
        left: bbox.x0,
        right: bbox.x1,
      }))
      .filter(({ text }) => text !== '');
  };
}
