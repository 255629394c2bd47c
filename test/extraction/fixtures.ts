// Builders of small files, for the tests of extraction and of the server.
import { createHash } from 'node:crypto';
import { crc32, deflateRawSync } from 'node:zlib';
import { type BookType, utils, write } from '@e965/xlsx';

interface PlacedText {
  text: string;
  x: number;
  y: number;
  size?: number;
}

/** A page that holds a picture and no text, like a scan. */
export const PICTURE_PAGE = Symbol('picture page');

/** A string is wrapped and set from the top, and its lines that start with "# " as headings. */
type PdfPage = string | PlacedText[] | typeof PICTURE_PAGE;

const PAGE_HEIGHT = 842;
const PASSWORD_PADDING = Buffer.from(
  '28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a',
  'hex',
);

/** A PDF of Latin-1 text. `form` puts filled text fields on the first page. */
export function buildPdf(
  pages: PdfPage[],
  options: { password?: string; form?: Record<string, string> } = {},
): Buffer {
  const lock = options.password === undefined ? undefined : pdfLock(options.password);
  const objects = [
    '',
    '',
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>',
  ];
  const add = (body: string) => `${objects.push(body)} 0 R`;
  const fields = Object.entries(options.form ?? {})
    .map(([name, value]) =>
      add(`<</Subtype/Widget/FT/Tx/Rect[0 0 90 20]/T${pdfString(name)}/V${pdfString(value)}>>`),
    )
    .join(' ');
  const kids = pages.map((page, index) => {
    const placed = typeof page === 'string' ? typeset(page) : page;
    const drawn = draw(placed);
    const data = lock?.encrypt(drawn, objects.length + 1) ?? drawn;
    const contents = add(`<</Length ${data.length}>>\nstream\n${data}\nendstream`);
    const bottom = placed === PICTURE_PAGE ? 0 : Math.min(0, (placed.at(-1)?.y ?? 0) - 50);
    return add(
      `<</Type/Page/Parent 2 0 R/MediaBox[0 ${bottom} 595 ${PAGE_HEIGHT}]/Contents ${contents}` +
        `/Resources<</Font<</F1 3 0 R>>>>/Annots[${index === 0 ? fields : ''}]>>`,
    );
  });
  objects[0] = `<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[${fields}]>>>>`;
  objects[1] = `<</Type/Pages/Count ${kids.length}/Kids[${kids.join(' ')}]>>`;
  const encryption = lock ? `/Encrypt ${add(lock.dictionary)}/ID[(id)(id)]` : '';

  let body = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  objects.forEach((object, index) => {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  });
  const trailer = `trailer\n<</Size ${objects.length + 1}/Root 1 0 R${encryption}>>`;
  return Buffer.from(`${body}${table}${trailer}\nstartxref\n${body.length}\n%%EOF\n`, 'latin1');
}

function pdfString(text: string) {
  return `(${text.replace(/[\\()]/g, '\\$&')})`;
}

function typeset(text: string): PlacedText[] {
  let y = PAGE_HEIGHT - 40;
  return text.split('\n').flatMap((line) => {
    const size = line.startsWith('# ') ? 18 : 10;
    const wrapped = line.replace(/^# /, '').match(/\S.{0,79}(?=\s|$)|\S{1,80}/g) ?? [''];
    return wrapped.map((piece) => ({ text: piece, x: 50, y: (y -= size * 1.3), size }));
  });
}

function draw(page: PlacedText[] | typeof PICTURE_PAGE) {
  if (page === PICTURE_PAGE) return '400 0 0 400 90 200 cm BI /W 1/H 1/CS/G/BPC 8/F/AHx ID 80> EI';
  return page
    .map(({ text, x, y, size = 10 }) => `BT /F1 ${size} Tf ${x} ${y} Td ${pdfString(text)} Tj ET`)
    .join('\n');
}

/** The standard security handler, revision 2. */
function pdfLock(password: string) {
  const md5 = (...pieces: Buffer[]) => createHash('md5').update(Buffer.concat(pieces)).digest();
  const padded = Buffer.concat([Buffer.from(password), PASSWORD_PADDING]).subarray(0, 32);
  const owner = rc4(md5(padded).subarray(0, 5), padded);
  const key = md5(padded, owner, Buffer.from('fcffffff', 'hex'), Buffer.from('id')).subarray(0, 5);
  const user = rc4(key, PASSWORD_PADDING);
  return {
    dictionary: `<</Filter/Standard/V 1/R 2/P -4/O<${owner.toString('hex')}>/U<${user.toString('hex')}>>>`,
    encrypt(data: string, object: number) {
      const objectKey = md5(key, Buffer.from([object, object >> 8, 0, 0, 0])).subarray(0, 10);
      return rc4(objectKey, Buffer.from(data, 'latin1')).toString('latin1');
    },
  };
}

/** RC4, which Node's OpenSSL no longer offers. */
function rc4(key: Buffer, data: Buffer) {
  const box = Array.from({ length: 256 }, (_, index) => index);
  const swap = (a: number, b: number) => ([box[a], box[b]] = [box[b], box[a]]);
  for (let i = 0, j = 0; i < 256; i++) swap(i, (j = (j + box[i] + key[i % key.length]) % 256));
  let [i, j] = [0, 0];
  return Buffer.from(
    data.map((byte) => {
      swap((i = (i + 1) % 256), (j = (j + box[i]) % 256));
      return byte ^ box[(box[i] + box[j]) % 256];
    }),
  );
}

/** A workbook from rows of values or of SheetJS cell objects. */
export function buildWorkbook(
  sheets: Record<string, unknown[][]>,
  bookType: BookType = 'xlsx',
): Buffer {
  const workbook = utils.book_new();
  for (const [name, rows] of Object.entries(sheets)) {
    utils.book_append_sheet(workbook, utils.aoa_to_sheet(rows), name);
  }
  return write(workbook, { type: 'buffer', bookType });
}

/** `claimedSize` replaces the unpacked size that each entry states. */
export function buildZip(files: Record<string, string | Buffer>, claimedSize?: number): Buffer {
  const integers = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  const entries: Buffer[] = [];
  const directory: Buffer[] = [];
  for (const [path, content] of Object.entries(files)) {
    const [name, data] = [Buffer.from(path), Buffer.from(content)];
    const packed = deflateRawSync(data);
    const facts = Buffer.concat([
      Buffer.from([20, 0, 0, 0, 8, 0]),
      integers(0, crc32(data), packed.length, claimedSize ?? data.length, name.length),
    ]);
    const offset = integers(Buffer.concat(entries).length);
    directory.push(Buffer.from('PK\x01\x02\x14\0'), facts, Buffer.alloc(10), offset, name);
    entries.push(Buffer.from('PK\x03\x04'), facts, name, packed);
  }
  const sizes = [directory, entries].map((pieces) => Buffer.concat(pieces).length);
  const end = integers(0x06054b50, 0, Object.keys(files).length * 0x10001, ...sizes);
  return Buffer.concat([...entries, ...directory, end, Buffer.alloc(2)]);
}
