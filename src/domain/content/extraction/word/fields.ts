// Word's fields: an instruction, which is not shown, and its latest result, which is.
import { symbolText } from '../documents/symbols.js';
import type { Inline, Marks } from '../model/document.js';

/** The state of a field of a form: a tick, or the chosen entry of a list. */
export type FormValue = { ticked: boolean } | { text: string };

interface Field {
  instruction: string;
  isInResult: boolean;
  hasResult: boolean;
  form?: FormValue;
}

const RUBY = /^EQ\b.{0,200}?\\o ?(?:\\a[a-z] ?)?\(\\s ?\\up ?\d+ ?\(([^()]*)\)[,;](.*)\)$/is;
const SYMBOL = /^SYMBOL +(\w+)(?:.{0,100}?\\f +"([^"]+)")?/i;

/** The fields that are open at a place in the text. They nest, and may span paragraphs. */
export class Fields {
  private readonly open: Field[] = [];
  private openInstructions = 0;

  constructor(private readonly unread: string[]) {}

  begin(form?: FormValue): void {
    this.open.push({ instruction: '', isInResult: false, hasResult: false, form });
    this.openInstructions++;
  }

  setForm(form: FormValue | undefined): void {
    const field = this.open.at(-1);
    if (field) field.form ??= form;
  }

  /** Ends the instruction. */
  separate(): void {
    const field = this.open.at(-1);
    if (!field || field.isInResult) return;
    field.isInResult = true;
    this.openInstructions--;
  }

  /** Takes note of some text, and says whether it is shown. */
  shows(text: string): boolean {
    const field = this.open.at(-1);
    if (!field) return true;
    if (!field.isInResult) field.instruction += text;
    else if (text.trim()) field.hasResult = true;
    return this.openInstructions === 0 && !field.form;
  }

  /** Closes a field, and returns what it shows without having stored a result. */
  end(marks: Marks): Inline[] {
    this.separate();
    const field = this.open.pop();
    if (!field || this.openInstructions > 0) return [];
    if (field.form) return [{ ...marks, ...field.form }];
    return field.hasResult ? [] : [{ ...marks, text: this.textOf(field.instruction.trim()) }];
  }

  private textOf(instruction: string): string {
    const [, reading, base] = RUBY.exec(instruction) ?? [];
    if (base) return `${base}(${reading})`;
    const [, code, font] = SYMBOL.exec(instruction) ?? [];
    if (code) return symbolText(String.fromCharCode(Number(code)), font);
    if (/^EQ\b/i.test(instruction)) this.unread.push('equation');
    if (/^(?:LISTNUM|AUTONUM)/i.test(instruction)) this.unread.push('automatic number');
    return /^(?:MACRO|GOTO)BUTTON +\S+ +(.*)/is.exec(instruction)?.[1] ?? '';
  }
}
