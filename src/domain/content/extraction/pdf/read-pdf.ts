import { fileURLToPath } from 'node:url';
import { getDocumentProxy } from 'unpdf';
import { UnreadableFileError } from '../extracted.js';
import { type Extraction, type InnerFile, listOf, passwordError } from '../extraction.js';
import { chunkDocument } from '../model/chunk-document.js';
import { emptyPage, type Page, type Pdf, readPage } from './read-page.js';
import { toSections } from './to-sections.js';

const OPTIONS = {
  verbosity: 0,
  isEvalSupported: false,
  // Pictures are not decoded.
  maxImageSize: 0,
  // Without these tables, which unpdf leaves out, much Chinese, Japanese and Korean text is lost.
  cMapUrl: fileURLToPath(new URL('cmaps/', import.meta.resolve('pdfjs-dist/package.json'))),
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
    (pages) => `No text layer on ${pages}: scans and pictures are not read.`,
  ],
  [
    (page) => page.lacksText === 'little',
    (pages) => `Hardly any text on ${pages}: the rest is a scan or a picture, and is not read.`,
  ],
  [
    (page) => page.hasUnknownGlyphs,
    (pages) =>
      `Some glyphs on ${pages} have no meaning in the file. They are left out or written as \ufffd.`,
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
    Array<string>(page.lacksText ? 0 : page.pictures).fill('picture'),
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

function explainEmpty(pages: Page[], isTruncated: boolean): string {
  if (isTruncated || pages.some((page) => page.isDamaged)) {
    return 'The PDF is damaged or incomplete: none of its pages could be read.';
  }
  return pages.some((page) => page.lacksText === 'meaningless')
    ? 'The fonts of the PDF do not say what their glyphs mean. Run it through OCR first.'
    : 'The PDF has no text layer: its pages are scans or pictures. Run it through OCR first.';
}

async function readDocument(pdf: Pdf, isTruncated: boolean): Promise<Extraction> {
  const pages = await readPages(pdf);
  const extraction = chunkPages(pages);
  const innerFiles = await attachmentsOf(pdf);
  if (extraction.total + innerFiles.length === 0) {
    throw new UnreadableFileError(explainEmpty(pages, isTruncated));
  }
  const info = (await pdf.getMetadata().catch(() => null))?.info as
    { IsXFAPresent?: boolean } | undefined;
  const warnings = [
    isTruncated && 'The PDF is incomplete: its end is missing, and text may be missing with it.',
    ...extraction.warnings,
    info?.IsXFAPresent && 'The PDF holds an XFA form. Values that only that form has are not read.',
  ];
  return {
    ...extraction,
    innerFiles,
    warnings: warnings.filter((warning) => typeof warning === 'string'),
  };
}

export async function readPdf(bytes: Buffer): Promise<Extraction> {
  const isTruncated = !bytes.includes('%%EOF', -Math.min(bytes.length, 4096));
  const pdf = await openPdf(bytes);
  return readDocument(pdf, isTruncated).finally(() => pdf.destroy());
}
