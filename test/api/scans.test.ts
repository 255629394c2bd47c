import assert from 'node:assert/strict';
import { createCanvas } from '@napi-rs/canvas';
import { buildZip } from '../extraction/fixtures.js';
import { exportOf, filled, importArchive } from '../support/lifecycle.js';
import { newPerson } from '../support/people.js';
import { drawText, scannedPdf, tiff } from '../support/pictures.js';
import { newContainer } from '../support/stowage.js';

const picture = (text) => drawText([text]).toBuffer('image/png');

async function chunksOf(container, { entryId }) {
  const { siblings } = await container.tool('navigate', { entryId, mode: 'siblings', range: 50 });
  return siblings.map(({ content, properties: { innerFile, page } }) => [innerFile, page, content]);
}

describe('scans and pictures', () => {
  it('are read in order among text pages, inside an archive in a mail', async () => {
    const pdf = scannedPdf([
      { stamp: 'The first page is typed' },
      { scan: drawText(['The second page is scanned']) },
      { stamp: 'The third page is typed' },
    ]);
    const zip = buildZip({ 'lease.pdf': pdf, 'sign.png': picture('Closed for the winter') });
    const mail = [
      'Subject: Papers',
      'Content-Type: application/zip; name="papers.zip"',
      'Content-Disposition: attachment',
      'Content-Transfer-Encoding: base64',
      '',
      zip.toString('base64'),
    ];
    const container = await newContainer();
    const file = await container.ingest('papers.eml', mail.join('\r\n'));
    assert.deepEqual((await chunksOf(container, file)).slice(1), [
      ['papers.zip/lease.pdf', 1, 'The first page is typed'],
      ['papers.zip/lease.pdf', 2, 'The second page is scanned'],
      ['papers.zip/lease.pdf', 3, 'The third page is typed'],
      ['papers.zip/sign.png', undefined, 'Closed for the winter'],
    ]);
  });

  it('cost an ordinary file no step', async () => {
    const container = await newContainer();
    const file = await container.ingest('typed.pdf', scannedPdf([{ stamp: 'Typed' }, {}]));
    const { steps } = await container.get(`/workflows/${file.workflowId}`);
    assert.deepEqual(
      steps.map(({ name }) => name),
      ['extractFile', 'embedEntries', 'updateIndex'],
    );
  });

  it('are only stored if they hold no text, or have too many pages', async () => {
    const container = await newContainer();
    const blank = await container.ingest('wall.png', picture(''));
    const endless = await container.ingest('fax.tiff', tiff(Array(5001).fill(createCanvas(2, 2))));
    assert.deepEqual([blank.processingStatus, endless.processingStatus], ['skipped', 'skipped']);
    assert.match(blank.warnings[0], /^Stored for download only\. OCR found no text/);
    assert.match(endless.warnings[0], /at most 5,000 pages/);
  });

  it('keep the version of what read them in exports and copies', async () => {
    const owner = await newPerson();
    const container = await owner.container();
    const { readerVersion } = await container.ingest('sign.png', picture('Fresh eggs daily'));
    assert.match(readerVersion, /ocr=.*eng/);
    const imported = await importArchive(owner, await exportOf(owner, container));
    const copy = await owner.data('POST', `/containers/${container.id}/copy`);
    for (const started of [imported.body.data, copy]) {
      const [file] = await (await filled(owner, started)).get('/files');
      assert.equal(file.readerVersion, readerVersion);
    }
  });
});
