import type { getDocumentProxy } from 'unpdf';
import { sumBy } from '../../../../common/collections.js';
import { annotate, type Annotation, isUnread } from './drawing/annotations.js';
import { UNKNOWN } from './drawing/drawing.js';
import type { FontData } from './drawing/fonts.js';
import { interpret } from './drawing/interpret.js';
import { readDrawnBoxes, strikeWords } from './drawing/marks.js';
import { joinRules } from './drawing/rules.js';
import {
  areaOf,
  type Box,
  heightOf,
  holdsCenter,
  type Matrix,
  multiply,
  transformBox,
  widthOf,
} from './geometry.js';
import { findLineNumbers } from './layout/line-numbers.js';
import { type Line, toLine, toPhrases } from './layout/lines.js';
import { turnUpright } from './layout/upright.js';
import type { PageTable } from './tables/cells.js';
import { findTables } from './tables/find-tables.js';

export type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

/** What OCR says of a page. */
export interface OcrFindings {
  isEmpty?: boolean;
  /** The size that most of its text has. */
  bodySize?: number;
  /** The whole text, from an endpoint. */
  markdown?: string;
  doubt?: 'unsure' | 'unreadable' | 'cut';
  /** The name of its language, if that is not among those that OCR was set to. */
  otherLanguage?: string;
}

/** What was read from a page by itself. It is plain data, which survives JSON. */
export interface Page {
  number: number;
  /** The text outside tables, in the order of drawing. */
  lines: Line[];
  tables: PageTable[];
  /** Parts that rules set side by side, in the order of reading. */
  panels?: Box[];
  /** Comments, watermarks, and form values without a printed label. */
  notes: string[];
  pictures: number;
  /** Set if the page shows more than its text says, so that only OCR could read it. */
  lacksText?: 'none' | 'little' | 'meaningless';
  ocr?: OcrFindings;
  /** Whether it is a scan whose text another program has recognized. */
  hasEarlierOcr?: boolean;
  hasUnknownGlyphs?: boolean;
  hasHiddenText?: boolean;
  /** Whether numbers in its margin were left out. */
  hasLineNumbers?: boolean;
  /** Whether someone has drawn on it, stamped it or pinned a file to it. */
  hasUnreadComments?: boolean;
  isDamaged?: boolean;
}

/** A page with much picture needs this many characters inside its margins to count as read. */
const MIN_SCAN_CHARACTERS = 200;
/** The share of the page at each edge where stamps, headers and page numbers stand. */
const MARGIN = 0.12;
/** A smaller picture is an icon or a decoration. In points. */
const MIN_PICTURE_SIZE = 48;
/** A page with this many curves and hardly any text has its letters drawn as outlines. */
const MIN_OUTLINED_LETTERS = 300;
/** The mode of PDF.js that leaves annotations out of a page's operators. */
const WITHOUT_ANNOTATIONS = 0;

export function emptyPage(number: number): Page {
  return { number, lines: [], tables: [], notes: [], pictures: 0 };
}

export async function readPage(
  pdf: Pdf,
  number: number,
  isLayerVisible: (layer: unknown) => boolean,
): Promise<Page> {
  const page = await pdf.getPage(number);
  const [operators, annotations] = await Promise.all([
    page.getOperatorList({ annotationMode: WITHOUT_ANNOTATIONS }),
    page.getAnnotations() as Promise<Annotation[]>,
  ]);
  const { width, height, transform } = page.getViewport({ scale: 1 });
  const matrix = transform as Matrix;
  const fontOf = (id: string): FontData | string => page.commonObjs.get(id);
  const drawing = interpret({ operators, matrix, area: width * height, fontOf, isLayerVisible });
  page.cleanup();

  const edges = { left: 0, top: 0, right: width, bottom: height };
  const upright = turnUpright(drawing, edges);
  const rules = joinRules(upright.rules);
  rules.horizontal = strikeWords(upright.words, rules.horizontal);
  const annotated = annotate(upright.words, annotations, multiply(upright.turn, matrix));
  const hasFields = annotations.some((field: Annotation) => field.checkBox || field.radioButton);
  const words = hasFields ? annotated.words : readDrawnBoxes(annotated.words, upright.shapes);
  const lineNumbers = new Set(findLineNumbers(words));
  const content = words.filter((word) => !lineNumbers.has(word));
  const { tables, lines, panels } = findTables(content, rules, upright.shapes);

  const text = [...upright.words, ...upright.slanted].map((word) => word.text).join('');
  const unknown = text.split(UNKNOWN).length - 1;
  const pictures = drawing.pictures.filter((picture) => holdsCenter(edges, picture));
  const cover = sumBy(pictures, areaOf) / areaOf(edges);
  const outlines = drawing.shapes.filter((shape) => !shape.isRectangle).length;
  const { top, bottom } = transformBox(upright.turn, edges);
  const margin = MARGIN * (bottom - top);
  const inside = sumBy(upright.words, (word) =>
    !word.isTurned && word.top > top + margin && word.bottom < bottom - margin
      ? word.text.length
      : 0,
  );
  const isScan =
    inside === 0
      ? cover > 0.05 || outlines > MIN_OUTLINED_LETTERS
      : inside < MIN_SCAN_CHARACTERS && (cover > 0.4 || outlines > MIN_OUTLINED_LETTERS);
  const isBlank = cover < 0.001 && outlines < 3 && !drawing.hasBrokenFont;
  return {
    number,
    lines: lines.filter((line) => /[^\ufffd ]/.test(line.text)).map(toLine),
    tables,
    panels,
    notes: [...toPhrases(upright.slanted).map((line) => line.text), ...annotated.notes],
    pictures: pictures.filter((box) => Math.min(widthOf(box), heightOf(box)) >= MIN_PICTURE_SIZE)
      .length,
    lacksText:
      text === ''
        ? isBlank
          ? undefined
          : 'none'
        : unknown > text.length / 2
          ? 'meaningless'
          : isScan
            ? 'little'
            : undefined,
    hasEarlierOcr: !isScan && cover > 0.4 && drawing.unseenWords > drawing.words.length / 2,
    hasUnknownGlyphs: unknown > 0 || drawing.hasBrokenFont,
    hasLineNumbers: lineNumbers.size > 0,
    hasHiddenText: drawing.hasHiddenText,
    hasUnreadComments: annotations.some(isUnread),
  };
}
