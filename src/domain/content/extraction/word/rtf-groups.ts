// Parses RTF into its groups, and decodes their text.
import iconv from 'iconv-lite';
import { Tokenize } from 'rtf-stream-parser';
import { isSymbolFont, symbolText } from '../documents/symbols.js';
import { UnreadableFileError } from '../extracted.js';
import { checkNesting } from '../limits.js';

export interface Control {
  word: string;
  param?: number;
}

export interface Group {
  /** Its first control word, which may name a destination. */
  name: string;
  /** Begins with `\*`: a reader that does not know its name skips it. */
  isOptional: boolean;
  children: (Group | Control | string)[];
}

interface Token extends Partial<Control> {
  type: number;
  data?: Buffer;
}

interface Font {
  name: string;
  codePage?: number;
}

const [GROUP_START, GROUP_END] = [0, 1];
const BINARY = /^(?:pict|objdata|themedata|datastore|colorschememapping|datafield)$/;
const SYMBOLS = new Map(
  Object.entries({
    '\\': '\\', '{': '{', '}': '}', tab: '\t', '~': ' ', _: '-', line: '\n', emdash: '—', endash: '–',
    bullet: '•', lquote: '‘', rquote: '’', ldblquote: '“', rdblquote: '”', emspace: ' ', enspace: ' ',
    qmspace: ' ',
  }),
); // prettier-ignore
/** Windows code pages by the number after \fcharset. */
const CODE_PAGES: Record<number, number> = {
  77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258,
  177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250,
}; // prettier-ignore
const CHARACTER_SETS = new Map([['mac', 10000], ['pc', 437], ['pca', 850]]); // prettier-ignore

class RtfParser {
  readonly root: Group = { name: '', isOptional: false, children: [] };
  /** `fallbackLength` characters follow each Unicode escape, for readers that lack Unicode. */
  readonly open = [{ group: this.root, font: -1, fallbackLength: 1, isFontTable: false }];
  private readonly fonts = new Map<number, Font>();
  private defaultFont = -1;
  private codePage = 1252;
  private toSkip = 0;
  /** Bytes that wait for the next other token, as one character may span several escapes. */
  private undecoded: Buffer[] = [];

  add({ type, word = '', param, data }: Token): void {
    const state = this.open.at(-1)!;
    if (data) {
      if (word === 'bin' || BINARY.test(state.group.name)) return;
      this.undecoded.push(data.subarray(this.toSkip));
      this.toSkip = Math.max(0, this.toSkip - data.length);
      return;
    }
    this.decode();
    this.toSkip = 0;
    if (type === GROUP_START) {
      const group = { name: '', isOptional: false, children: [] };
      state.group.children.push(group);
      checkNesting(this.open.push({ ...state, group }));
    } else if (type !== GROUP_END) this.control(word, param);
    else if (this.open.length > 1) this.open.pop();
  }

  private decode(): void {
    if (this.undecoded.length === 0) return;
    const state = this.open.at(-1)!;
    const font = this.fonts.get(state.font < 0 ? this.defaultFont : state.font);
    const bytes = Buffer.concat(this.undecoded.splice(0));
    if (state.isFontTable) {
      if (font && !state.group.isOptional)
        font.name += bytes.toString('latin1').replace(/;.*/s, '');
    } else if (isSymbolFont(font?.name.trim())) this.write(bytes.toString('latin1'));
    else this.write(iconv.decode(bytes, `cp${font?.codePage ?? this.codePage}`));
  }

  private write(text: string): void {
    const { group, font } = this.open.at(-1)!;
    if (group !== this.root)
      group.children.push(symbolText(text, this.fonts.get(font)?.name.trim()));
  }

  private control(word: string, param: number | undefined): void {
    const state = this.open.at(-1)!;
    const { group } = state;
    if (word === '*') group.isOptional ||= group.children.length === 0;
    else if (SYMBOLS.has(word)) this.write(SYMBOLS.get(word)!);
    else if (word === 'u') {
      this.write(String.fromCharCode(param ?? 0xfffd));
      this.toSkip = state.fallbackLength;
    } else if (group.children.push({ word, param }) === 1) group.name = word;

    if (word === 'fonttbl') state.isFontTable = true;
    else if (word === 'uc') state.fallbackLength = Math.max(param ?? 1, 0);
    else if (word === 'deff') this.defaultFont = param ?? -1;
    else if (word === 'plain') state.font = -1;
    else if (word === 'ansicpg' && iconv.encodingExists(`cp${param}`)) this.codePage = param!;
    else if (CHARACTER_SETS.has(word)) this.codePage = CHARACTER_SETS.get(word)!;
    else if (word === 'f') {
      state.font = param ?? -1;
      if (state.isFontTable) this.fonts.set(state.font, { name: '' });
    } else if (word === 'fcharset' && this.fonts.has(state.font)) {
      this.fonts.get(state.font)!.codePage = CODE_PAGES[param ?? 0];
    }
  }
}

export async function parseRtf(bytes: Buffer): Promise<Group> {
  const parser = new RtfParser();
  for await (const token of new Tokenize().end(bytes)) parser.add(token as Token);
  if (parser.open.length > 1) {
    throw new UnreadableFileError('The file is damaged or incomplete: its end is missing.');
  }
  return parser.root;
}

export function groupsOf({ children }: Group): Group[] {
  return children.filter((child) => typeof child !== 'string' && 'children' in child);
}

/** The outermost groups of a name inside a group. */
export function findGroups(parent: Group, name: string): Group[] {
  return groupsOf(parent).flatMap((group) =>
    group.name === name ? group : findGroups(group, name),
  );
}

/** The number after a control word that is directly in the group. */
export function paramOf({ children }: Group, word: string): number | undefined {
  const controls = children.filter((child) => typeof child !== 'string' && 'word' in child);
  return controls.find((control) => control.word === word)?.param;
}

export function textIn({ children }: Group): string {
  const texts = children.map((child) => {
    if (typeof child === 'string') return child;
    return 'children' in child && !child.isOptional ? textIn(child) : '';
  });
  return texts.join('');
}
