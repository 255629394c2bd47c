import { groupBy, indexBy } from '../../../../common/collections.js';
import type { Mention } from '../annotator.js';
import { keyOf, mayBeShort, mayShareName, shortKeysOf } from './names.js';

const MAX_NAMES_PER_ENTRY = 64;

const fits = ({ name, types }: Mention, other: Mention): boolean =>
  types.some((type) => mayShareName(name, type, other.types[0]));

/** Splits mentions with one key by what they refer to, as in "Paris is flying to Paris". */
function splitByType(spellings: Mention[]): Mention[][] {
  const groups: Mention[][] = [];
  for (const mention of spellings.toSorted((a, b) => a.types.length - b.types.length)) {
    const group = groups.find(([first]) => fits(mention, first!));
    if (group) group.push(mention);
    else groups.push([mention]);
  }
  return groups;
}

/** Groups one entry's mentions by the entity that they refer to, with the full name first. */
export function groupAliases(all: Mention[]): Mention[][] {
  const distinct = [...indexBy(all, ({ name, types }) => [name, ...types].join('\n')).values()];
  const groups = [...groupBy(distinct, ({ name }) => keyOf(name))]
    .flatMap(([key, spellings]) => (key === '' ? [] : splitByType(spellings)))
    .slice(0, MAX_NAMES_PER_ENTRY);
  const longerForms = groupBy(
    groups.flatMap((group) => {
      const { name, types } = group[0]!;
      return [...new Set(shortKeysOf(name, types[0]))].map((short) => ({ short, group }));
    }),
    ({ short }) => short,
  );
  return groups.filter((group) => {
    const short = group[0]!;
    const [longer, ...others] = longerForms.get(keyOf(short.name)) ?? [];
    if (!longer || longer.group === group || others.length > 0) return true;
    const full = longer.group[0]!;
    if (!fits(short, full) || !mayBeShort(short.name, full.types[0])) return true;
    longer.group.push(...group);
    return false;
  });
}
