// Pictures and scanned PDFs with known text, for tests of OCR.
import { fileURLToPath } from 'node:url';
import { type Canvas, createCanvas, GlobalFonts } from '@napi-rs/canvas';

// The machine may have no fonts of its own.
GlobalFonts.registerFromPath(
  fileURLToPath(import.meta.resolve('pdfjs-dist/standard_fonts/LiberationSans-Regular.ttf')),
  'Test',
);

const LINE_STEP = 40;

/** A row is a line of text, or cells that start at `xs`. */
export function drawText(
  rows: (string | string[])[],
  { width = 640, xs = [30], ink = 'black', paper = 'white' } = {},
): Canvas {
  const canvas = createCanvas(width, LINE_STEP * rows.length + 50);
  const context = canvas.getContext('2d');
  context.fillStyle = paper;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.fillStyle = ink;
  context.font = '26px Test';
  rows.forEach((row, at) =>
    [row].flat().forEach((cell, column) => context.fillText(cell, xs[column], 55 + LINE_STEP * at)),
  );
  return canvas;
}

/** Clockwise, on white. */
export function turn(source: Canvas, degrees: number): Canvas {
  const radians = (degrees * Math.PI) / 180;
  const [cos, sin] = [Math.abs(Math.cos(radians)), Math.abs(Math.sin(radians))];
  const canvas = createCanvas(
    Math.round(source.width * cos + source.height * sin),
    Math.round(source.width * sin + source.height * cos),
  );
  const context = canvas.getContext('2d');
  context.fillStyle = 'white';
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.translate(canvas.width / 2, canvas.height / 2);
  context.rotate(radians);
  context.drawImage(source, -source.width / 2, -source.height / 2);
  return canvas;
}

/** A page is a picture at 288 dpi, with a `stamp` of real text at its foot. */
export function scannedPdf(pages: { scan?: Canvas; stamp?: string }[]): Buffer {
  const objects = ['<</Type/Catalog/Pages 2 0 R>>', ''];
  const add = (body: string) => `${objects.push(body)} 0 R`;
  const stream = (data: string, keys = '') =>
    add(`<<${keys}/Length ${data.length}>>\nstream\n${data}\nendstream`);
  const font = add('<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>');
  const kids = pages.map(({ scan, stamp }) => {
    const [width, height] = scan ? [scan.width / 4, scan.height / 4] : [300, 100];
    const keys = `/Subtype/Image/Width ${scan?.width}/Height ${scan?.height}/ColorSpace/DeviceRGB/BitsPerComponent 8/Filter/DCTDecode`;
    const image = scan
      ? `/Scan ${stream(scan.toBuffer('image/jpeg').toString('latin1'), keys)}`
      : '';
    const contents = stream(
      `${scan ? `q ${width} 0 0 ${height} 0 0 cm /Scan Do Q` : ''} ${stamp ? `BT /F 4 Tf 5 1 Td (${stamp}) Tj ET` : ''}`,
    );
    return add(
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 ${width} ${height}]/Contents ${contents}/Resources<</Font<</F ${font}>>/XObject<<${image}>>>>>>`,
    );
  });
  objects[1] = `<</Type/Pages/Count ${kids.length}/Kids[${kids.join(' ')}]>>`;
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.5\n${body}trailer\n<</Root 1 0 R>>\n%%EOF\n`, 'latin1');
}

/** Uncompressed and grey. `tags` are added to each page, or replace its own. */
export function tiff(pages: Canvas[], tags: Record<number, number> = {}): Buffer {
  const parts = [Buffer.from('49492a0008000000', 'hex')];
  let offset = 8;
  pages.forEach((page, at) => {
    const { width, height } = page;
    const { data } = page.getContext('2d').getImageData(0, 0, width, height);
    const pixels = Buffer.from(data.filter((_, index) => index % 4 === 0));
    const own = {
      256: width,
      257: height,
      258: 8,
      259: 1,
      262: 1,
      273: 0,
      279: pixels.length,
      ...tags,
    };
    const directory = Buffer.alloc(6 + 12 * Object.keys(own).length);
    own[273] = offset + directory.length;
    offset = own[273] + pixels.length;
    directory.writeUInt16LE(Object.keys(own).length);
    Object.entries(own).forEach(([tag, value], index) => {
      directory.writeUInt16LE(Number(tag), 2 + 12 * index);
      directory.writeUInt16LE(4, 4 + 12 * index);
      directory.writeUInt32LE(1, 6 + 12 * index);
      directory.writeUInt32LE(value, 10 + 12 * index);
    });
    directory.writeUInt32LE(at + 1 < pages.length ? offset : 0, directory.length - 4);
    parts.push(directory, pixels);
  });
  return Buffer.concat(parts);
}
