import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { type Archive, openArchive } from '../archive.js';
import { UnreadableFileError } from '../extracted.js';
import { findAll, parseHtml, parseXml, textOf } from '../markup.js';
import { listOf, type Extraction } from '../extraction.js';
import { chunkDocument } from '../model/chunk-document.js';
import { type Block, paragraph } from '../model/document.js';
import { HtmlReader } from './html-blocks.js';

const ENCRYPTION = 'META-INF/encryption.xml';

function resolve(from: string, href = ''): string {
  return posix.join(posix.dirname(from), unescape(href));
}

async function readChapter(archive: Archive, path: string, unread: string[]): Promise<Block[]> {
  const chapter = parseHtml(await archive.text(path));
  const reader = new HtmlReader();
  for (const { attributes } of findAll(chapter, 'link')) {
    const sheet = resolve(path, attributes.href);
    if (attributes.rel === 'stylesheet' && archive.has(sheet))
      reader.styles.add(await archive.text(sheet));
  }
  // Each chapter's title is often that of the book.
  for (const title of findAll(chapter, 'title')) title.children = [];
  const blocks = reader.read(chapter);
  // Pictures and recordings are counted as members of the archive.
  for (const noun of reader.unread)
    if (noun !== 'picture' && noun !== 'recording') unread.push(noun);
  return blocks;
}

export async function readEpub(bytes: Buffer): Promise<Extraction> {
  const archive = await openArchive(bytes);
  // Books without copy protection list their fonts here too.
  if (archive.has(ENCRYPTION) && /\.x?html?["']/.test(await archive.text(ENCRYPTION))) {
    throw new UnreadableFileError('The book is copy-protected (DRM), so its text cannot be read.');
  }
  const container = parseXml(await archive.text('META-INF/container.xml'));
  const packagePath = findAll(container, 'rootfile')[0]?.attributes['full-path'] ?? '';
  const book = parseXml(await archive.text(packagePath));
  const hrefs = new Map(
    findAll(book, 'item', 'opf:item').map(({ attributes }) => [attributes.id, attributes.href]),
  );
  const blocks = findAll(book, 'dc:title', 'dc:creator').map((credit): Block => {
    const text = textOf(credit).replace(/\s+/g, ' ');
    return credit.name === 'dc:title' ? { kind: 'heading', level: 1, text } : paragraph(text);
  });
  const missing: string[] = [];
  const unread = archive.unread();
  for (const { attributes } of findAll(book, 'itemref', 'opf:itemref')) {
    const path = resolve(packagePath, hrefs.get(attributes.idref));
    if (!archive.has(path)) missing.push(path);
    else for (const block of await readChapter(archive, path, unread)) blocks.push(block);
  }
  const warnings = missing.length > 0 ? [`Missing from the book: ${listOf('part', missing)}.`] : [];
  return chunkDocument({ sections: [{ blocks }], unread, warnings });
}
