// An update in other words still tends to repeat a name or a rare word of what it outdates.
import { idf } from '../../../../adapters/search-index/ranking.js';
import { sumBy } from '../../../../common/collections.js';
import type { Preview } from '../../../core/entries/previews.js';
import { documentTerms } from '../text/analyzer.js';
import { searchableText } from '../text/entry-text.js';
import { STOP_WORDS } from '../text/stop-words.js';

const COMPARED_CHARACTERS = 1000;

/** The weight of the terms that two entries share, as a share of each one's terms. */
interface Overlap {
  ofSubject: number;
  ofOther: number;
}

export function comparedText(entry: Preview): string {
  return searchableText(entry).slice(0, COMPARED_CHARACTERS).toWellFormed();
}

/** Without stop words and small numbers, which two texts share by chance. */
function termsOf(entry: Preview): Set<string> {
  const terms = [...documentTerms(comparedText(entry)).keys()];
  return new Set(terms.filter((term) => !STOP_WORDS.has(term) && !/^\d{1,2}$/.test(term)));
}

/** The subject's overlap with each of the entries. Terms are weighted by IDF among these texts. */
export function overlaps(subject: Preview, entries: Preview[]): Overlap[] {
  const [own, others] = [termsOf(subject), entries.map(termsOf)];
  const all = [own, ...others];
  const weightOf = (terms: string[]): number =>
    sumBy(terms, (term) => idf(all.filter((each) => each.has(term)).length, all.length));
  const ownWeight = weightOf([...own]);
  return others.map((terms) => {
    const shared = weightOf([...terms].filter((term) => own.has(term)));
    return {
      ofSubject: shared && shared / ownWeight,
      ofOther: shared && shared / weightOf([...terms]),
    };
  });
}
