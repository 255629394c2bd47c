import { groupBy } from '../../../../../common/collections.js';
import { type Drawing, type Word, wordIn } from '../drawing/drawing.js';
import {
  type Box,
  holdsCenter,
  type Matrix,
  mostCommon,
  multiply,
  transformBox,
  upright,
} from '../geometry.js';
import { toPhrases } from './lines.js';

export interface UprightPage extends Drawing {
  /** Turns what is measured on the page as shown. */
  turn: Matrix;
  /** Text at a slant, such as a watermark, which takes no part in the layout. */
  slanted: Word[];
}

/** Turns a page so that most of its text is upright, and leaves out what lies beyond its edges. */
export function turnUpright(drawing: Drawing, page: Box): UprightPage {
  const straight = drawing.words.filter((word) => word.angle % 90 === 0);
  const angle = mostCommon(straight, (word) => word.angle) ?? 0;
  const turn = upright(angle);
  const words: Word[] = [];
  const slanted: Word[] = [];
  for (const [own, all] of groupBy(drawing.words, (word) => word.angle)) {
    const edges = transformBox(upright(own), page);
    const shown = all.filter(
      (word) => holdsCenter(edges, word) || holdsCenter(edges, { ...word, right: word.left }),
    );
    if (own === angle || own % 90 !== 0) {
      for (const word of shown) (own === angle ? words : slanted).push(word);
      continue;
    }
    for (const line of toPhrases(shown)) {
      const box = transformBox(multiply(turn, upright(-own)), line);
      words.push({ ...wordIn(box, line.text, line), isTurned: true });
    }
  }
  const turned = <T extends Box>(boxes: T[]): T[] =>
    angle === 0 ? boxes : boxes.map((box) => ({ ...box, ...transformBox(turn, box) }));
  words.sort((a, b) => a.order - b.order);
  return {
    ...drawing,
    words,
    slanted,
    turn,
    rules: turned(drawing.rules),
    shapes: turned(drawing.shapes),
  };
}
