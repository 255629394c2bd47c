import { fileURLToPath } from 'node:url';
import { getDocumentProxy } from 'unpdf';
import { chunkOutlined } from '../chunker.js';
import { type TextChunk, UnreadableFileError } from '../extracted.js';
import {
  listOf,
  passwordError,
  type Extraction,
  extractionOf,
  toTextChunk,
} from '../extraction.js';
import { inReadingOrder } from './columns.js';
import { type Line, type TextItem, toLines } from './lines.js';
import { learnStyle, pageText } from './page-text.js';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

interface Page {
  lines: Line[];
  /** Form values and comments, which are not part of the text layer. */
  annotations: string[];
  isDamaged?: boolean;
}

interface Annotation {
  subtype?: string;
  fieldName?: string;
  alternativeText?: string;
  fieldValue?: string | string[] | null;
  contentsObj?: { str: string };
}

const OPTIONS = {
  verbosity: 0,
  isEvalSupported: false,
  // Without these tables, which unpdf leaves out, much Chinese, Japanese and Korean text is lost.
  cMapUrl: fileURLToPath(new URL('cmaps/', import.meta.resolve('pdfjs-dist/package.json'))),
  cMapPacked: true,
};

export async function readPdf(bytes: Buffer): Promise<Extraction> {
  const isTruncated = !bytes.includes('%%EOF', -Math.min(bytes.length, 4096));
  const pdf = await getDocumentProxy(new Uint8Array(bytes), OPTIONS).catch((error: Error) => {
    throw error.name === 'PasswordException' ? passwordError() : error;
  });
  return readDocument(pdf, isTruncated).finally(() => pdf.destroy());
}

async function readDocument(pdf: Pdf, isTruncated: boolean): Promise<Extraction> {
  const pages: Page[] = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    pages.push(
      await readPage(pdf, number).catch(() => ({ lines: [], annotations: [], isDamaged: true })),
    );
  }
  const items = chunkPages(pages);
  const numbersOf = (test: (page: Page) => boolean | undefined): number[] =>
    pages.flatMap((page, index) => (test(page) ? [index + 1] : []));
  const damaged = numbersOf((page) => page.isDamaged);
  const blank = numbersOf((page) => !page.isDamaged && page.lines.length === 0);
  if (items.length === 0) {
    throw new UnreadableFileError(
      isTruncated || damaged.length > 0
        ? 'The PDF is damaged or incomplete: none of its pages could be read.'
        : 'The PDF has no text layer: its pages are scans or pictures. Run it through OCR first.',
    );
  }
  const attached = Object.values<{ filename: string }>(
    (await pdf.getAttachments().catch(() => null)) ?? {},
  );
  const warnings = [
    isTruncated && 'The PDF is incomplete: its end is missing, and text may be missing with it.',
    damaged.length > 0 && `Damaged and not read: ${listOf('page', damaged)}.`,
    blank.length > 0 &&
      `No text layer on ${listOf('page', blank)}: scans and pictures are not read.`,
    attached.length > 0 &&
      `Not read: ${listOf(
        'attachment',
        attached.map((file) => file.filename),
      )}.`,
  ];
  return extractionOf(
    items,
    warnings.filter((warning) => warning !== false),
  );
}

async function readPage(pdf: Pdf, number: number): Promise<Page> {
  const page = await pdf.getPage(number);
  const [content, raw] = await Promise.all([page.getTextContent(), page.getAnnotations()]);
  return {
    lines: inReadingOrder(toLines(content.items as TextItem[])),
    annotations: [...new Set((raw as Annotation[]).flatMap(describeAnnotation))],
  };
}

function describeAnnotation(annotation: Annotation): string[] {
  if (annotation.subtype === 'Link' || annotation.subtype === 'Popup') return [];
  if (annotation.subtype !== 'Widget') {
    const comment = annotation.contentsObj?.str.trim();
    return comment ? [`Comment: ${comment}`] : [];
  }
  const value = [annotation.fieldValue ?? []].flat().join(', ').trim();
  if (value === '' || value === 'Off') return [];
  return [`${annotation.alternativeText || annotation.fieldName}: ${value}`];
}

/** Chunks each page by itself, so that a chunk has one page number. Headings carry over. */
function chunkPages(pages: Page[]): TextChunk[] {
  const style = learnStyle(pages.map((page) => page.lines));
  let section: string | undefined;
  return pages.flatMap((page, index) => {
    const { text, outline } = pageText(page.lines, style);
    if (section !== undefined) outline.headings.unshift({ start: 0, end: 0, title: section });
    section = outline.headings.at(-1)?.title;
    return chunkOutlined(text + page.annotations.join('\n'), outline).map(
      ({ span: _, ...chunk }) => ({
        ...toTextChunk(chunk, 'text/plain'),
        page: index + 1,
      }),
    );
  });
}
