// As numbers, the versions 1.1 and 1.10 would be equal, and 3.10 would come before 3.9.
import type { Cell, CellKind } from './cells.js';

const wordIn = (words: string): RegExp => new RegExp(`(?<!\\p{L})(?:${words})s?(?!\\p{L})`, 'iu');

const VERSION_NAME = wordIn(
  String.raw`versi(?:on|ón|one|e)|versão|wersja|версия|ver|semver|firmware|\p{L}*(?:バージョン|版本|버전)`,
);
const CODE_NAME = wordIn(
  'release|build|revision|section|clause|chapter|paragraph|wbs|code|id|ref|sku',
);
const QUANTITY_NAME = wordIn(
  'price|amount|cost|total|sum|balance|debit|credit|fee|tax|rate|share|percent|weight|size|score|time|preis|betrag|prix|montant|precio|importe',
);
const MAJOR_MINOR = /^\d{1,4}\.(?:\d|[1-4]\d)$/;
const MAX_DISTINCT = 200;

/** Tells a column of version or clause numbers from one of decimals. */
export class VersionEvidence {
  private hasPoint = false;
  /** The first value whose last zero a number would lose, apart from 1.0 and 1.00. */
  private padded: string | undefined;
  /** The distinct values, for as long as all of them could be versions. */
  private candidates: Set<string> | undefined = new Set();

  /** Takes each number of the column as it is written. */
  add(cell: Cell): void {
    if (typeof cell !== 'string') return;
    if (!cell.includes('.')) return;
    this.hasPoint = true;
    if (!this.padded && /^\d+\.0?[1-9]0$/.test(cell)) this.padded = cell;
    if (!this.candidates) return;
    if (!MAJOR_MINOR.test(cell) || this.candidates.add(cell).size > MAX_DISTINCT) {
      this.candidates = undefined;
    }
  }

  /** Undefined if the column holds no versions. `doubt` is set if its name does not say so. */
  judge(name: string, kind: CellKind, decimalMark?: string): { doubt?: string } | undefined {
    const words = name.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ');
    if (QUANTITY_NAME.test(words)) return undefined;
    if (VERSION_NAME.test(words)) {
      // 10.11.12 is also a date, which it is in "Version date".
      const isLast = VERSION_NAME.test(words.split(/[ _]/).at(-1)!);
      return (kind === 'date' ? isLast : this.hasPoint) ? {} : undefined;
    }
    if (kind !== 'number' || decimalMark) return undefined;
    const values = [...(this.candidates ?? [])];
    // A program that writes decimals writes 1.1 or 1.10, never both.
    const hasBoth = (long: string): boolean =>
      values.includes(long.slice(0, -1)) ||
      (long.endsWith('.10') && values.includes(`${long.slice(0, -2)}9`));
    const isCode = CODE_NAME.test(words.split(/[ _]/).at(-1)!);
    const example = isCode
      ? this.padded
      : values.find((value) => /\.\d0$/.test(value) && hasBoth(value));
    if (!example) return undefined;
    return {
      doubt: `"${example}" looks like a version or code, which is not ${Number(example)}. To read numbers, upload the file again with decimalMark "point"`,
    };
  }
}
