// Reads pictures and the pages of PDFs that lack text, with Tesseract or with an endpoint.
import { readFile } from 'node:fs/promises';
import { BINARY_TYPES } from '../mime-types.js';
import { emptyPage, type Page } from '../pdf/read-page.js';
import { openPdf, readPages } from '../pdf/read-pdf.js';
import type { Engine, MediaFile, OcrResult, Range } from '../recognition/engine.js';
import { toUnreadable } from '../extracted.js';
import { wordsOf } from './confidence.js';
import { openPicture } from './image/decode.js';
import type { Raster } from './image/raster.js';
import type { OcrConfig } from './setup.js';
import type { TesseractConfig } from './tesseract.js';
import type { TextLayer } from './to-page.js';
import type { VisionConfig } from './vision.js';

interface Scan {
  number: number;
  raster: Raster;
  /** For a page of a PDF. Its text is not in the raster. */
  layer?: TextLayer;
}

type ReadScan = (scan: Scan) => Promise<Page>;

async function* pdfScans(bytes: Buffer, { start, end }: Range): AsyncIterable<Scan> {
  const { drawPage, openPdfForDrawing } = await import('./render-pdf.js');
  const [text, drawn] = [await openPdf(bytes), await openPdfForDrawing(bytes)];
  try {
    for (const own of await readPages(text, start, end - 1)) {
      const { number, lacksText } = own;
      const isMeaningless = lacksText === 'meaningless';
      const { raster, pixelsPerPoint } = await drawPage(drawn, number, isMeaningless);
      const page = isMeaningless ? { ...own, lines: [], tables: [], hasUnknownGlyphs: false } : own;
      yield { number, raster, layer: { page, pixelsPerPoint } };
    }
  } finally {
    await Promise.all([text.destroy(), drawn.destroy()]);
  }
}

/** Any error of a decoder is the file's fault. */
async function* scansOf({ path, mimeType }: MediaFile, range: Range): AsyncIterable<Scan> {
  const bytes = await readFile(path);
  try {
    if (mimeType === BINARY_TYPES.pdf) return yield* pdfScans(bytes, range);
    const picture = openPicture(bytes, mimeType);
    for (let number = range.start; number < range.end; number++) {
      yield { number, raster: await picture.decode(number) };
    }
  } catch (error) {
    throw toUnreadable(error);
  }
}

/** A page on which nothing was found keeps its own text. */
function withoutFinds({ number, layer }: Scan, doubt?: 'unsure' | 'unreadable'): Page {
  return {
    ...(layer?.page ?? emptyPage(number)),
    lacksText: undefined,
    ocr: { isEmpty: true, doubt },
  };
}

async function withTesseract(config: TesseractConfig): Promise<ReadScan> {
  const [{ openTesseract }, { readRaster }, { toPage }, { otherLanguageOf }] = await Promise.all([
    import('./tesseract.js'),
    import('./read-raster.js'),
    import('./to-page.js'),
    import('./other-language.js'),
  ]);
  const read = await openTesseract(config);
  return async (scan) => {
    const reading = await readRaster(read, scan.raster);
    const words = wordsOf(reading.lines).map(({ text }) => text);
    if (words.length === 0) return withoutFinds(scan, reading.doubt);
    const page = toPage(scan.number, reading, scan.layer);
    const otherLanguage = otherLanguageOf(words.join(' '), config.languages);
    return { ...page, ocr: { ...page.ocr, otherLanguage } };
  };
}

async function withEndpoint(config: VisionConfig): Promise<ReadScan> {
  const transcribe = (await import('./vision.js')).openVision(config);
  return async (scan) => {
    const { markdown, isCut } = await transcribe(scan.raster);
    const page = withoutFinds(scan);
    if (markdown === '' && !isCut) return page;
    return { ...page, pictures: 0, ocr: { markdown, doubt: isCut ? 'cut' : undefined } };
  };
}

const readers = new Map<string, ReadScan>();

export const engine: Engine<OcrConfig, OcrResult> = {
  async measure({ path, mimeType }) {
    const bytes = await readFile(path);
    try {
      return openPicture(bytes, mimeType).pageCount;
    } catch (error) {
      throw toUnreadable(error);
    }
  },

  async recognize(file, range, config) {
    const key = JSON.stringify(config);
    if (!readers.has(key)) {
      readers.set(key, await ('url' in config ? withEndpoint(config) : withTesseract(config)));
    }
    const pages: Page[] = [];
    for await (const scan of scansOf(file, range)) pages.push(await readers.get(key)!(scan));
    return { pages };
  },
};
