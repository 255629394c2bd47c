import { groupBy, indexBy } from '../../../../common/collections.js';
import { listOf } from '../extraction.js';
import type { Recognized } from '../recognized.js';
import type { Page } from './read-page.js';

/**
 * Puts the pages that OCR has read in the place of those without text. A picture has no pages of
 * its own. The warnings name the pages on which OCR failed.
 */
export function mergeRecognized(
  { results, failures, refusal }: Recognized<'ocr'>,
  own: Page[] = [],
): { pages: Page[]; warnings: string[] } {
  const pages = indexBy(own, (page) => page.number);
  const warnings = results.flatMap((result) => result.warnings ?? []);
  for (const [cause, ranges] of groupBy(failures, (failure) => failure.cause)) {
    const numbers = ranges
      .flatMap(({ start, end }) => Array.from({ length: end - start }, (_, at) => start + at))
      .filter((number) => own.length === 0 || pages.get(number)?.lacksText);
    warnings.push(`OCR did not read ${listOf('page', numbers)}. ${cause}`);
  }
  for (const page of results.flatMap((result) => result.pages)) pages.set(page.number, page);
  return {
    pages: [...pages.values()].toSorted((a, b) => a.number - b.number),
    warnings: [...new Set(refusal ? [refusal] : warnings)],
  };
}
