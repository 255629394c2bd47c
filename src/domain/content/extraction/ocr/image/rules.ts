// Takes the rules of tables and forms out of a picture. They give the cells, and would be misread.
import { type Box, heightOf, middleOf, widthOf } from '../../pdf/geometry.js';
import { type Blob, findBlobs, INK } from './blobs.js';
import { type Raster, transpose, WHITE } from './raster.js';

/** Rules are often printed lighter than text. */
const RULE_INK = 215;

/** Erases a level rule, but for the places where a letter or another rule crosses it. */
function eraseRule({ width, height, data }: Raster, rule: Blob): void {
  const limit = 1.5 * (rule.pixels / widthOf(rule)) + 2;
  for (let x = rule.left; x < rule.right; x++) {
    const at = (y: number): number => (y < 0 || y >= height ? WHITE : data[y * width + x]!);
    for (let y = rule.top; y < rule.bottom; y++) {
      if (at(y) >= RULE_INK) continue;
      let [top, bottom] = [y, y + 1];
      while (at(top - 1) < INK && y - top <= limit) top--;
      while (at(bottom) < INK && bottom - y <= limit) bottom++;
      if (bottom - top > limit) continue;
      for (let row = Math.max(0, top - 1); row <= Math.min(height - 1, bottom); row++) {
        data[row * width + x] = WHITE;
      }
    }
  }
}

function findLevelRules(raster: Raster, minLength: number, letterHeight: number): Blob[] {
  return findBlobs(raster, minLength, RULE_INK).filter((blob) => {
    const thickness = blob.pixels / widthOf(blob);
    const isThin = thickness < 0.35 * letterHeight && widthOf(blob) > 14 * thickness;
    return isThin && heightOf(blob) < 0.4 * letterHeight + 0.03 * widthOf(blob);
  });
}

const turned = ({ left, right, top, bottom }: Box): Box => ({
  left: top,
  right: bottom,
  top: left,
  bottom: right,
});

/** The rules are lengthened a little, so that those that meet on paper meet in spite of the scan. */
export function takeRules(page: Raster, letterHeight: number): { raster: Raster; rules: Box[] } {
  const sideways = transpose(page);
  const level = findLevelRules(page, 3 * letterHeight, letterHeight);
  const touchesLevel = (x: number, y: number): boolean =>
    level.some(
      (rule) => y > rule.top - 4 && y < rule.bottom + 4 && x > rule.left - 6 && x < rule.right + 6,
    );
  // The stem of a large letter is as long as a short rule, but meets none.
  const upright = findLevelRules(sideways, 1.5 * letterHeight, letterHeight).filter(
    (rule) =>
      widthOf(rule) > 5 * letterHeight ||
      [rule.left, rule.right].every((y) => touchesLevel(middleOf(rule), y)),
  );
  for (const rule of upright) eraseRule(sideways, rule);
  const raster = transpose(sideways);
  for (const rule of level) eraseRule(raster, rule);
  const toLine = (rule: Blob): Box => ({
    left: rule.left - 0.2 * letterHeight,
    right: rule.right + 0.2 * letterHeight,
    top: middleOf(rule),
    bottom: middleOf(rule),
  });
  return { raster, rules: [...level.map(toLine), ...upright.map(toLine).map(turned)] };
}
