import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createCanvas } from '@napi-rs/canvas';
import fc from 'fast-check';
import { engine } from '#dist/domain/content/extraction/ocr/engine.js';
import { findBlobs } from '#dist/domain/content/extraction/ocr/image/blobs.js';
import { transpose } from '#dist/domain/content/extraction/ocr/image/raster.js';
import { endpointOcr, localOcr } from '#dist/domain/content/extraction/ocr/setup.js';
import { chunkPages } from '#dist/domain/content/extraction/pdf/read-pdf.js';
import { mergeRecognized } from '#dist/domain/content/extraction/pdf/recognized-pages.js';
import { readSettings } from '#dist/app/settings.js';
import { startChatEndpoint } from '../support/chat-endpoint.js';
import { drawText, scannedPdf, tiff, turn } from '../support/pictures.js';
import { assertUnreadable, save } from './support.js';

const { STOWAGE_CACHE } = readSettings();
const NOTE = ['The gate code is 4417.', 'The key is under the blue pot.'];
const png = (canvas) => canvas.toBuffer('image/png');

async function read(bytes: Buffer, setup = localOcr(['eng'], STOWAGE_CACHE)) {
  const [file, config] = [await save('a', bytes), await setup.prepare(() => {})];
  const count = file.mimeType === 'application/pdf' ? 1 : await engine.measure(file, config);
  const result = await engine.recognize(file, { start: 1, end: count + 1 }, config);
  const { pages, warnings } = mergeRecognized({ results: [result], failures: [] });
  const chunks = [...chunkPages(pages).items];
  return {
    chunks,
    text: chunks.map(({ content }) => content).join('\n'),
    warnings: warnings.join('\n'),
  };
}

const textOf = async (bytes: Buffer) => (await read(bytes)).text;

describe('OCR', () => {
  const note = NOTE.join('\n');

  for (const degrees of [4, 90, 178, 265]) {
    it(`reads text that is turned by ${degrees} degrees`, async () => {
      assert.equal(await textOf(png(turn(drawText(NOTE), degrees))), note);
    });
  }

  it('reads light text on dark, and either on a transparent background', async () => {
    const styles = [
      ['#eee', '#223'],
      ['black', 'transparent'],
      ['white', 'transparent'],
    ];
    for (const [ink, paper] of styles) {
      assert.equal(await textOf(drawText(NOTE, { ink, paper }).toBuffer('image/webp')), note);
    }
  });

  it('follows the EXIF orientation of a JPEG, even one that mirrors it', async () => {
    const mirrored = createCanvas(640, 130);
    mirrored.getContext('2d').setTransform(-1, 0, 0, 1, 640, 0);
    mirrored.getContext('2d').drawImage(drawText(NOTE), 0, 0);
    const jpeg = mirrored.toBuffer('image/jpeg');
    const exif =
      'ffe10022457869660000' + '4d4d002a00000008' + '0001011200030000000100020000' + '00000000';
    const bytes = Buffer.concat([jpeg.subarray(0, 2), Buffer.from(exif, 'hex'), jpeg.subarray(2)]);
    assert.equal(await textOf(bytes), note);
  });

  it('reads each page of a TIFF', async () => {
    const { chunks } = await read(tiff(NOTE.map((line) => drawText([line]))));
    assert.deepEqual(
      chunks.map(({ page, content }) => [page, content]),
      NOTE.map((line, at) => [at + 1, line]),
    );
  });

  const STATEMENT = [
    ['Payee', 'Money out', 'Money in', 'Balance'],
    ['Alder Garage', '250.00', '', '750.00'],
    ['Birch Studio', '', '400.00', '1,150.00'],
    ['Cedar Books', '7', '', '1,143.00'],
  ];
  const TABLE = STATEMENT.toSpliced(1, 0, ['---', '---', '---', '---'])
    .map((row) => `| ${row.join(' | ')} |`.replaceAll('  ', ' '))
    .join('\n');
  const xs = [30, 260, 440, 610];

  it('keeps money in and money out apart in a slanted statement', async () => {
    assert.equal(await textOf(png(turn(drawText(STATEMENT, { width: 780, xs }), -2))), TABLE);
  });

  it('reads a ruled table whose header is light on dark', async () => {
    const canvas = drawText(STATEMENT, { width: 780, xs });
    const context = canvas.getContext('2d');
    for (const row of [1, 2, 3]) {
      xs.forEach((x, at) => context.strokeRect(x - 10, 26 + 40 * row, (xs[at + 1] ?? 770) - x, 40));
    }
    context.globalCompositeOperation = 'difference';
    context.fillStyle = 'white';
    context.fillRect(20, 26, 740, 40);
    assert.equal(await textOf(png(canvas)), TABLE);
  });

  it('keeps the header apart from a first row whose prices name their currency', async () => {
    const bill = [
      ['Item', 'Work', 'Amount', 'Total'],
      ['1', 'Digging', '8 hours', 'CHF 960.00'],
      ['2', 'Disposal', '15', 'CHF 307.35'],
      ['3', 'Seeds', '12', 'CHF 48.00'],
    ];
    const text = await textOf(png(drawText(bill, { width: 780, xs: [30, 170, 390, 580] })));
    assert.deepEqual(
      text.split('\n').toSpliced(1, 1),
      bill.map((row) => `| ${row.join(' | ')} |`),
    );
  });

  it('takes no letters from a QR code', async () => {
    const canvas = drawText([...NOTE, '', '', '', '', '', '', '']);
    const dots = fc.sample(fc.noBias(fc.boolean()), { seed: 2, numRuns: 41 * 41 });
    for (const [at, isDark] of dots.entries()) {
      if (isDark)
        canvas.getContext('2d').fillRect(200 + 6 * (at % 41), 130 + 6 * Math.floor(at / 41), 6, 6);
    }
    const { text, warnings } = await read(png(canvas));
    assert.equal(text, note);
    assert.doesNotMatch(warnings, /unsure|Not read/);
  });

  it('reads columns one after the other', async () => {
    const left = [
      'The kiln stands behind the',
      'barn and is fired on the first',
      'day of each month, when the',
      'weather allows it to be lit.',
    ];
    const right = [
      'Glazes are mixed in the shed',
      'and left to settle for a week',
      'before anyone may use them',
      'on the pots that have dried.',
    ];
    const rows = left.map((line, at) => [line, right[at]]);
    const text = await textOf(png(drawText(rows, { width: 820, xs: [30, 420] })));
    assert.equal(text.replace(/\s+/g, ' '), [...left, ...right].join(' '));
  });

  it('keeps the exact text of a stamp on a turned scan, once', async () => {
    const stamp = 'Envelope 0O1l-7F3A';
    const { text, warnings } = await read(scannedPdf([{ scan: turn(drawText(NOTE), 180), stamp }]));
    assert.equal(text, `${note}\n\n${stamp}`);
    assert.equal(warnings, 'Recognized by OCR, which can misread: page 1.');
  });

  it('finds no text in a picture of blots', async () => {
    const canvas = drawText(['', '', '', '', '', ''], { paper: '#9b8' });
    const context = canvas.getContext('2d');
    const blot = fc.tuple(...[640, 290, 18, 255].map((max) => fc.noBias(fc.nat(max))));
    for (const [x, y, radius, shade] of fc.sample(blot, { seed: 1, numRuns: 400 })) {
      context.fillStyle = `rgb(${shade} ${shade} 60)`;
      context.beginPath();
      context.ellipse(x, y, radius, radius / 2, x, 0, 7);
      context.fill();
    }
    assert.equal(await textOf(png(canvas)), '');
  });

  it("reads faint print beside a scanner's black edge", async () => {
    const canvas = drawText(NOTE, { ink: '#c8c8c8' });
    const context = canvas.getContext('2d');
    context.fillStyle = 'black';
    context.fillRect(0, 0, canvas.width, 6);
    assert.equal(await textOf(png(canvas)), await textOf(png(drawText(NOTE))));
  });

  it('warns of a script that is not set', async () => {
    const lines = ['Библиотека открыта каждый день,', 'ключ лежит под синим горшком.'];
    const unread = await read(png(drawText(lines)));
    assert.equal(unread.text, '');
    assert.match(unread.warnings, /another script.*STOWAGE_OCR_LANGUAGES/);
  });

  it('warns of a language that is not set, and reads it once it is', async () => {
    const lines = [
      'Le four se trouve derrière la grange, et nous ne',
      'le chauffons que lorsque le temps le permet et',
      'que les élèves sont prêts à rester près de lui',
      'pendant toute la nuit, même en hiver.',
    ];
    assert.match((await read(png(drawText(lines)))).warnings, /page 1 seems to be French/);
    const { text } = await read(png(drawText(lines)), localOcr(['eng', 'fra'], STOWAGE_CACHE));
    assert.equal(text.replace(/\s+/g, ' '), lines.join(' '));
    assert.ok(existsSync(join(STOWAGE_CACHE, 'ocr', 'fra.traineddata.gz')));
  });

  it('refuses a picture that is too large, damaged or of an unknown kind', async () => {
    const huge = png(drawText(NOTE));
    huge.writeUInt32BE(1_000_000, 16);
    await assertUnreadable(read(huge), /more than 120 million pixels/);
    await assertUnreadable(read(tiff([drawText(NOTE)], { 256: 1e6 })), /million pixels/);
    await assertUnreadable(read(tiff([drawText(NOTE)], { 259: 50_000 })), /compression/);
    for (const bytes of [png(drawText(NOTE)), drawText(NOTE).toBuffer('image/jpeg')]) {
      await assertUnreadable(read(bytes.subarray(0, bytes.length / 2)), /its end is missing/);
    }
  });

  it('sends a page to an endpoint, and takes its Markdown', async () => {
    const endpoint = await startChatEndpoint();
    const setup = endpointOcr({ url: endpoint.url, model: 'eyes' });
    const scan = scannedPdf([{ scan: drawText(NOTE), stamp: 'Page 1' }]);
    try {
      let sent;
      endpoint.answerWith(({ body }) => ((sent = body), `\`\`\`markdown\n${TABLE}\n\`\`\``));
      assert.equal((await read(scan, setup)).text, `${TABLE}\n\nPage 1`);
      assert.equal(sent.model, 'eyes');
      const [, picture] =
        sent.messages[0].content[1].image_url.url.split('data:image/jpeg;base64,');
      assert.equal(await textOf(Buffer.from(picture, 'base64')), note);

      endpoint.answerWith(() => 'NO_TEXT');
      assert.match((await read(scan, setup)).warnings, /found no text/);
      endpoint.answerWith(() => Promise.reject({ status: 400, message: 'No pictures' }));
      await assertUnreadable(read(scan, setup), /No pictures/);
      endpoint.answerWith(() => Promise.reject({ status: 503, message: 'Busy' }));
      await assert.rejects(read(scan, setup), { code: 'MODEL_UNAVAILABLE' });
    } finally {
      await endpoint.close();
    }
  });

  it('finds the same blobs, with all the ink, whichever way a picture is scanned', () => {
    const pixels = fc.array(fc.constantFrom(0, 255), { minLength: 63, maxLength: 63 });
    const sizesOf = (raster) =>
      findBlobs(raster)
        .map((blob) => blob.pixels)
        .sort((a, b) => a - b);
    const property = fc.property(pixels, (data) => {
      const raster = { width: 9, height: 7, data: Uint8Array.from(data) };
      assert.deepEqual(sizesOf(raster), sizesOf(transpose(raster)));
      assert.equal(
        sizesOf(raster).reduce((a, b) => a + b, 0),
        data.filter((value) => !value).length,
      );
    });
    fc.assert(property, { seed: 1 });
  });
});
