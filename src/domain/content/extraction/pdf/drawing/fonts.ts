// What the glyphs of a font mean.
import { codePoint } from 'dingbat-to-unicode';
import { TICKED, UNKNOWN, UNTICKED } from './drawing.js';

/** The fields that we use of a glyph of PDF.js. */
export interface Glyph {
  unicode: string;
  originalCharCode: number;
  width: number;
  isSpace: boolean;
  vmetric?: number[];
}

/** The fields that we use of a font of PDF.js. */
export interface FontData {
  name?: string;
  fontMatrix?: number[];
  bbox?: number[];
  vertical?: boolean;
  isType3Font?: boolean;
}

/** Ligatures, and the joined forms of Hebrew and Arabic letters. */
const PRESENTATION_FORMS = /[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]/g;
const MEANINGLESS = /[\p{Cc}\p{Co}\p{Cs}\ufffd-\uffff]/u;
/** Where TeX's fonts keep their ligatures. As bitmaps they do not name their glyphs. */
const TEX_LIGATURES = ['ff', 'fi', 'fl', 'ffi', 'ffl'];
const MONOSPACE = /mono(?!type)|courier|consol|menlo|typewriter|cmtt|sftt|nimbusmon|lettergothic/i;

export const RIGHT_TO_LEFT = /[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff]/;

export class Font {
  readonly name: string;
  readonly isMonospace: boolean;
  /** The width of a unit of its glyphs, at size 1. */
  readonly unit: number;
  private readonly meanings = new Map<number, string>();
  private readonly symbols: string | undefined;
  private glyphs = 0;
  private controlCodes = 0;
  private isMapped = false;

  constructor(readonly data: FontData) {
    this.name = (data.name ?? '').replace(/^[A-Z]{6}\+/, '');
    this.isMonospace = MONOSPACE.test(this.name);
    this.unit = data.fontMatrix?.[0] ?? 0.001;
    const [, family, number] = /(wingdings|webdings|symbol)[ -]?([23])?/i.exec(this.name) ?? [];
    this.symbols = number ? `${family} ${number}` : family;
  }

  /** The height of its letters at size 1, which only a Type 3 font is free to choose. */
  heightOf(glyph: Glyph): number {
    const { isType3Font, bbox: [, low = 0, , high = 0] = [], fontMatrix } = this.data;
    if (!isType3Font || this.unit < 0.002) return 1;
    const height = Math.abs((high - low) * fontMatrix![3]!) || glyph.width * this.unit * 2;
    return height > 0.5 && height < 2 ? 1 : height || 1;
  }

  /** The glyph's text as shown from left to right, or a space. */
  read(glyph: Glyph): string {
    const code = glyph.originalCharCode;
    let meaning = this.meanings.get(code);
    if (meaning === undefined) {
      this.meanings.set(code, (meaning = this.meaningOf(glyph)));
      this.isMapped ||= glyph.unicode !== String.fromCharCode(code);
    }
    this.glyphs++;
    if (code < 32 && meaning === UNKNOWN) this.controlCodes++;
    return meaning;
  }

  /**
   * Whether its text is noise. Without a map to Unicode, PDF.js takes the number of a glyph for its
   * character. That shows in the many control codes among them.
   */
  get isUnmapped(): boolean {
    return !this.isMapped && this.controlCodes > Math.max(1, this.glyphs * 0.04);
  }

  private meaningOf({ unicode, originalCharCode: code }: Glyph): string {
    const point = unicode.codePointAt(0) ?? 0;
    const isPrivate = point >> 8 === 0xf0;
    if (this.symbols && (isPrivate || (point < 256 && /dings/i.test(this.symbols)))) {
      unicode = codePoint(this.symbols, point & 0xff)?.string ?? unicode;
    }
    if (this.data.isType3Font && point === code && code < 32) {
      unicode = TEX_LIGATURES[(code & 15) - 11] ?? unicode;
    }
    // Fonts from before the rupee sign had a code show it in place of the grave accent.
    if (unicode === '`' && /rupee/i.test(this.name)) return '₹';
    if (/^\s+$/.test(unicode)) return ' ';
    if (/^[☑☒🗹🗷⌧⊠]$/u.test(unicode)) return TICKED;
    if (/^[☐🞎]$/u.test(unicode)) return UNTICKED;
    if (MEANINGLESS.test(unicode)) return UNKNOWN;
    const text = unicode
      .trim()
      .replace(PRESENTATION_FORMS, (form) => form.normalize('NFKC').trim())
      .replace(/[\u200b\u200e\u200f\u202a-\u202e\ufeff]/g, '')
      // A soft hyphen that is drawn is a hyphen.
      .replace(/[\u00ad\u2010\u2011]/g, '-');
    return RIGHT_TO_LEFT.test(text) ? Array.from(text).reverse().join('') : text;
  }
}
