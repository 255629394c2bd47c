// Draws the pages of a PDF for OCR. It takes the full PDF.js, as unpdf's cannot decode JPEG 2000.
import {
  AnnotationMode,
  getDocument,
  OPS,
  type PDFDocumentProxy,
} from 'pdfjs-dist/legacy/build/pdf.mjs';
import { MAX_PIXELS } from '../limits.js';
import { pdfjsFolder } from '../pdf/read-pdf.js';
import { paint, type Raster, scaleWithinLimit } from './image/raster.js';

const PIXELS_PER_POINT = 300 / 72;
/** A picture that was put on a page of its own size in points needs no enlarging. */
const MAX_PAGE_PIXELS = 10_000_000;

// PDF.js finds its decoders in a global variable, which unpdf has set to its own by now.
await import(import.meta.resolve('pdfjs-dist/legacy/build/pdf.worker.mjs'));

export function openPdfForDrawing(bytes: Buffer): Promise<PDFDocumentProxy> {
  return getDocument({
    data: new Uint8Array(bytes),
    verbosity: 0,
    isEvalSupported: false,
    maxImageSize: MAX_PIXELS,
    cMapUrl: pdfjsFolder('cmaps'),
    standardFontDataUrl: pdfjsFolder('standard_fonts'),
    wasmUrl: pdfjsFolder('wasm'),
  }).promise;
}

/** Text that the file holds is left out if `withText` is off, so that a stamp hides nothing. */
export async function drawPage(
  pdf: PDFDocumentProxy,
  number: number,
  withText: boolean,
): Promise<{ raster: Raster; pixelsPerPoint: number }> {
  const page = await pdf.getPage(number);
  const { width, height } = page.getViewport({ scale: 1 });
  const scale = scaleWithinLimit(width, height, PIXELS_PER_POINT, MAX_PAGE_PIXELS);
  // `getOperatorList` would decode the pictures again, and numbers the operators otherwise.
  const operatorAt = (at: number): number =>
    page._intentStates.values().next().value.operatorList.fnArray[at];
  const raster = await paint(
    width * scale,
    height * scale,
    (canvas) =>
      page.render({
        canvas: canvas as never,
        viewport: page.getViewport({ scale }),
        annotationMode: AnnotationMode.DISABLE,
        operationsFilter: (at) => withText || operatorAt(at) !== OPS.showText,
      }).promise,
  );
  const isDamaged = [...page.objs].some(([, picture]) => picture === null);
  page.cleanup();
  if (isDamaged) throw new Error('a picture in it cannot be decoded');
  return { raster, pixelsPerPoint: scale };
}
