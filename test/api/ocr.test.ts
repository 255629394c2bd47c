import assert from 'node:assert/strict';
import { drawText, scannedPdf } from '../support/pictures.js';
import { newContainer } from '../support/stowage.js';

describe('uploading pictures and scans', () => {
  it('finds their text, and says where it is and that it was recognized', async () => {
    const container = await newContainer();
    const photo = drawText(['The gate code is 4417.']).toBuffer('image/jpeg');
    const pdf = scannedPdf([
      { stamp: 'The cover has real text' },
      {},
      { scan: drawText(['The kiln is behind the barn.']), stamp: 'Received on 3 March' },
    ]);
    await container.ingest('gate.jpg', photo);
    const { warnings } = await container.ingest('letter.pdf', pdf);
    assert.deepEqual(warnings, ['Recognized by OCR, which can misread: page 3.']);
    const best = async (query: string) => {
      const [{ content, provenance }] = await container.search(query);
      return [content, provenance.page, provenance.ocr];
    };
    assert.deepEqual(await best('gate code'), ['The gate code is 4417.', undefined, true]);
    assert.deepEqual(await best('cover'), ['The cover has real text', 1, undefined]);
    const [content, ...place] = await best('kiln');
    assert.match(content, /^The kiln is behind the barn\.\s+Received on 3 March$/);
    assert.deepEqual(place, [3, true]);
  });

  it('keeps a picture without text, and says why it has no entries', async () => {
    const container = await newContainer();
    const file = await container.ingest(
      'sky.png',
      drawText([], { paper: 'skyblue' }).toBuffer('image/png'),
    );
    assert.equal(file.processingStatus, 'skipped');
    assert.match(file.warnings.join(), /OCR found no text/);
  });
});
