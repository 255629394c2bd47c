// Finds the grids that a page's rules form.
import { groupBy } from '../../../../../common/collections.js';
import { type Rule, RULE_TOLERANCE, type Rules, rulesBetween } from '../drawing/rules.js';
import { areaOf, type Box, splitWhere } from '../geometry.js';

export interface Grid extends Box, Rules {
  /** The edges of its columns and of its rows. */
  xs: number[];
  ys: number[];
}

/** Only a plot or a map has more places between its rules. */
const MAX_PLACES = 100_000;
const MAX_RULES = 5000;

/** One edge for each cluster of places, as a double line has no room for text. */
function edgesOf(rules: Rule[], across: Rule[]): number[] {
  const start = Math.min(...across.map((rule) => rule.from));
  const end = Math.max(...across.map((rule) => rule.to));
  const places = [start, ...rules.map((rule) => rule.at), end].sort((a, b) => a - b);
  return splitWhere(places, (before, place) => place - before > 1.5 * RULE_TOLERANCE).map(
    (cluster) => (cluster[0]! + cluster.at(-1)!) / 2,
  );
}

/** From the smallest, so that a table is found before the frame around it. */
export function findGrids({ horizontal, vertical }: Rules): Grid[] {
  if (horizontal.length + vertical.length > MAX_RULES) return [];
  const parents = new Map<Rule, Rule>();
  const rootOf = (rule: Rule): Rule => {
    let root = rule;
    while (parents.has(root)) root = parents.get(root)!;
    if (root !== rule) parents.set(rule, root);
    return root;
  };
  for (const upright of vertical) {
    for (const level of rulesBetween(
      horizontal,
      upright.from - RULE_TOLERANCE,
      upright.to + RULE_TOLERANCE,
    )) {
      const meets =
        upright.at >= level.from - RULE_TOLERANCE && upright.at <= level.to + RULE_TOLERANCE;
      if (meets && rootOf(level) !== rootOf(upright)) parents.set(rootOf(level), rootOf(upright));
    }
  }
  const uprights = groupBy(vertical, rootOf);
  return [...groupBy(horizontal, rootOf)]
    .flatMap(([root, levels]): Grid[] => {
      const own = uprights.get(root);
      if (!own) return [];
      const [xs, ys] = [edgesOf(own, levels), edgesOf(levels, own)];
      if (xs.length < 3 || ys.length < 3 || xs.length * ys.length > MAX_PLACES) return [];
      const box = { left: xs[0]!, right: xs.at(-1)!, top: ys[0]!, bottom: ys.at(-1)! };
      return [{ ...box, xs, ys, horizontal: levels, vertical: own }];
    })
    .sort((a, b) => areaOf(a) - areaOf(b));
}
