import { fileURLToPath } from 'node:url';
import { getDocumentProxy } from 'unpdf';
import { UnreadableFileError } from '../extracted.js';
import {
  type Extraction,
  extractionOf,
  type InnerFile,
  listOf,
  passwordError,
  type SourceFile,
} from '../extraction.js';
import { chunkDocument } from '../model/chunk-document.js';
import type { Recognition, Recognized } from '../recognized.js';
import { emptyPage, type Page, type Pdf, readPage } from './read-page.js';
import { mergeRecognized } from './recognized-pages.js';
import { toSections } from './to-sections.js';

export const pdfjsFolder = (name: string): string =>
  `${fileURLToPath(new URL(name, import.meta.resolve('pdfjs-dist/package.json')))}/`;

const OPTIONS = {
  verbosity: 0,
  isEvalSupported: false,
  // Pictures are not decoded.
  maxImageSize: 0,
  // Without these tables, which unpdf leaves out, much Chinese, Japanese and Korean text is lost.
  cMapUrl: pdfjsFolder('cmaps'),
  cMapPacked: true,
};

// PDF.js needs this to hand over a font, and Node 20 lacks it.
(ArrayBuffer.prototype as { transferToFixedLength?: unknown }).transferToFixedLength ??= function (
  this: ArrayBuffer,
  length: number,
) {
  return this.slice(0, length);
};

/** What to say of the pages that pass a test. */
const PAGE_WARNINGS: [test: (page: Page) => unknown, warn: (pages: string) => string][] = [
  [(page) => page.isDamaged, (pages) => `Damaged and not read: ${pages}.`],
  [
    (page) => page.lacksText === 'none',
    (pages) => `No text layer on ${pages}: a scan or a picture, which was not read.`,
  ],
  [
    (page) => page.lacksText === 'little',
    (pages) => `Hardly any text on ${pages}: the rest is a scan or a picture, and was not read.`,
  ],
  [
    (page) => page.hasEarlierOcr,
    (pages) => `The text of the scan on ${pages} comes from an earlier OCR, which can misread.`,
  ],
  [
    (page) => page.hasUnknownGlyphs,
    (pages) =>
      `Some glyphs on ${pages} have no meaning in the file. They are left out or written as \ufffd.`,
  ],
  [
    (page) => page.tables.some((table) => table.isDoubtful),
    (pages) => `An irregular table on ${pages}: the cells of a row may not belong together.`,
  ],
  [
    (page) => page.hasLineNumbers,
    (pages) => `Not read: the line numbers in the margin of ${pages}.`,
  ],
  [(page) => page.hasHiddenText, (pages) => `Not read: the text of hidden layers on ${pages}.`],
  [
    (page) => page.hasUnreadComments,
    (pages) => `Not read: handwriting, stamps or files that were added to ${pages}.`,
  ],
];

export function openPdf(bytes: Buffer): Promise<Pdf> {
  return getDocumentProxy(new Uint8Array(bytes), OPTIONS).catch((error: Error) => {
    throw error.name === 'PasswordException' ? passwordError() : error;
  });
}

/** Reads a range of pages. Each is the same whatever range it is read in. */
export async function readPages(pdf: Pdf, first = 1, last = pdf.numPages): Promise<Page[]> {
  const layers = await pdf.getOptionalContentConfig();
  const isVisible = (layer: unknown): boolean => Boolean(layers.isVisible(layer));
  const pages: Page[] = [];
  for (let number = first; number <= last; number++) {
    pages.push(
      await readPage(pdf, number, isVisible).catch(() => ({
        ...emptyPage(number),
        isDamaged: true,
      })),
    );
  }
  return pages;
}

export function chunkPages(pages: Page[]): Extraction {
  const warnings = PAGE_WARNINGS.flatMap(([test, warn]) => {
    const numbers = pages.filter(test).map((page) => page.number);
    return numbers.length > 0 ? [warn(listOf('page', numbers))] : [];
  });
  const unread = pages.flatMap((page) =>
    Array<string>(page.lacksText || page.ocr || page.hasEarlierOcr ? 0 : page.pictures).fill(
      'picture',
    ),
  );
  return chunkDocument({ sections: toSections(pages), unread, warnings });
}

async function attachmentsOf(pdf: Pdf): Promise<InnerFile[]> {
  const attached = (await pdf.getAttachments().catch(() => null)) ?? {};
  return Object.values<{ filename: string; content: Uint8Array | null }>(attached).map((file) => ({
    name: file.filename,
    read: async () => Buffer.from(file.content ?? []),
  }));
}

function explainEmpty(pages: Page[], isTruncated: boolean, ocrWarnings: string[]): string {
  if (isTruncated || pages.some((page) => page.isDamaged)) {
    return 'The PDF is damaged or incomplete: none of its pages could be read.';
  }
  const cause = pages.some((page) => page.lacksText === 'meaningless')
    ? 'The fonts of the PDF do not say what their glyphs mean.'
    : 'The PDF has no text layer: its pages are scans or pictures.';
  return `${cause} ${ocrWarnings.join(' ') || 'OCR found no text.'}`;
}

/** Resolves to undefined while OCR has yet to read the pages. */
type RequestOcr = (pages: number[]) => Promise<Recognized<'ocr'> | undefined>;

async function readDocument(
  pdf: Pdf,
  isTruncated: boolean,
  requestOcr: RequestOcr,
): Promise<Extraction> {
  const own = await readPages(pdf);
  const innerFiles = await attachmentsOf(pdf);
  const scanned = own.filter((page) => page.lacksText).map((page) => page.number);
  const recognized = scanned.length > 0 ? await requestOcr(scanned) : { results: [], failures: [] };
  if (!recognized) return { ...extractionOf([]), innerFiles };
  const { pages, warnings: ocrWarnings } = mergeRecognized(recognized, own);
  const extraction = chunkPages(pages);
  if (extraction.total + innerFiles.length === 0) {
    throw new UnreadableFileError(explainEmpty(pages, isTruncated, ocrWarnings));
  }
  const info = (await pdf.getMetadata().catch(() => null))?.info as
    { IsXFAPresent?: boolean } | undefined;
  const warnings = [
    isTruncated && 'The PDF is incomplete: its end is missing, and text may be missing with it.',
    ...extraction.warnings,
    ...ocrWarnings,
    info?.IsXFAPresent && 'The PDF holds an XFA form. Values that only that form has are not read.',
  ];
  return {
    ...extraction,
    innerFiles,
    warnings: warnings.filter((warning) => typeof warning === 'string'),
  };
}

export async function readPdf(
  bytes: Buffer,
  file: SourceFile,
  recognition: Recognition,
): Promise<Extraction> {
  const isTruncated = !bytes.includes('%%EOF', -Math.min(bytes.length, 4096));
  const pdf = await openPdf(bytes);
  const requestOcr: RequestOcr = (pages) => recognition.request('ocr', bytes, file, pages);
  return readDocument(pdf, isTruncated, requestOcr).finally(() => pdf.destroy());
}
