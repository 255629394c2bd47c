// What is drawn on a page, before anything is known of its layout.
import type { Box } from '../geometry.js';

/** Text without a gap in it. It is measured along its own direction of writing. */
export interface Word extends Box {
  /** From left to right as shown, also in scripts that are read the other way. */
  text: string;
  baseline: number;
  size: number;
  font: string;
  /** The direction of writing, in degrees. */
  angle: number;
  /** Its place in the order of drawing. */
  order: number;
  /** Whether a space was drawn before it. */
  isSpaced?: boolean;
  isMonospace?: boolean;
  struck?: boolean;
  /** Set for a whole line that runs up or down the page, and is measured like the upright text. */
  isTurned?: boolean;
}

/** A painted path that is not just a straight line. */
export interface Shape extends Box {
  isRectangle: boolean;
  /** One or two strokes, as of a cross or a tick. */
  isStroke: boolean;
  /** Filled with anything but white. */
  isShaded: boolean;
}

export interface Drawing {
  words: Word[];
  /** Horizontal lines, which have no height, and vertical ones, which have no width. */
  rules: Box[];
  shapes: Shape[];
  pictures: Box[];
  /** Whether text was lost because its font could not be loaded. */
  hasBrokenFont: boolean;
  /** Whether text was left out because its layer is switched off. */
  hasHiddenText: boolean;
  /** How many of the words are invisible, or have the whole page painted over them. */
  unseenWords: number;
}

/** Stands for glyphs that the file gives no meaning. */
export const UNKNOWN = '\ufffd';
export const TICKED = '☒';
export const UNTICKED = '☐';

/** The top and bottom of text, from its baseline and size. */
export function heightsOf(baseline: number, size: number): Pick<Box, 'top' | 'bottom'> {
  return { top: baseline - 0.75 * size, bottom: baseline + 0.15 * size };
}

/** A word that stands for something else in a box, such as a form's value. */
export function wordIn(
  box: Box,
  text: string,
  beside: Pick<Word, 'size' | 'angle' | 'order'>,
): Word {
  const { size, angle, order } = beside;
  const baseline = (box.top + box.bottom) / 2 + 0.3 * size;
  const { left, right } = box;
  return {
    text,
    left,
    right,
    ...heightsOf(baseline, size),
    baseline,
    size,
    angle,
    order,
    font: '',
  };
}
