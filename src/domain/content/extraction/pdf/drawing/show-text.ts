import { type Matrix, multiply, transform, upright } from '../geometry.js';
import { heightsOf, type Word } from './drawing.js';
import type { Font, Glyph } from './fonts.js';
import type { OverprintTest } from './overprints.js';

/** The part of the graphics state that places text (ISO 32000, 9.3). */
export interface TextState {
  matrix: Matrix;
  textMatrix: Matrix;
  font?: Font;
  fontSize: number;
  charSpacing: number;
  wordSpacing: number;
  scaling: number;
  rise: number;
}

/** The narrowest gap between words, in font sizes. */
export const WORD_GAP = 0.14;

/** Text that is almost straight, like that of a scan, counts as straight. */
function angleOf(x: number, y: number): number {
  const angle = (Math.atan2(y, x) * 180) / Math.PI;
  const straight = Math.round(angle / 90) * 90;
  return ((Math.abs(angle - straight) < 4 ? straight : Math.round(angle)) + 360) % 360;
}

/** The spacing of letters that are set apart for emphasis, which does not divide words. */
function trackingOf(glyphs: (Glyph | number)[], { charSpacing, fontSize }: TextState): number {
  const tracking = charSpacing / fontSize;
  if (tracking <= 0 || tracking > 0.5 || glyphs.length < 4) return 0;
  const isUndone = glyphs.some((glyph) => typeof glyph === 'number' && glyph > tracking * 500);
  return isUndone ? 0 : tracking;
}

/** Collects the words of a page as its text is drawn. */
export class WordCollector {
  readonly words: Word[] = [];
  /** The font of each word. */
  readonly fonts: Font[] = [];
  private isSpaced = false;

  constructor(private readonly isOverprint?: OverprintTest) {}

  /** Adds the words of one operator, and moves the text matrix past them. */
  show(glyphs: (Glyph | number)[], state: TextState): void {
    const { font, fontSize, charSpacing, wordSpacing, scaling, rise } = state;
    if (!font || !fontSize) return;
    const isVertical = Boolean(font.data.vertical);
    const matrix = multiply(state.matrix, state.textMatrix);
    const [a, b, c, d] = matrix;
    // Where one font size of advance leads on the page.
    const step = fontSize * (isVertical ? -1 : scaling);
    const [stepX, stepY] = isVertical ? [c * step, d * step] : [a * step, b * step];
    const scale = Math.hypot(stepX, stepY);
    const angle = angleOf(stepX, stepY);
    const [origin, baseline] = transform(upright(angle), ...transform(matrix, 0, rise));
    const height = Math.abs(((a * d - b * c) * fontSize * step) / scale);
    const tracking = trackingOf(glyphs, state);
    let advance = 0;
    let word: Word | undefined;
    for (const glyph of glyphs) {
      if (typeof glyph === 'number') {
        advance += (isVertical ? glyph : -glyph) / 1000;
        continue;
      }
      const width = (isVertical ? -(glyph.vmetric?.[0] ?? -1000) : glyph.width) * font.unit;
      const left = origin + advance * scale;
      const right = left + (width + tracking) * scale;
      const spacing = (charSpacing + (glyph.isSpace ? wordSpacing : 0)) / fontSize;
      advance += width + (isVertical ? -spacing : spacing);
      const text = font.read(glyph);
      if (text === ' ') {
        this.isSpaced = true;
        word = undefined;
      } else if (this.isOverprint?.(text, left, baseline, height)) {
        word = undefined;
      } else if (word && Math.abs(left - word.right) < WORD_GAP * word.size) {
        word.text += text;
        word.right = right;
      } else if (text && height > 0) {
        const size = Math.round(height * font.heightOf(glyph) * 10) / 10 || 0.1;
        const { top, bottom } = heightsOf(baseline, size);
        word = {
          text,
          left,
          right,
          top,
          bottom,
          baseline,
          size,
          angle,
          font: font.name,
          order: this.words.length,
          isSpaced: this.isSpaced,
          isMonospace: font.isMonospace,
          struck: false,
        };
        this.words.push(word);
        this.fonts.push(font);
        this.isSpaced = false;
      }
    }
    const [x, y] = isVertical ? [0, advance * step] : [advance * step, 0];
    state.textMatrix = multiply(state.textMatrix, [1, 0, 0, 1, x, y]);
  }
}
