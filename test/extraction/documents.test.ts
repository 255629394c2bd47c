import assert from 'node:assert/strict';
import iconv from 'iconv-lite';
import { buildZip } from './fixtures.js';
import { assertUnreadable, extract } from './support.js';

const TABLE = '| Cone | Heat |\n| --- | --- |\n| six | 1222 |';
const WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';

const tag = (name: string) => (content: string) => `<${name}>${content}</${name}>`;
const tableOf = (row: (cells: string) => string, cell: (text: string) => string) =>
  row(cell('Cone') + cell('Heat')) + row(cell('six') + cell('1222'));
const relationships = (targets: Record<string, string>) =>
  tag('Relationships')(
    Object.entries(targets)
      .map(([target, type]) => `<Relationship Id="${target}" Type="x/${type}" Target="${target}"/>`)
      .join(''),
  );

describe('reading documents', () => {
  const run = (text: string) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`;
  const docx = {
    'word/document.xml': `<w:document ${WORD}><w:body>
      <w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Kilns</w:t></w:r></w:p>
      <w:p><w:r><w:t>Fire slowly</w:t><w:footnoteReference w:id="1"/></w:r></w:p>
      <w:tbl>${tableOf(tag('w:tr'), (text) => tag('w:tc')(run(text)))}</w:tbl></w:body></w:document>`,
    'word/footnotes.xml': `<w:footnotes ${WORD}><w:footnote w:id="1">${run('Or it cracks.')}</w:footnote></w:footnotes>`,
    'word/header1.xml': tag('w:hdr')(run('Draft')),
    'word/media/image1.png': '',
  };

  it('reads Word with headings, tables, footnotes and page headers', async () => {
    const { chunks, text, warnings } = await extract('a.docx', buildZip(docx));
    assert.equal(text, `# Kilns\n\nFire slowly[1]\n\n${TABLE}\n\n[1] Or it cracks.\n\nDraft`);
    assert.equal(chunks[0].sectionHeader, 'Kilns');
    assert.deepEqual(warnings, ['Not read: 1 picture.']);
  });

  it('names the cause for a Word file that is cut short, too large or wrong about its size', async () => {
    await assertUnreadable(extract('a.docx', buildZip(docx).subarray(0, 300)), /end is missing/);
    await assertUnreadable(extract('a.docx', buildZip(docx, 2 ** 28)), /more than 500 MB/);
    await assertUnreadable(extract('a.docx', buildZip(docx, 10)), /damaged.*too many bytes/);
  });

  it('reads slides in the order shown, with their notes', async () => {
    const paragraph = (text: string) => `<a:p><a:r><a:t>${text}</a:t></a:r></a:p>`;
    const shape = (type: string, text: string) =>
      `<p:sp><p:ph type="${type}"/>${paragraph(text)}</p:sp>`;
    const table = tag('a:tbl')(tableOf(tag('a:tr'), (text) => tag('a:tc')(paragraph(text))));
    const { chunks, warnings } = await extract(
      'a.pptx',
      buildZip({
        'ppt/presentation.xml':
          '<p><p:sldId r:id="b.xml"/><p:sldId r:id="a.xml"/><p:sldId r:id="c.xml"/></p>',
        'ppt/_rels/presentation.xml.rels': relationships({
          'a.xml': 'slide',
          'b.xml': 'slide',
          'c.xml': 'slide',
        }),
        'ppt/a.xml': tag('p:sld')(table),
        'ppt/b.xml': tag('p:sld')(shape('body', 'Fire slowly') + shape('title', 'Kilns')),
        'ppt/c.xml': '<p:sld/>',
        'ppt/_rels/b.xml.rels': relationships({ 'notes.xml': 'notesSlide' }),
        'ppt/notes.xml': tag('p:notes')(shape('body', 'Smile.') + shape('sldNum', '1')),
      }),
    );
    assert.deepEqual(
      chunks.map((chunk) => [chunk.page, chunk.sectionHeader, chunk.content]),
      [
        [1, 'Kilns', '# Kilns\n\nFire slowly\n\nNotes:\n\nSmile.'],
        [2, 'Slide 2', TABLE],
      ],
    );
    assert.deepEqual(warnings, ['No text on slide 3.']);
  });

  it('reads OpenDocument text, and refuses one with a password', async () => {
    const odt = {
      mimetype: 'application/vnd.oasis.opendocument.text',
      'content.xml': `<d><office:body><text:h text:outline-level="2">Kilns</text:h>
        <text:p>Fire<text:note><text:note-citation>1</text:note-citation><text:p>Or not.</text:p></text:note><text:s/>slowly</text:p>
        <table:table>${tableOf(tag('table:table-row'), tag('table:table-cell'))}</table:table></office:body></d>`,
    };
    assert.equal(
      (await extract('a.odt', buildZip(odt))).text,
      `## Kilns\n\nFire[1] slowly\n\n${TABLE}\n\n[1] Or not.`,
    );
    const locked = { ...odt, 'META-INF/manifest.xml': '<manifest:encryption-data/>' };
    await assertUnreadable(extract('a.odt', buildZip(locked)), /password/);
  });

  it('reads RTF with code pages, Unicode, tables and footnotes', async () => {
    const rtf = String.raw`{\rtf1\ansi\ansicpg1252{\fonttbl{\f1\fcharset204 Arial;}}{\*\generator x;}
{\pard\outlinelevel0 Kilns\par}\pard Caf\'e9 {\f1\'e4\'e0} ${'\\u8364'}?5{\footnote Or not.}\par
\intbl Cone\cell Heat\cell\row six\cell 1222\cell\row}`;
    assert.equal(
      (await extract('a.rtf', rtf)).text,
      `# Kilns\n\nCafé да €5[1]\n\n${TABLE}\n\n[1] Or not.`,
    );
    await assertUnreadable(extract('a.rtf', rtf.slice(0, -9)), /end is missing/);
  });

  it('reads a book in the order of its spine', async () => {
    const { text } = await extract(
      'a.epub',
      buildZip({
        mimetype: 'application/epub+zip',
        'META-INF/container.xml': '<c><rootfile full-path="b/book.opf"/></c>',
        'b/book.opf': `<package><dc:title>Kilns</dc:title><item id="2" href="two.html"/><item id="1" href="the%20first.html"/>
          <itemref idref="1"/><itemref idref="2"/></package>`,
        'b/two.html': '<body>Second</body>',
        'b/the first.html': '<body>First</body>',
      }),
    );
    assert.equal(text, '# Kilns\n\nFirst\n\nSecond');
  });

  it('reads a mail with its text attachments, and names the others', async () => {
    const part = (type: string, name: string, content: string) =>
      `--b\nContent-Type: ${type}\n${name && `Content-Disposition: attachment; filename=${name}\n`}\n${content}\n`;
    const mail = `Subject: =?utf-8?q?Caf=C3=A9?=\nFrom: Ada <ada@a.example>\nDate: 3 Apr 2026 10:00:00 +0000
Content-Type: multipart/mixed; boundary=b\n\n${part('text/html', '', '<p>See <b>these</b>.</p>')}${part('text/plain', 'list.txt', 'Clay')}${part('image/png', 'pot.png', 'x')}--b--`;
    const { text, warnings } = await extract('a.eml', mail);
    assert.equal(
      text,
      'Subject: Café\nFrom: Ada <ada@a.example>\nDate: 3 Apr 2026 10:00:00 +0000\nAttachments: list.txt, pot.png\n\nSee these.\nClay',
    );
    assert.deepEqual(warnings, [
      'Not read: inner file pot.png. It is not a picture that OCR can read.',
    ]);
    assert.match((await extract('a.eml', mail.slice(0, -6))).warnings.join(), /end is missing/);
  });

  it('reads HTML without its markup', async () => {
    const html = `<style>p{}</style><script>run()</script><h2>Kilns</h2><p>Fire <a href="x">very</a>
      slow<i>ly</i>&nbsp;&amp; well<ol><li>Load<ul><li>Pots</ul><li>Wait</ol><pre>a\n  b</pre>
      <table>${tableOf(tag('tr'), tag('td'))}</table><p># no heading`;
    assert.equal(
      (await extract('a.HTM', html)).text,
      `## Kilns\n\nFire very slowly & well\n\n1. Load\n   - Pots\n2. Wait\n\n\`\`\`\na\n  b\n\`\`\`\n\n${TABLE}\n\n\\# no heading`,
    );
  });

  for (const [encoding, text] of [
    ['utf-16be', 'Café “Müller” costs £3'],
    ['windows-1252', 'Café Müller costs £3'],
    ['windows-1251', 'Печь стоит за сараем'],
    ['shift_jis', `${'plain\n'.repeat(50_000)}明日は東京で会議があります`],
  ]) {
    it(`reads text in ${encoding}`, async () => {
      const read = await extract('a.txt', iconv.encode(text, encoding));
      assert.equal(read.text, text);
      assert.match(read.warnings.join(), /read as \S+\. .*save it as UTF-8/);
    });
  }

  it('fails on a file with no text', () => assertUnreadable(extract('a.md', ' \n'), /no text/));
});
