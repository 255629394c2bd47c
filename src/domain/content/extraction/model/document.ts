// What a reader makes of a document. Readers say what is there, and only the renderer decides how
// it is written.
import type { Locator } from '../../../../contract/tools/locator.js';
import type { Heading } from '../markdown-outline.js';

export interface Marks {
  script?: 'super' | 'sub';
  struck?: boolean;
  /** Not shown to someone who opens the document. It is left out, with a warning. */
  hidden?: boolean;
}

export interface Run extends Marks {
  text: string;
}

interface CheckBox extends Marks {
  ticked: boolean;
}

export type Inline = string | Run | CheckBox;

/** Runs of spaces and tabs count as one space. `\n` is a line break. */
export type Text = string | Inline[];

export interface Cell {
  blocks: Block[];
  colSpan?: number;
  rowSpan?: number;
}

export interface Table {
  kind: 'table';
  /** As in HTML: a place that a merged cell covers has no cell, and an empty cell is `''`. */
  rows: (string | Cell)[][];
  /** Leave it out if the format does not say. The header is then guessed. */
  headerRows?: number;
}

/** Text that is kept exactly: plain text, Markdown or source code. */
export interface Verbatim {
  kind: 'verbatim';
  text: string;
  isMarkdown?: boolean;
  /** Where to cut text that is not Markdown, and what to call each piece. */
  headings?: Heading[];
  /** The line of the file that it starts on. Its chunks are then cited by line. */
  startLine?: number;
}

export type Block =
  | { kind: 'heading'; level: number; text: Text }
  | { kind: 'paragraph'; text: Text; isQuoted?: boolean; seconds?: [start: number, end: number] }
  /**
   * An item of a list, at a depth from 0. `marker` is its number as shown, such as `2.1` or `(a)`;
   * without one it has a bullet, and with `''` it continues the item above.
   */
  | { kind: 'item'; depth: number; marker?: string; text: Text }
  | { kind: 'code'; code: Text; language?: string }
  | Table
  | Verbatim;

/** A page, a slide or a message, or else the whole document. No chunk crosses a section. */
export interface Section {
  blocks: Block[];
  locator?: Pick<Locator, 'page' | 'slide' | 'ocr'>;
  /** The `sectionHeader` of all its chunks. Without it, headings carry over from earlier sections. */
  title?: string;
}

export interface Document {
  sections: Section[];
  /** A singular noun, such as `picture`, for each thing that the reader left out. */
  unread?: string[];
  warnings?: string[];
  /** Set if it has no structure that is written as Markdown. */
  isPlainText?: boolean;
}

export function paragraph(text: Text): Block {
  return { kind: 'paragraph', text };
}
