// Finds the definitions in source code by their first lines and their indentation, as Git does for
// the titles of a diff. That needs no grammar for each language, and a mistake only moves a cut.
import type { Heading } from '../markdown-outline.js';

const EXTENSIONS = new Set(
  `bash c cc cjs cpp cs cts cxx dart ex exs go groovy h hh hpp java jl js jsx kt kts lua mjs mts php
  pl pm proto ps1 py pyi r rb rs scala sh sql svelte swift ts tsx vue zig zsh`.split(/\s+/),
);
const NAME = String.raw`(?<name>[\p{L}_$~][\p{L}\p{N}_$]*(?:(?:::|\.)[\p{L}\p{N}_$~]+)*)`;
const MODIFIERS = String.raw`(?:(?:export|default|declare|pub(?:\(\w+\))?|public|private|protected|internal|static|final|abstract|sealed|open|override|async|suspend|unsafe|extern|const|inline|data|case|enum|partial|local|readonly|typedef) ){0,6}`;
const pattern = (source: string, flags = ''): RegExp => new RegExp(`^${source}`, `u${flags}`);

/** Definitions that hold others. */
const CONTAINER = pattern(
  String.raw`${MODIFIERS}(?:class|struct|interface|trait|enum|record|object|protocol|extension|module|mod|namespace|defmodule|message|service|impl(?:<[^>]*>)?(?: \S+ for)?) ${NAME}(?![\p{L}\p{N}_$]| ?\*| \w+ ?[(=;,[])`,
);
const DEFINITIONS = [
  pattern(
    String.raw`${MODIFIERS}(?:def|defp|fn|fun|func|function\*?|sub|type) (?:<[^>]*> )?(?:\(\w* ?\*?(?<owner>\w+)[^)]*\) )?${NAME}`,
  ),
  pattern(
    String.raw`(?:(?:export|const|let|var|private|static|readonly) ){0,3}${NAME}(?:: [^=]+)? (?:=|<-) (?:async )?(?:function\b|(?:\(.*\)(?:: .+)?|\w+) =>|\($)`,
  ),
  pattern(
    String.raw`create (?:or replace )?(?:\w+ )?(?:table|view|function|procedure|trigger) (?:if not exists )?["\x60[]?${NAME}`,
    'i',
  ),
  // A function or a method of the C family, which has no keyword.
  pattern(
    String.raw`(?:[\w<>[\],.?*&:@]+ ){0,8}[*&#]*${NAME} ?(?:<[^()]*>)?\((?!.*(?:;|=> \{|function ?\(.*)$)`,
  ),
];
const STATEMENT =
  /^(?:if|else|elif|for|foreach|while|switch|catch|return|with|using|new|await|throw|assert|import|from)\b/;
/** Comments, decorators and attributes, which belong to the definition below them. */
const PREAMBLE = /^(?:\/\/|\/\*|\*|#(?!include|define|endif)|--|@|\[\w|template\b)/;
/** Lines that go on with a definition at its own indentation. */
const CONTINUATION = /^(?:[{})\]>]|end\b|where\b|(?:public|private|protected):)/;
const LONG_TEXT = /^[ \t]*\/\*[^]*?(?:\*\/|$(?![^]))|("""|''')[^]*?(?:\1|$(?![^]))/gm;
const MAX_LINE_LENGTH = 250;

export function isSourceCode(extension: string): boolean {
  return EXTENSIONS.has(extension);
}

/** `following` is the code after the line. A call looks like a definition, but opens no block. */
function definitionOf(
  line: string,
  following: string,
): { name: string; isContainer: boolean } | undefined {
  if (line.length > MAX_LINE_LENGTH || STATEMENT.test(line)) return undefined;
  const container = CONTAINER.exec(line)?.groups?.name;
  if (container) return { name: container, isContainer: true };
  for (const definition of DEFINITIONS) {
    const { owner, name } = definition.exec(line)?.groups ?? {};
    if (!name) continue;
    const needsBlock = definition === DEFINITIONS.at(-1);
    if (
      needsBlock &&
      !/^[^;{]*\)[^;(){=]*(?:\n\s*)?\{/.test(
        `${line}\n${following}`.replace(/\{[^{};]*\}(?=[:,)])/g, ''),
      )
    )
      break;
    return { name: owner ? `${owner}.${name}` : name, isContainer: false };
  }
  return undefined;
}

/** A heading where each definition starts, such as `Kiln.fire`, and one where it has ended. */
export function outlineCode(code: string): Heading[] {
  // Block comments and long strings become comment lines of the same length.
  const masked = code.replace(LONG_TEXT, (text) => text.replace(/\S/g, '*'));
  const headings: Heading[] = [];
  const open: { name: string; isContainer: boolean; indent: number }[] = [];
  let preamble: { start: number; end: number } | undefined;
  for (const { index, 0: whole } of masked.matchAll(/^.+/gm)) {
    const [line, end] = [whole.trim(), index + whole.length];
    if (!line) continue;
    const start = preamble?.end === index - 1 ? preamble.start : index;
    preamble = PREAMBLE.test(line) ? { start, end } : undefined;
    if (preamble || CONTINUATION.test(line)) continue;
    const indent = whole.length - whole.trimStart().length;
    const depth = open.length;
    while (open.length > 0 && open.at(-1)!.indent >= indent) open.pop();
    const hasEnded = open.length < depth;
    const found =
      open.at(-1)?.isContainer === false
        ? undefined
        : definitionOf(line, masked.slice(end + 1, end + 600));
    if (found) open.push({ ...found, indent });
    if (found || hasEnded)
      headings.push({ start, end: start, title: open.map(({ name }) => name).join('.') });
  }
  return headings;
}
