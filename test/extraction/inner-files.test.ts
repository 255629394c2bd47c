import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { buildPdf, buildZip } from './fixtures.js';
import { buildCompoundFile, u32, utf16 } from './office-fixtures.js';
import { assertUnreadable, extract, readHere } from './support.js';

const GIF = Buffer.concat([Buffer.from('GIF89a'), Buffer.alloc(64)]);
const places = ({ items }) => items.map((item) => [item.innerFile, item.content ?? item.json]);
const multipart = (kind: string, ...parts: string[]) =>
  `Content-Type: multipart/${kind}; boundary=${kind}\n\n${parts.map((part) => `--${kind}\n${part}\n`).join('')}--${kind}--`;
const attachment = (name: string, content: Buffer) =>
  `Content-Type: application/octet-stream; name=${name}\nContent-Transfer-Encoding: base64\n\n${content.toString('base64')}`;

describe('reading mail', () => {
  const alternatives = (text: string, html: string) =>
    multipart(
      'alternative',
      `Content-Type: text/plain\n\n${text}`,
      `Content-Type: text/html\n\n${html}`,
    );

  it('gives Bcc, and the day as it was for the sender', async () => {
    const headers = 'Bcc: eve@a.example\nDate: Tue, 03 Mar 2026 19:30:00 -0800';
    assert.equal((await readHere('a.eml', `${headers}\n\nHi`)).text, `${headers}\n\nHi`);
  });

  it('reads the HTML body, and the plain one too where that says more', async () => {
    const same = await readHere(
      'a.eml',
      alternatives('Now 400 450 <https://a.example/x>', 'Now <s>400</s> 450'),
    );
    assert.equal(same.text, 'Now ~~400~~ 450');
    const stub = await readHere('a.eml', alternatives('Open this in a browser', 'Due Friday'));
    assert.equal(stub.text, 'Due Friday\n\nPlain-text version:\n\nOpen this in a browser');
  });

  it('reads attachments and attached mail, each under its path', async () => {
    const inner = `Subject: Bill\n${multipart('related', attachment('bill.pdf', buildPdf(['One', 'Two'])))}`;
    const read = await readHere(
      'a.eml',
      multipart('mixed', '\nSee this', `Content-Type: message/rfc822\n\n${inner}`),
    );
    assert.deepEqual(places(read), [
      [undefined, 'Attachments: attached message\n\nSee this'],
      ['attached message', 'Subject: Bill\nAttachments: bill.pdf'],
      ['attached message/bill.pdf', 'One'],
      ['attached message/bill.pdf', 'Two'],
    ]);
    assert.equal(read.items[3].page, 2);
  });

  it('splits a mailbox into messages, but not at a line that starts with From', async () => {
    const separator = 'From a@a.example Mon Jan  5 10:00:00 2026';
    const mailbox = `${separator}\nSubject: One\n\n>From here\n\nFrom there\non\n\n${separator}\nContent-Transfer-Encoding: base64\n\nVHdv\n`;
    for (const ending of ['\n', '\r\n']) {
      assert.deepEqual(places(await readHere('a.mbox', mailbox.replaceAll('\n', ending))), [
        ['message 1', 'Subject: One\n\nFrom here\n\nFrom there\non'],
        ['message 2', 'Two'],
      ]);
    }
  });

  it("reads Outlook's message with its recipients, HTML body and attachment", async () => {
    const [recipient, attached] = ['recip', 'attach'].map(
      (kind) => `__${kind}_version1.0_#00000000`,
    );
    const read = await readHere(
      'a.msg',
      buildCompoundFile({
        '__substg1.0_0037001F': utf16('Печь'),
        '__substg1.0_10130102': Buffer.from('<p>10<sup>5</sup>'),
        [`${recipient}/__substg1.0_3003001F`]: utf16('eve@a.example'),
        [`${recipient}/__properties_version1.0`]: u32(0, 0, 0x0c150003, 0, 3, 0),
        [`${attached}/__substg1.0_3707001F`]: utf16('list.txt'),
        [`${attached}/__substg1.0_37010102`]: Buffer.from('Clay'),
      }),
    );
    assert.deepEqual(places(read), [
      [undefined, 'Subject: Печь\nBcc: eve@a.example\nAttachments: list.txt\n\n10^5'],
      ['list.txt', 'Clay'],
    ]);
  });
});

describe('reading archives', () => {
  it('reads each member of a ZIP, keeps tables apart, and names what it could not read', async () => {
    const read = await extract(
      'a.zip',
      buildZip({
        '2025/sales.csv': 'item,sold\npot,3\n',
        '2026/sales.csv.gz': gzipSync('item,sold\npot,4\n'),
        'old.zip': buildZip({ 'küche.md': 'Clay' }),
        '__MACOSX/._a': 'x',
        'pot.gif': GIF,
        'cut.docx': buildZip({ 'word/document.xml': '<a>' }),
      }),
    );
    assert.deepEqual(places(read), [
      ['2025/sales.csv', '{"item":"pot","sold":3}'],
      ['2026/sales.csv.gz', '{"item":"pot","sold":4}'],
      ['old.zip/küche.md', 'Clay'],
    ]);
    assert.deepEqual([read.items[0].sheet, read.items[1].sheet], ['sales', 'sales (2)']);
    assert.equal(read.warnings[0], 'Not read: inner file pot.gif. OCR is switched off.');
    assert.match(read.warnings[1], /^Not read: inner file cut.docx. The XML is damaged/);
  });

  it('reads a gzip file as what it holds, also a tar', async () => {
    assert.deepEqual(places(await readHere('a.log.gz', gzipSync('Fired'))), [[undefined, 'Fired']]);
    const tar = Buffer.alloc(2048);
    new Header({ path: './notes/a.txt', size: 4, type: 'File' }).encode(tar);
    tar.write('Clay', 512);
    assert.deepEqual(places(await readHere('a.tgz', gzipSync(tar))), [['notes/a.txt', 'Clay']]);
    await assertUnreadable(readHere('a.tar', tar.subarray(0, 514)), /incomplete/);
    await assertUnreadable(readHere('a.txt.gz', gzipSync('Fired').subarray(0, -6)), /incomplete/);
  });

  it('gives the names in an archive that has no text', async () => {
    assert.equal((await readHere('a.zip', buildZip({ 'pot.gif': GIF }))).text, 'pot.gif');
  });

  it('keeps to the limits on size, count and depth', async () => {
    await assertUnreadable(
      readHere('a.zip', buildZip({ a: 'a', b: 'b' }, 2 ** 28)),
      /more than 500 MB/,
    );
    await assertUnreadable(
      readHere('a.mbox', 'From a 10:00\nTo: b\n\n'.repeat(50_001)),
      /more than 50,000 files/,
    );
    let nested = buildZip({ 'a.txt': 'Clay' });
    for (let depth = 0; depth < 8; depth++) nested = buildZip({ 'a.zip': nested });
    assert.match((await readHere('a.zip', nested)).warnings.join(), /Nested in more than 8 files/);
  });
});
