// Builders of Word and PowerPoint files, in XML and in the binary formats, and of Outlook messages.
import { CFB } from '@e965/xlsx';

export const tag = (name: string, content = '', attributes = '') =>
  `<${name} ${attributes}>${content}</${name}>`;

/** Each target is also the id of its relationship. */
export const relationships = (targets: Record<string, string>) =>
  tag(
    'Relationships',
    Object.entries(targets)
      .map(([target, type]) => `<Relationship Id="${target}" Type="x/${type}" Target="${target}"/>`)
      .join(''),
  );

export function buildChart(title: string, series: Record<string, Record<string, number>>) {
  const points = (values: unknown[]) =>
    values.map((value, index) => tag('c:pt', tag('c:v', String(value)), `idx="${index}"`)).join('');
  const all = Object.entries(series).map(([name, values]) =>
    tag(
      'c:ser',
      tag('c:tx', points([name])) +
        tag('c:cat', points(Object.keys(values))) +
        tag('c:val', tag('c:numCache', tag('c:formatCode', '0%') + points(Object.values(values)))),
    ),
  );
  const heading = tag('c:title', tag('a:p', tag('a:t', title)));
  return tag('c:chartSpace', tag('c:chart', heading + all.join('')));
}

export function buildCompoundFile(streams: Record<string, Buffer>): Buffer {
  const container = CFB.utils.cfb_new();
  for (const [name, content] of Object.entries(streams))
    CFB.utils.cfb_add(container, `/${name}`, content);
  return CFB.write(container, { type: 'buffer' });
}

export const u16 = (...values: number[]) => Buffer.from(Uint16Array.from(values).buffer);
export const u32 = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
export const utf16 = (text: string) => Buffer.from(text, 'utf16le');
const join = (...pieces: (Buffer | number[])[]) =>
  Buffer.concat(pieces.map((piece) => Buffer.from(piece)));

/** Text with the bytes of its character properties, and of those of the paragraph that it ends. */
type DocRun = [text: string, character?: number[], paragraph?: number[]];

/** A Word 97 file with one list, "1." and "1.a", and with a footnote for a `\x02` in the body. */
export function buildDoc(body: DocRun[], footnote = ''): Buffer {
  const runs: DocRun[] = [...body, [`${footnote}\r`]];
  const text = runs.map(([part]) => part).join('');
  const bodyLength = text.length - footnote.length - 1;
  const TEXT_START = 2048;
  let end = TEXT_START;
  const bounds = u32(end, ...runs.map(([part]) => (end += part.length * 2)));
  const page = (recordSize: number, lists: Buffer[]) => {
    const bytes = Buffer.concat([bounds], 512);
    let at = 510;
    for (const [index, list] of lists.entries()) {
      if (list.length === 0) continue;
      list.copy(bytes, (at -= list.length + (list.length % 2)));
      bytes[bounds.length + index * recordSize] = at / 2;
    }
    bytes[511] = runs.length;
    return bytes;
  };
  const characters = runs.map(([, list]) => (list ? join([list.length], list) : join()));
  const paragraphs = runs.map(([, , list]) =>
    list ? join([(list.length + 4) >> 1, 0, 0], list) : join(),
  );
  const level = (format: number, template: string) =>
    join(Buffer.concat([u32(1, format)], 28), u16(template.length), utf16(template));
  const levels = [level(0, '\0.'), ...Array(8).fill(level(4, '\0.\x01'))];
  const tables = {
    2: join(u32(text.indexOf('\x02'), text.length), u16(1)),
    3: u32(0, footnote.length + 1),
    12: u32(TEXT_START, end, 2),
    13: u32(TEXT_START, end, 3),
    33: join([2], u32(16, 0, text.length), u16(0), u32(TEXT_START), u16(0)),
    73: join(u16(1), Buffer.concat([u32(7)], 28), ...levels),
    74: u32(1, 7, 0, 0, 0, 0),
  };
  const header = Buffer.concat([u16(0xa5ec)], 1024);
  u32(bodyLength, footnote.length + 1).copy(header, 0x4c);
  let offset = 0;
  for (const [index, table] of Object.entries(tables)) {
    u32(offset, table.length).copy(header, 0x9a + Number(index) * 8);
    offset += table.length;
  }
  return buildCompoundFile({
    WordDocument: join(header, page(1, characters), page(13, paragraphs), utf16(text)),
    '0Table': join(...Object.values(tables)),
  });
}

export const atom = (type: number, body: Buffer, instance = 0) =>
  join(u16(instance << 4, type), u32(body.length), body);
export const container = (type: number, ...children: Buffer[]) =>
  join(u16(0xf, type), u32(join(...children).length), ...children);

/** A PowerPoint 97 file, from the records of each slide. */
export function buildPpt(slides: Buffer[][]): Buffer {
  const list = slides.map((_, index) => atom(0x03f3, u32(index + 2, 0, 0, 256 + index, 0)));
  const records = [
    container(0x03e8, container(0x0ff0, ...list)),
    ...slides.map((slide) => container(0x03ee, ...slide)),
  ];
  let end = 0;
  const offsets = records.map(({ length }) => (end += length) - length);
  const directory = atom(0x1772, u32(1 + records.length * 2 ** 20, ...offsets));
  return buildCompoundFile({
    'PowerPoint Document': join(...records, directory, atom(0x0ff5, u32(0, 0, 0, end, 1, 0, 0))),
    'Current User': atom(0x0ff6, u32(20, 0xe391c05f, end + directory.length)),
  });
}
