import { groupBy, indexBy } from '../../../../common/collections.js';
import { listOf } from '../extraction.js';
import type { Recognized } from '../recognized.js';
import type { OcrFindings, Page } from './read-page.js';

const SET_LANGUAGES =
  'The operator can add languages to STOWAGE_OCR_LANGUAGES, and reprocess the file.';

/** What to say of a page that OCR has read. `…` stands for the pages. */
function describeFindings({
  isEmpty,
  doubt,
  otherLanguage,
}: OcrFindings): (string | false | undefined)[] {
  return [
    !isEmpty && 'Recognized by OCR, which can misread: ….',
    isEmpty && !doubt && 'OCR found no text in the picture on ….',
    doubt === 'unsure' && 'OCR is unsure of words or numbers on …. Check it against the original.',
    doubt === 'unreadable' &&
      `Not read: what may be text on …. It may be blurred, handwritten or in another script. ${SET_LANGUAGES}`,
    doubt === 'cut' && 'The answer of the OCR endpoint was cut short on ….',
    otherLanguage &&
      `The text on … seems to be ${otherLanguage}, whose letters OCR may misread. ${SET_LANGUAGES}`,
  ];
}

function warnOfFindings(pages: Page[]): string[] {
  const findings = pages.flatMap(({ number, ocr }) =>
    describeFindings(ocr ?? {}).flatMap((text) => (text ? [{ text, number }] : [])),
  );
  return [...groupBy(findings, ({ text }) => text)].map(([text, own]) =>
    text.replace(
      '…',
      listOf(
        'page',
        own.map(({ number }) => number),
      ),
    ),
  );
}

/**
 * Puts the pages that OCR has read in the place of those without text. A picture has no pages of
 * its own. The warnings name the pages that were recognized, are in doubt, or have failed.
 */
export function mergeRecognized(
  { results, failures, refusal }: Recognized<'ocr'>,
  own: Page[] = [],
): { pages: Page[]; warnings: string[] } {
  const pages = indexBy(own, (page) => page.number);
  const recognized = results.flatMap((result) => result.pages);
  const warnings = warnOfFindings(recognized);
  for (const [cause, ranges] of groupBy(failures, (failure) => failure.cause)) {
    const numbers = ranges
      .flatMap(({ start, end }) => Array.from({ length: end - start }, (_, at) => start + at))
      .filter((number) => own.length === 0 || pages.get(number)?.lacksText);
    warnings.push(`OCR did not read ${listOf('page', numbers)}. ${cause}`);
  }
  for (const page of recognized) pages.set(page.number, page);
  return {
    pages: [...pages.values()].toSorted((a, b) => a.number - b.number),
    warnings: [...new Set(refusal ? [refusal] : warnings)],
  };
}
