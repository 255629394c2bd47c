// Form values, comments and strike-outs, which lie on top of a page and are not part of its text.
import {
  type Box,
  boxOfPoints,
  byHeight,
  heightOf,
  holdsCenter,
  type Matrix,
  overlapOf,
  transform,
} from '../geometry.js';
import { TICKED, UNTICKED, type Word, wordIn } from './drawing.js';
import { RIGHT_TO_LEFT } from './fonts.js';

/** The fields that we use of an annotation of PDF.js. */
export interface Annotation {
  subtype?: string;
  rect: number[];
  quadPoints?: Float32Array | null;
  contentsObj?: { str: string };
  hidden?: boolean;
  fieldName?: string;
  alternativeText?: string;
  fieldValue?: string | string[] | null;
  options?: { exportValue: string; displayValue: string }[];
  checkBox?: boolean;
  radioButton?: boolean;
  exportValue?: string;
  buttonValue?: string;
}

export interface Annotated {
  words: Word[];
  /** Comments, and the values of fields that have no printed label. */
  notes: string[];
}

/** How far from its field a label may be printed, in points. */
const LABEL_REACH = 150;

/** Whether it has content other than text. */
export function isUnread({ subtype = '' }: Annotation): boolean {
  return ['Ink', 'Stamp', 'FileAttachment', 'Sound', 'Movie'].includes(subtype);
}

function boxOf(corners: ArrayLike<number>, matrix: Matrix): Box {
  return boxOfPoints(
    Array.from({ length: corners.length / 2 }, (_, at) =>
      transform(matrix, corners[2 * at]!, corners[2 * at + 1]!),
    ),
  );
}

function valueOf(field: Annotation): string {
  const { fieldValue, options } = field;
  if (field.checkBox || field.radioButton) {
    const own = field.checkBox ? field.exportValue : field.buttonValue;
    const isTicked =
      fieldValue && fieldValue !== 'Off' && (!own || own === 'Off' || own === fieldValue);
    return isTicked ? TICKED : UNTICKED;
  }
  return [fieldValue ?? []]
    .flat()
    .map((value) => options?.find((option) => option.exportValue === value)?.displayValue ?? value)
    .join(', ')
    .trim();
}

/** The printed word that a field belongs to: the nearest on its row. */
function labelOf(box: Box, row: Word[], isBox: boolean): Word | undefined {
  return row
    .filter((word) => (isBox || word.left < box.left) && overlapOf(word, box) > -LABEL_REACH)
    .sort((a, b) => overlapOf(b, box) - overlapOf(a, box))[0];
}

/** Puts each field's value where the page shows it. */
export function annotate(words: Word[], annotations: Annotation[], matrix: Matrix): Annotated {
  if (annotations.length === 0) return { words, notes: [] };
  const wordsBetween = byHeight(words);
  const placed = new Set(words);
  const notes = new Set<string>();
  for (const annotation of annotations) {
    const { subtype, quadPoints } = annotation;
    const box = boxOf(annotation.rect, matrix);
    const row = wordsBetween(box.top - 2, box.bottom + 2);
    if (subtype === 'StrikeOut') {
      const areas = quadPoints ? [] : [box];
      for (let at = 0; quadPoints && at < quadPoints.length; at += 8) {
        areas.push(boxOf(quadPoints.subarray(at, at + 8), matrix));
      }
      for (const word of row) word.struck ||= areas.some((area) => holdsCenter(area, word));
    }
    if (subtype !== 'Widget') {
      const comment = annotation.contentsObj?.str.trim();
      if (comment && subtype !== 'Link' && subtype !== 'Popup') notes.add(`Comment: ${comment}`);
      continue;
    }
    const value = valueOf(annotation);
    if (!value) continue;
    const isBox = value === TICKED || value === UNTICKED;
    const label = labelOf(box, row, isBox);
    const fits = heightOf(box) < 3 * (label?.size ?? 0) && !RIGHT_TO_LEFT.test(value);
    if (!label || !fits || annotation.hidden) {
      const name = annotation.alternativeText || annotation.fieldName;
      const choice = annotation.buttonValue ? ` ${annotation.buttonValue}` : '';
      notes.add(`${name}: ${value}${choice}`);
      continue;
    }
    // The value takes the place of the blank or the empty box that is printed under it.
    for (const word of row) {
      if (/^[_.…☐☒□❑❏◻○]+$/.test(word.text) && holdsCenter(box, word)) placed.delete(word);
    }
    const right = Math.min(box.right, box.left + value.length * label.size * (isBox ? 2 : 0.5));
    const order = label.order + (box.left < label.left ? -0.5 : 0.5);
    placed.add({ ...wordIn({ ...box, right }, value, label), order, isSpaced: true });
  }
  return { words: [...placed].sort((a, b) => a.order - b.order), notes: [...notes] };
}
