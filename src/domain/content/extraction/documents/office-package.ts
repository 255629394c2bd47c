// The XML parts of a Word or PowerPoint file, and the relationships between them.
import { posix } from 'node:path';
import type { Archive } from '../archive.js';
import { childElements, type Element, parseXml } from '../markup.js';

interface Relationship {
  /** The last word of its type, such as `chart`. */
  type: string;
  /** The path of the ZIP member that it points to. */
  member: string;
}

export interface Part {
  root: Element;
  /** By id. Those that point outside the file are left out. */
  related: Map<string, Relationship>;
}

/** The usual prefix of each namespace, in its transitional and its strict form. */
const PREFIXES: [RegExp, string][] = [
  [/wordprocessingml\/(?:2006\/)?main$/, 'w'],
  [/presentationml\/(?:2006\/)?main$/, 'p'],
  [/drawingml\/(?:2006\/)?main$/, 'a'],
  [/drawingml\/(?:2006\/)?chart$/, 'c'],
  [/officeDocument\/(?:2006\/)?math$/, 'm'],
  [/officeDocument\/(?:2006\/)?relationships$/, 'r'],
  [/markup-compatibility\/2006$/, 'mc'],
];

/** Gives elements and attributes the usual prefixes, which a few programs do not use. */
function normalizePrefixes(node: Element, outer: Map<string, string>): void {
  let renamed = outer;
  for (const name in node.attributes) {
    if (!name.startsWith('xmlns')) continue;
    const usual = PREFIXES.find(([uri]) => uri.test(node.attributes[name]!))?.[1];
    const prefix = name.slice('xmlns:'.length);
    if ((usual ?? prefix) !== (renamed.get(prefix) ?? prefix)) {
      renamed = new Map(renamed).set(prefix, usual ?? prefix);
    }
  }
  if (renamed.size > 0) {
    const rename = (name: string): string => {
      const colon = name.indexOf(':');
      const usual = renamed.get(name.slice(0, Math.max(colon, 0)));
      return usual ? `${usual}:${name.slice(colon + 1)}` : name;
    };
    node.name = rename(node.name);
    node.attributes = Object.fromEntries(
      Object.entries(node.attributes).map(([key, value]) => [
        key.includes(':') ? rename(key) : key,
        value,
      ]),
    );
  }
  for (const inner of node.children)
    if (typeof inner !== 'string') normalizePrefixes(inner, renamed);
}

export async function relationshipsOf(archive: Archive, member: string): Promise<Part['related']> {
  const folder = posix.dirname(member);
  const name = posix.join(folder, '_rels', `${posix.basename(member)}.rels`);
  const all = archive.has(name) ? childElements(parseXml(await archive.text(name))) : [];
  return new Map(
    all.flatMap(({ attributes: { Id = '', Type = '', Target = '' } }) => {
      const target = posix.resolve('/', folder, Target).slice(1);
      return archive.has(target) ? [[Id, { type: posix.basename(Type), member: target }]] : [];
    }),
  );
}

export async function readPart(archive: Archive, member: string): Promise<Part> {
  const root = parseXml(await archive.text(member));
  normalizePrefixes(root, new Map());
  return { root, related: await relationshipsOf(archive, member) };
}

export function membersOfType(related: Part['related'], type: string): string[] {
  return [...related.values()].flatMap((other) => (other.type === type ? other.member : []));
}

export async function readMainPart(archive: Archive, usualName: string): Promise<Part> {
  const [member = usualName] = membersOfType(await relationshipsOf(archive, ''), 'officeDocument');
  return readPart(archive, member);
}

/** Of content that is stored twice, for newer and for older programs, the newer. */
export function shownChildren(parent: Element): Element[] {
  const children = childElements(parent);
  return parent.name === 'mc:AlternateContent' ? children.slice(0, 1) : children;
}
