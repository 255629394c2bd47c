import { Parser } from 'htmlparser2';
import { lineAt } from './decode-text.js';
import { UnreadableFileError } from './extracted.js';
import { checkNesting } from './limits.js';

export interface Element {
  name: string;
  attributes: Record<string, string>;
  children: Node[];
}

export type Node = Element | string;

const NO_ATTRIBUTES = Object.freeze({});

export function element(name: string, children: Node[] = []): Element {
  return { name, attributes: NO_ATTRIBUTES, children };
}

/** Returns the root. The parser ignores DTDs, so it never expands or fetches a declared entity. */
export function parseXml(text: string): Element {
  const [root, ...others] = childElements(parse(text, true));
  if (!root) throw new UnreadableFileError('The file is not XML: it has no element.');
  return others.length === 0 ? root : element('', [root, ...others]);
}

export function parseHtml(text: string): Element {
  return parse(text, false);
}

function parse(text: string, xmlMode: boolean): Element {
  const open = [element('')];
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        const opened = element(name);
        if (Object.keys(attributes).length > 0) opened.attributes = attributes;
        open.at(-1)!.children.push(opened);
        checkNesting(open.push(opened) - 1);
      },
      ontext(data) {
        const { children } = open.at(-1)!;
        const last = children.at(-1);
        if (typeof last === 'string') children[children.length - 1] = last + data;
        else children.push(data);
      },
      onclosetag(name, isImplied) {
        const isEmptyTag = text[parser.endIndex - 1] === '/' && open.at(-1)!.children.length === 0;
        if (xmlMode && isImplied && !isEmptyTag) {
          throw new UnreadableFileError(
            `The XML is damaged or incomplete: <${name}> is still open on line ${lineAt(text, parser.startIndex)}.`,
          );
        }
        if (open.length === 1) return;
        // Copying drops the array's spare capacity, which is most of the memory of a large tree.
        const closed = open.pop()!;
        closed.children = closed.children.slice();
      },
    },
    { xmlMode, recognizeSelfClosing: true },
  );
  if (!xmlMode) keepEndTagsInTables(parser, text, open);
  parser.end(text);
  return open[0]!;
}

/** As in a browser, a stray end tag in a table, such as `</div>`, closes nothing around the table. */
function keepEndTagsInTables(parser: Parser, text: string, open: Element[]): void {
  const close = parser.onclosetag.bind(parser);
  parser.onclosetag = (start, end) => {
    const name = text.slice(start, end).toLowerCase();
    const at = open.findLastIndex((each) => each.name === name);
    const isOutside = at >= 0 && open.slice(at + 1).some((each) => each.name === 'table');
    // The end of a cell does close a table that was left open in it.
    if (!isOutside || /^t(?:able|[dhr])$/.test(name)) close(start, end);
  };
}

export function childElements(parent: Element | undefined, name?: string): Element[] {
  return (parent?.children ?? []).filter(
    (child): child is Element => typeof child !== 'string' && (!name || child.name === name),
  );
}

/** The first child with the first name, its first child with the second name, and so on. */
export function childAt(parent: Element | undefined, ...path: string[]): Element | undefined {
  let found = parent;
  for (const name of path) {
    found = found?.children.find(
      (child): child is Element => typeof child !== 'string' && child.name === name,
    );
  }
  return found;
}

/** The outermost descendants with one of the names, in order. */
export function findAll(parent: Element, ...names: string[]): Element[] {
  return childElements(parent).flatMap((child) =>
    names.includes(child.name) ? [child] : findAll(child, ...names),
  );
}

export function textOf(node: Node | undefined = ''): string {
  return typeof node === 'string' ? node : node.children.map((child) => textOf(child)).join('');
}
