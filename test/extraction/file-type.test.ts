import assert from 'node:assert/strict';
import { CFB } from '@e965/xlsx';
import { drawText } from '../support/pictures.js';
import { buildPdf, buildWorkbook, buildZip } from './fixtures.js';
import { assertUnreadable, extract, save } from './support.js';

const binary = (start: string) => Buffer.concat([Buffer.from(start, 'latin1'), Buffer.alloc(64)]);

function compoundFile(stream: string): Buffer {
  const container = CFB.utils.cfb_new();
  CFB.utils.cfb_add(container, stream, Buffer.alloc(64));
  return CFB.write(container, { type: 'buffer' });
}

describe('detecting a type', () => {
  for (const [name, content, expected, stated] of [
    ['really-a-pdf.txt', buildPdf(['a']), 'extract application/pdf'],
    [
      'really-a-workbook.docx',
      buildWorkbook({ a: [[1]] }, 'xls'),
      'extract application/vnd.ms-excel',
    ],
    ['really-an-archive.docx', buildZip({ 'a.txt': 'a' }), 'extract application/zip'],
    ['program.jar', buildZip({ 'a.txt': 'a' }), 'store application/zip'],
    ['Inbox', 'From a@a.example Mon Jan  5 10:00:00 2026\nSubject: a', 'extract application/mbox'],
    ['1762190580.M1P2.host', 'From: a@a.example\nDate: 5 Jan 2026\n\nHi', 'extract message/rfc822'],
    ['letter', 'From: a@a.example\nDear all,\nDate: none\n\nHi', 'extract text/plain'],
    ['late-directory.tif', binary('II*\0\0\0\x01\0'), 'extract image/tiff'],
    ['padded.mp3', binary(`${'\0'.repeat(417)}\xff\xfb\x90`), 'extract audio/mpeg'],
    ['export.doc', '<html><p>a', 'extract text/html'],
    ['really-text.pdf', 'hello', 'extract text/plain'],
    ['LOUD.CSV', 'a,b', 'extract text/csv'],
    ['starts-like-a-bitmap.csv', 'BMI,age\n22,30', 'extract text/csv'],
    ['starts-like-a-program.txt', 'MZ-101 is a part', 'extract text/plain'],
    ['utf-16.md', Buffer.from('\ufeff# Title', 'utf16le'), 'extract text/markdown'],
    ['no-extension', '{}', 'extract application/json', 'Application/JSON; charset=utf-8'],
    ['extension-wins.py', '{}', 'extract text/plain', 'application/json'],
    ['picture.txt', binary('GIF89a'), 'extract image/gif'],
    ['blank.png', drawText(['']).toBuffer('image/png'), 'extract image/png'],
    ['old.doc', compoundFile('WordDocument'), 'extract application/msword'],
    ['data.bin', binary('\x01\x02\x03'), 'store application/octet-stream'],
    ['elf.txt', binary('\x7fELF'), 'refuse application/x-elf'],
    ['pe.pdf', binary('MZ\x90'), 'refuse application/x-msdownload'],
    ['mach-o', binary('\xcf\xfa\xed\xfe'), 'refuse application/x-mach-binary'],
    ['empty.txt', '', 'refuse application/octet-stream'],
  ] as [string, string | Buffer, string, string?][]) {
    it(`${name}: ${expected}`, async () => {
      const { handling, mimeType } = await save(name, content, stated);
      assert.equal(`${handling} ${mimeType}`, expected);
    });
  }

  for (const name of ['a.docx', 'a.xlsx', 'a.pptx', 'unnamed']) {
    it(`lets ${name} with a password fail with that cause`, () =>
      assertUnreadable(extract(name, compoundFile('EncryptedPackage')), /password/));
  }
});
