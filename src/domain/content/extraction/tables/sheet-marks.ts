// What is hidden or struck out in a sheet. The library leaves most of this out.
import { utils, type WorkBook } from '@e965/xlsx';
import type { Archive } from '../archive.js';
import { relationshipsOf } from '../documents/office-package.js';
import { childElements, type Element, parseXml } from '../markup.js';

/** A first and a last index, from 0. */
export type Range = [first: number, last: number];

export interface SheetMarks {
  isHidden: boolean;
  hiddenRows: Range[];
  hiddenColumns: Range[];
  /** Addresses such as "B2". */
  struck: Set<string>;
}

const STYLES = 'xl/styles.xml';
const XLSX_WORKBOOK = 'xl/workbook.xml';
const ODS_CONTENT = 'content.xml';

function attribute(tag: string, name: string): string | undefined {
  return new RegExp(`[\\s:]${name}=["']([^"']*)`).exec(tag)?.[1];
}

export function isSwitchedOn(property: Element | undefined): boolean {
  return property !== undefined && !['0', 'false'].includes(property.attributes.val ?? '');
}

/** Whether `readMarks` reads the marks from the archive, so that the library need not. */
export function hasMarksInXml(archive: Archive | undefined): boolean {
  return archive !== undefined && (archive.has(XLSX_WORKBOOK) || archive.has(ODS_CONTENT));
}

/** The marks of each sheet, in order. */
export async function readMarks(workbook: WorkBook, archive?: Archive): Promise<SheetMarks[]> {
  const hiddenIn = (lines: ({ hidden?: boolean } | undefined)[] = []): Range[] =>
    lines.flatMap((line, at): Range[] => (line?.hidden ? [[at, at]] : []));
  const marks = workbook.SheetNames.map((name, at) => ({
    isHidden: Boolean(workbook.Workbook?.Sheets?.[at]?.Hidden),
    hiddenRows: hiddenIn(workbook.Sheets[name]?.['!rows']),
    hiddenColumns: hiddenIn(workbook.Sheets[name]?.['!cols']),
    struck: new Set<string>(),
  }));
  if (archive?.has(ODS_CONTENT)) addOdsMarks(marks, await archive.text(ODS_CONTENT));
  else if (archive?.has(XLSX_WORKBOOK)) await addXlsxMarks(marks, workbook, archive);
  return marks;
}

/** The indexes of the cell styles whose font is struck out. */
async function struckStyles(archive: Archive): Promise<Set<string>> {
  const xml = archive.has(STYLES) ? await archive.text(STYLES) : '';
  if (!xml.includes('<strike')) return new Set();
  const root = parseXml(xml);
  const fonts = childElements(childElements(root, 'fonts')[0]);
  const isStruck = ({ attributes }: Element): boolean =>
    isSwitchedOn(childElements(fonts[Number(attributes.fontId)], 'strike')[0]);
  const styles = childElements(childElements(root, 'cellXfs')[0]);
  return new Set(styles.flatMap((style, at) => (isStruck(style) ? [String(at)] : [])));
}

// A sheet's XML is searched, not parsed: its tree would take several times the memory of its cells.
async function addXlsxMarks(
  marks: SheetMarks[],
  workbook: WorkBook,
  archive: Archive,
): Promise<void> {
  const related = await relationshipsOf(archive, XLSX_WORKBOOK);
  const styles = await struckStyles(archive);
  for (const [at, { hiddenRows, hiddenColumns, struck }] of marks.entries()) {
    const { id } = (workbook.Workbook?.Sheets?.[at] ?? {}) as { id?: string };
    const path = related.get(id ?? '')?.member;
    if (!path) continue;
    const bytes = await archive.bytes(path);
    if (styles.size === 0 && !bytes.includes('hidden=')) continue;
    const xml = bytes.toString('latin1');
    for (const [tag, name] of xml.matchAll(
      /<(?:\w+:)?(row|col)\b[^<>]*\shidden=["'](?:1|true)[^<>]*>/g,
    )) {
      const [first, last] = name === 'row' ? ['r', 'r'] : ['min', 'max'];
      const range: Range = [Number(attribute(tag, first)) - 1, Number(attribute(tag, last)) - 1];
      (name === 'row' ? hiddenRows : hiddenColumns).push(range);
    }
    if (styles.size === 0) continue;
    for (const [tag, style] of xml.matchAll(/<c\b[^<>]*\ss="(\d+)"[^<>]*>/g)) {
      if (styles.has(style!)) struck.add(attribute(tag, 'r') ?? '');
    }
  }
}

function addOdsMarks(marks: SheetMarks[], xml: string): void {
  const stylesWith = (property: RegExp): Set<string | undefined> =>
    new Set(
      xml
        .slice(0, xml.indexOf('<office:body'))
        .split('<style:style')
        .filter((style) => property.test(style.split('</style:style')[0]!))
        .map((style) => attribute(style, 'name')),
    );
  const hiddenStyles = stylesWith(/table:display="false"/);
  const struck = stylesWith(/text-line-through-style="(?!none)/);
  const cells = struck.size > 0 ? '|-cell' : '';
  let [index, row, nextRow, column] = [-1, 0, 0, 0];
  for (const [tag, part] of xml.matchAll(
    new RegExp(`<table:(?:covered-)?table(-row|-column${cells})?(?=[\\s/>])[^<>]*>`, 'g'),
  )) {
    if (!part) [index, nextRow, column] = [index + 1, 0, 0];
    const sheet = marks[index];
    if (!sheet) return;
    const style = attribute(tag, 'style-name');
    const count = Number(/-repeated="(\d+)/.exec(tag)?.[1] ?? 1);
    const isHidden = /visibility="(?:collapse|filter)/.test(tag);
    if (!part) sheet.isHidden = hiddenStyles.has(style);
    else if (part === '-row') {
      [row, nextRow, column] = [nextRow, nextRow + count, 0];
      if (isHidden) sheet.hiddenRows.push([row, nextRow - 1]);
    } else {
      if (isHidden) sheet.hiddenColumns.push([column, column + count - 1]);
      for (
        let at = 0;
        part === '-cell' && struck.has(style) && !tag.endsWith('/>') && at < count;
        at++
      ) {
        sheet.struck.add(utils.encode_cell({ r: row, c: column + at }));
      }
      column += count;
    }
  }
}
