// The list definitions of a Word 97-2003 file.
import type { ListLevel } from '../documents/numbering.js';
import { type DocFile, readString } from './doc-file.js';
import { type WordList, WordLists } from './lists.js';

const FORMATS: Record<number, string> = {
  1: 'upperRoman', 2: 'lowerRoman', 3: 'upperLetter', 4: 'lowerLetter', 11: 'japaneseCounting',
  18: 'decimalEnclosedCircle', 20: 'aiueoFullWidth', 22: 'decimalZero', 23: 'bullet', 24: 'ganada',
  30: 'ideographTraditional', 37: 'chineseCounting', 39: 'chineseCounting', 46: 'arabicAlpha',
  47: 'hebrew2', 58: 'russianLower', 59: 'russianUpper', 255: 'none',
}; // prettier-ignore
const [DEFINITION_SIZE, LEVEL_SIZE, USE_SIZE] = [28, 28, 16];

/** A level, an LVL, and the offset behind it. */
function parseLevel(table: Buffer, at: number): [ListLevel, end: number] {
  const flags = table[at + 5]!;
  const [text, end] = readString(table, at + LEVEL_SIZE + table[at + 24]! + table[at + 25]!);
  const level = {
    start: table.readInt32LE(at),
    format: FORMATS[table[at + 4]!] ?? 'decimal',
    // oxlint-disable-next-line no-control-regex
    template: text.replace(/[\0-\x08]/g, (depth) => `%${depth.charCodeAt(0) + 1}`),
    isLegal: (flags & 0x4) !== 0,
    restartsBelow: flags & 0x8 ? table[at + 26] : undefined,
  };
  return [level, end];
}

function parseDefinitions(table: Buffer): Map<string, ListLevel[]> {
  const definitions = new Map<string, ListLevel[]>();
  const count = table.length < 2 ? 0 : table.readUInt16LE(0);
  let at = 2 + count * DEFINITION_SIZE;
  for (let index = 0; index < count; index++) {
    const start = 2 + index * DEFINITION_SIZE;
    const levels: ListLevel[] = [];
    const depths = table[start + 26]! & 1 ? 1 : 9;
    for (let depth = 0; depth < depths; depth++) [levels[depth], at] = parseLevel(table, at);
    definitions.set(String(table.readUInt32LE(start)), levels);
  }
  return definitions;
}

export function readDocLists(file: DocFile): WordLists {
  const definitions = parseDefinitions(file.table('lists', true));
  const table = file.table('listUses');
  const count = table.length < 4 ? 0 : table.readUInt32LE(0);
  const lists = new Map<string, WordList>();
  let at = 4 + count * USE_SIZE;
  for (let index = 0; index < count; index++) {
    const start = 4 + index * USE_SIZE;
    const definitionId = String(table.readUInt32LE(start));
    const levels = [...(definitions.get(definitionId) ?? [])];
    const restarts = new Map<number, number>();
    at += 4;
    for (let overrides = table[start + 12]!; overrides > 0; overrides--) {
      const [number, flags] = [table.readInt32LE(at), table[at + 4]!];
      const [depth, hasStart, hasLevel] = [flags & 0xf, flags & 0x10, flags & 0x20];
      at += 8;
      if (hasLevel) [levels[depth], at] = parseLevel(table, at);
      if (hasStart) restarts.set(depth, hasLevel ? levels[depth]!.start : number);
    }
    lists.set(String(index + 1), { definitionId, levels, restarts });
  }
  return new WordLists(lists);
}
