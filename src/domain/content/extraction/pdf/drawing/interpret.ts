// Follows a page's operators as a renderer would, and notes where things land. The text items of
// PDF.js would not do: they join table cells, lose the order of right-to-left words, and come
// without the page's lines.
import { getResolvedPDFJS } from 'unpdf';
import { areaOf, type Box, IDENTITY, type Matrix, multiply, transformBox } from '../geometry.js';
import { type Drawing, UNKNOWN } from './drawing.js';
import { Font, type FontData, type Glyph } from './fonts.js';
import { countOverlaps, createOverprintTest } from './overprints.js';
import { addPath } from './paths.js';
import { type TextState, WordCollector } from './show-text.js';

const { OPS } = await getResolvedPDFJS();

export interface PageSource {
  operators: { fnArray: number[]; argsArray: unknown[] };
  /** From the page's own coordinates to ours. */
  matrix: Matrix;
  area: number;
  /** The font, or the reason why it could not be loaded. */
  fontOf(id: string): FontData | string;
  isLayerVisible(layer: unknown): boolean;
}

interface State extends TextState {
  lineMatrix: Matrix;
  leading: number;
  fill: string;
  isInvisible?: boolean;
  /** Set from a change of the matrix until something is painted. */
  awaitsPaint?: boolean;
}

const UNIT_SQUARE: Box = { left: 0, right: 1, top: 0, bottom: 1 };
/** The text rendering mode that neither fills nor strokes (ISO 32000, 9.3.6). */
const INVISIBLE = 3;
const FILLS = [OPS.fill, OPS.eoFill];
const STROKES = [OPS.stroke, OPS.closeStroke];

class Interpreter {
  private readonly drawing: Drawing = {
    words: [],
    rules: [],
    shapes: [],
    pictures: [],
    hasBrokenFont: false,
    hasHiddenText: false,
    unseenWords: 0,
  };

  private readonly fonts = new Map<string, Font>();
  private readonly saved: State[] = [];
  /** For each open span of marked content, whether it is hidden. */
  private readonly hidden: boolean[] = [];
  private state: State;

  constructor(
    private readonly source: PageSource,
    private readonly text: WordCollector,
  ) {
    this.state = {
      matrix: source.matrix,
      textMatrix: IDENTITY,
      lineMatrix: IDENTITY,
      fontSize: 0,
      charSpacing: 0,
      wordSpacing: 0,
      scaling: 1,
      rise: 0,
      leading: 0,
      fill: '#000000',
    };
  }

  run(): Drawing {
    const { fnArray, argsArray } = this.source.operators;
    fnArray.forEach((operator, at) => {
      const handle = this.handlers[operator] as ((...args: unknown[]) => void) | undefined;
      handle?.(...((argsArray[at] ?? []) as unknown[]));
    });
    this.notePicture();
    const { words, fonts } = this.text;
    words.forEach((word, at) => {
      if (fonts[at]!.isUnmapped) word.text = UNKNOWN.repeat(word.text.length);
    });
    return { ...this.drawing, words };
  }

  private readonly handlers: Record<number, (...args: never[]) => unknown> = {
    [OPS.save]: () => this.save(),
    [OPS.restore]: () => this.restore(),
    [OPS.transform]: (...matrix: Matrix) => {
      this.state.matrix = multiply(this.state.matrix, matrix);
      this.state.awaitsPaint = true;
    },
    [OPS.paintFormXObjectBegin]: (matrix: Matrix | null) => {
      this.save();
      this.state.matrix = multiply(this.state.matrix, matrix ?? IDENTITY);
    },
    [OPS.paintFormXObjectEnd]: () => this.restore(),
    [OPS.setFillRGBColor]: (color: string) => (this.state.fill = color),
    [OPS.setFillColorN]: () => (this.state.fill = 'pattern'),
    [OPS.shadingFill]: () => (this.state.awaitsPaint = false),
    [OPS.constructPath]: (paint: number, [steps]: [Float32Array | null]) => {
      if (paint === OPS.endPath || !steps) return;
      this.state.awaitsPaint = false;
      if (this.hidden.at(-1)) return;
      addPath(this.drawing, steps, this.state.matrix, {
        isStroked: !FILLS.includes(paint),
        fill: STROKES.includes(paint) ? undefined : this.state.fill,
      });
    },
    [OPS.beginMarkedContent]: () => this.hidden.push(Boolean(this.hidden.at(-1))),
    [OPS.beginMarkedContentProps]: (tag: string, layer: unknown) =>
      this.hidden.push(this.hidden.at(-1) || (tag === 'OC' && !this.source.isLayerVisible(layer))),
    [OPS.endMarkedContent]: () => this.hidden.pop(),
    [OPS.setGState]: (settings: [string, [string, number]][]) => {
      for (const [key, value] of settings) if (key === 'Font') this.setFont(...value);
    },
    [OPS.setFont]: (id: string, size: number) => this.setFont(id, size),
    [OPS.setCharSpacing]: (spacing: number) => (this.state.charSpacing = spacing),
    [OPS.setWordSpacing]: (spacing: number) => (this.state.wordSpacing = spacing),
    [OPS.setHScale]: (percent: number) => (this.state.scaling = percent / 100),
    [OPS.setTextRenderingMode]: (mode: number) => (this.state.isInvisible = mode === INVISIBLE),
    [OPS.setTextRise]: (rise: number) => (this.state.rise = rise),
    [OPS.setLeading]: (leading: number) => (this.state.leading = leading),
    [OPS.beginText]: () => this.startLine(IDENTITY),
    [OPS.setTextMatrix]: (matrix: Matrix) => this.startLine(matrix),
    [OPS.moveText]: (x: number, y: number) => this.moveLine(x, y),
    [OPS.setLeadingMoveText]: (x: number, y: number) => {
      this.state.leading = -y;
      this.moveLine(x, y);
    },
    [OPS.nextLine]: () => this.moveLine(0, -this.state.leading),
    [OPS.showText]: (glyphs: (Glyph | number)[]) => {
      const isHidden = Boolean(this.hidden.at(-1));
      this.state.awaitsPaint = false;
      this.drawing.hasHiddenText ||= isHidden;
      this.drawing.hasBrokenFont ||= !this.state.font;
      const before = this.text.words.length;
      (isHidden ? new WordCollector() : this.text).show(glyphs, this.state);
      if (this.state.isInvisible) this.drawing.unseenWords += this.text.words.length - before;
    },
  };

  private save(): void {
    this.saved.push(this.state);
    this.state = { ...this.state };
    this.saved.at(-1)!.awaitsPaint = false;
  }

  private restore(): void {
    this.notePicture();
    this.state = this.saved.pop() ?? this.state;
  }

  /**
   * Decoding pictures would take most of the time and memory, so PDF.js is told to leave them out.
   * What remains of one is a matrix that nothing was painted with.
   */
  private notePicture(): void {
    if (!this.state.awaitsPaint || this.hidden.at(-1)) return;
    const picture = transformBox(this.state.matrix, UNIT_SQUARE);
    this.drawing.pictures.push(picture);
    if (areaOf(picture) > 0.9 * this.source.area) this.drawing.unseenWords = this.text.words.length;
  }

  private setFont(id: string, size: number): void {
    if (!this.fonts.has(id)) {
      const data = this.source.fontOf(id);
      if (typeof data !== 'string') this.fonts.set(id, new Font(data));
    }
    this.state.font = this.fonts.get(id);
    this.state.fontSize = size;
  }

  private startLine(matrix: Matrix): void {
    this.state.textMatrix = this.state.lineMatrix = matrix;
  }

  private moveLine(x: number, y: number): void {
    this.startLine(multiply(this.state.lineMatrix, [1, 0, 0, 1, x, y]));
  }
}

export function interpret(source: PageSource): Drawing {
  const drawing = new Interpreter(source, new WordCollector()).run();
  const overlaps = countOverlaps(drawing.words);
  if (overlaps === 0) return drawing;
  const once = new Interpreter(source, new WordCollector(createOverprintTest())).run();
  // Different texts on top of each other may share a glyph by chance, and both need it.
  return countOverlaps(once.words) <= overlaps / 2 ? once : drawing;
}
