// The numbers that lists show. Formats have the names that Word gives them.

/** One level of a list's definition. */
export interface ListLevel {
  start: number;
  /** `bullet`, `none`, or a format of numbers. */
  format: string;
  /** The marker, in which `%1` stands for the number of the first level, and so on. */
  template: string;
  /** Shows the numbers of all levels as digits. */
  isLegal?: boolean;
  /** Only items at a depth below this restart it. By default, any item above it does. */
  restartsBelow?: number;
}

const LATIN = 'abcdefghijklmnopqrstuvwxyz';
const RUSSIAN = 'абвгдежзиклмнопрстуфхцчшщэюя';
const ALPHABETS = new Map([
  ['lowerLetter', LATIN],
  ['upperLetter', LATIN.toUpperCase()],
  ['russianLower', RUSSIAN],
  ['russianUpper', RUSSIAN.toUpperCase()],
  ['hebrew2', 'אבגדהוזחטיכלמנסעפצקרשת'],
  ['arabicAlpha', 'أبتثجحخدذرزسشصضطظعغفقكلمنهوي'],
  ['ganada', '가나다라마바사아자차카타파하'],
  ['aiueoFullWidth', 'アイウエオカキクケコサシスセソタチツテトナニヌネノ'],
  ['ideographTraditional', '甲乙丙丁戊己庚辛壬癸'],
  ['decimalEnclosedCircle', '①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳'],
]);
const ROMAN = Object.entries({
  M: 1000, CM: 900, D: 500, CD: 400, C: 100, XC: 90, L: 50, XL: 40, X: 10, IX: 9, V: 5, IV: 4, I: 1,
}); // prettier-ignore
const HAN_DIGITS = '〇一二三四五六七八九';
/** Formats by the way that HTML and OpenDocument name them: their first number. */
const FORMATS_BY_SAMPLE = new Map([
  ['a', 'lowerLetter'],
  ['A', 'upperLetter'],
  ['i', 'lowerRoman'],
  ['I', 'upperRoman'],
  ['一', 'chineseCounting'],
  ['①', 'decimalEnclosedCircle'],
  ['', 'none'],
]);
const MAX_SPELLED = 3999;

export function formatLike(sample: string): string {
  return FORMATS_BY_SAMPLE.get(sample.slice(0, 1)) ?? 'decimal';
}

function roman(number: number): string {
  const [symbol, value] = ROMAN.find(([, least]) => number >= least) ?? [];
  return symbol ? symbol + roman(number - value!) : '';
}

function han(number: number): string {
  const [tens, ones] = [Math.floor(number / 10), number % 10];
  return `${tens > 1 ? HAN_DIGITS[tens] : ''}${tens ? '十' : ''}${ones ? HAN_DIGITS[ones] : ''}`;
}

/** A format that is not known gives digits, which still name the right item. */
export function formatNumber(number: number, format: string): string {
  if (format === 'none' || format === 'bullet') return '';
  if (format === 'decimalZero') return String(number).padStart(2, '0');
  if (number < 1 || number > MAX_SPELLED) return String(number);
  if (format === 'upperRoman') return roman(number);
  if (format === 'lowerRoman') return roman(number).toLowerCase();
  if (/^(?:chinese|japanese|taiwanese)Counting/.test(format) && number < 100) return han(number);
  const letters = ALPHABETS.get(format);
  if (!letters) return String(number);
  return letters[(number - 1) % letters.length]!.repeat(Math.ceil(number / letters.length));
}

/** Counts the items of one list. */
export class ListCounter {
  private readonly numbers: (number | undefined)[] = [];

  /** The marker of the next item at a depth, or undefined for a bullet. `number` restarts it. */
  next(levels: (ListLevel | undefined)[], depth: number, number?: number): string | undefined {
    const { numbers } = this;
    const startOf = (at: number): number => levels[at]?.start ?? 1;
    for (let above = 0; above < depth; above++) numbers[above] ??= startOf(above);
    numbers[depth] = number ?? (numbers[depth] ?? startOf(depth) - 1) + 1;
    for (let below = depth + 1; below < numbers.length; below++) {
      if (depth < (levels[below]?.restartsBelow ?? below)) numbers[below] = undefined;
    }
    const level = levels[depth];
    if (!level || level.format === 'bullet') {
      numbers[depth] = undefined;
      return undefined;
    }
    const marker = level.template.replace(/%(\d)/g, (_, digit: string) => {
      const at = Number(digit) - 1;
      const format = level.isLegal && at < depth ? 'decimal' : levels[at]?.format;
      return formatNumber(numbers[at] ?? startOf(at), format ?? 'decimal');
    });
    return marker.trim();
  }
}
