import { type Box, countWhile, splitWhere } from '../geometry.js';

/** A line at `at` on one axis, which runs `from` and `to` along the other. */
export interface Rule {
  at: number;
  from: number;
  to: number;
}

/** Both are in the order of `at`. */
export interface Rules {
  horizontal: Rule[];
  vertical: Rule[];
}

/** Lines that are closer than this, in points, are one line or meet. */
export const RULE_TOLERANCE = 2.5;
const MIN_LENGTH = 3;

/** Joins the pieces of a line, as tables are often drawn cell by cell or dash by dash. */
function joinPieces(pieces: Rule[]): Rule[] {
  const levels = splitWhere(
    pieces.sort((a, b) => a.at - b.at),
    (before, piece, [first]) => piece.at - before.at > 1 || piece.at - first!.at > RULE_TOLERANCE,
  );
  return levels
    .flatMap((level) => {
      const joined: Rule[] = [];
      for (const piece of level.sort((a, b) => a.from - b.from)) {
        const last = joined.at(-1);
        if (!last || piece.from - last.to > RULE_TOLERANCE) joined.push(piece);
        else last.to = Math.max(last.to, piece.to);
      }
      return joined.filter((rule) => rule.to - rule.from >= MIN_LENGTH);
    })
    .sort((a, b) => a.at - b.at);
}

export function joinRules(boxes: Box[]): Rules {
  const rules: Rules = { horizontal: [], vertical: [] };
  for (const { left, right, top, bottom } of boxes) {
    if (right - left >= bottom - top) rules.horizontal.push({ at: top, from: left, to: right });
    else rules.vertical.push({ at: left, from: top, to: bottom });
  }
  return { horizontal: joinPieces(rules.horizontal), vertical: joinPieces(rules.vertical) };
}

/** The rules that lie between two places. */
export function rulesBetween(rules: Rule[], low: number, high: number): Rule[] {
  return rules.slice(
    countWhile(rules, (rule) => rule.at < low),
    countWhile(rules, (rule) => rule.at <= high),
  );
}

/** Whether a rule between two places passes a point on the other axis. */
export function isRuled(rules: Rule[], low: number, high: number, point: number): boolean {
  return rulesBetween(rules, low, high).some((rule) => rule.from <= point && rule.to >= point);
}
