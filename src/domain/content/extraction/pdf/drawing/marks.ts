// Marks that a page shows with lines and shapes rather than with text.
import { sumBy } from '../../../../../common/collections.js';
import { type Box, byHeight, heightOf, holdsCenter, overlapOf, widthOf } from '../geometry.js';
import { type Shape, TICKED, UNTICKED, type Word, wordIn } from './drawing.js';
import type { Rule } from './rules.js';

const [MIN_BOX_SIZE, MAX_BOX_SIZE] = [5.5, 20];
/** A page with more small shapes is a plot. */
const MAX_SMALL_SHAPES = 2000;
const TICK = /^[xX✓✔✕✖✗✘×●■]$/;

/** Marks the words that a rule runs through, and returns the other rules. */
export function strikeWords(words: Word[], rules: Rule[]): Rule[] {
  if (rules.length === 0) return rules;
  const wordsBetween = byHeight(words);
  return rules.filter(({ at, from, to }) => {
    const extent = { left: from, right: to };
    const crossed = wordsBetween(at - 8, at + 8).filter((word) => {
      const height = (word.baseline - at) / word.size;
      return height > 0.14 && height < 0.48 && overlapOf(word, extent) > 0;
    });
    // The grid of a chart may cross text too, but does not end with it.
    const covered = sumBy(crossed, (word) => overlapOf(word, extent) + 0.5 * word.size);
    if (covered < (to - from) * 0.85) return true;
    const struck = crossed.filter((word) => overlapOf(word, extent) > 0.6 * widthOf(word));
    for (const word of struck) word.struck = true;
    return struck.length === 0;
  });
}

function isSquare(box: Box): boolean {
  return (
    widthOf(box) >= MIN_BOX_SIZE && Math.abs(widthOf(box) - heightOf(box)) < 0.12 * widthOf(box)
  );
}

/** Replaces the check boxes and radio buttons that are drawn beside text by words. */
export function readDrawnBoxes(words: Word[], shapes: Shape[]): Word[] {
  const small = shapes.filter((shape) => Math.max(widthOf(shape), heightOf(shape)) <= MAX_BOX_SIZE);
  if (small.length > MAX_SMALL_SHAPES || !small.some(isSquare)) return words;
  const [wordsBetween, shapesBetween] = [byHeight(words), byHeight(small)];
  const boxes: { shape: Shape; label: Word; tick?: Word; isTicked: boolean }[] = [];
  for (const shape of small
    .filter((part) => isSquare(part) && !part.isStroke)
    .sort((a, b) => widthOf(b) - widthOf(a))) {
    if (boxes.some((box) => holdsCenter(box.shape, shape))) continue;
    const row = wordsBetween(shape.top, shape.bottom);
    const inside = row.filter(
      (word) => overlapOf(word, shape) > 0.4 * Math.min(widthOf(word), widthOf(shape)),
    );
    const label = row
      .filter((word) => !inside.includes(word) && overlapOf(word, shape) > -2 * word.size)
      .sort((a, b) => overlapOf(b, shape) - overlapOf(a, shape))[0];
    if (!label || widthOf(shape) < 0.6 * label.size) continue;
    if (inside.length > 1 || (inside[0] && !TICK.test(inside[0].text))) continue;
    const parts = shapesBetween(shape.top, shape.bottom).filter((part) => holdsCenter(shape, part));
    const marks = parts.filter(
      (part) => widthOf(part) < 0.8 * widthOf(shape) || (shape.isRectangle && !part.isRectangle),
    );
    // More parts make an icon, and a plain patch of colour is the key of a chart.
    if (marks.length > 2) continue;
    const isTicked = inside.length + marks.length > 0;
    const isHollow = parts.some((part) => !part.isShaded);
    if (isTicked || isHollow) boxes.push({ shape, label, tick: inside[0], isTicked });
  }
  // A round shape by itself is an icon or a bullet.
  const isChoice = boxes.some((box) => box.isTicked) && boxes.some((box) => !box.isTicked);
  const kept = boxes.filter(({ shape }) => shape.isRectangle || isChoice);
  const ticks = new Set(kept.map((box) => box.tick));
  return [
    ...words.filter((word) => !ticks.has(word)),
    ...kept.map(({ shape, label, isTicked }) => ({
      ...wordIn(shape, isTicked ? TICKED : UNTICKED, label),
      order: label.order + (shape.left < label.left ? -0.5 : 0.5),
    })),
  ].sort((a, b) => a.order - b.order);
}
