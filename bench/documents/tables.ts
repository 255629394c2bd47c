// Tables in PDFs. The folder holds NAME.pdf and NAME-str.xml, as the ICDAR 2013 competition has them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getDocumentProxy } from 'unpdf';
import { extract } from '../../test/extraction/support.js';
import { timed } from '../measure.js';
import { runPeer } from './run-peer.js';
import { markdownTables, scoreTables, trueTables } from './table-score.js';

/** Joins the chunks of a table again, without the header that each of them repeats. */
function joinChunks(chunks) {
  return chunks
    .map(({ content, page }, at) => {
      const before = chunks[at - 1];
      const table = before?.page === page && /(?:^|\n)((?:\|.*\|\n?)+)$/.exec(before.content)?.[1];
      const [header, lines] = [table ? table.split('\n') : [], content.split('\n')];
      const repeated = lines.findIndex((line, index) => line !== header[index]);
      return repeated >= 2 ? `\n${lines.slice(repeated).join('\n')}` : `\n\n${content}`;
    })
    .join('');
}

/** As an upload is read: in the reader's process, and into chunks. */
async function readWithStowage(paths: string[]) {
  const results = [];
  for (const path of paths) {
    let chunks;
    const ms = await timed(async () => ({ chunks } = await extract('a.pdf', readFileSync(path))));
    results.push({ markdown: joinChunks(chunks), ms });
  }
  return results;
}

const readWithPymupdf = (paths: string[]) => runPeer('pymupdf4llm', 'to_markdown.py', paths);

export async function measureTables(folder: string, { hasPeers, isVerbose }) {
  const names = readdirSync(folder)
    .filter((name) => name.endsWith('.pdf'))
    .sort();
  const paths = names.map((name) => join(folder, name));
  const truths = paths.map((path) =>
    trueTables(readFileSync(path.replace(/\.pdf$/, '-str.xml'), 'utf8')),
  );
  let pages = 0;
  for (const path of paths)
    pages += (await getDocumentProxy(new Uint8Array(readFileSync(path)), { verbosity: 0 }))
      .numPages;

  const readers = { Stowage: readWithStowage, ...(hasPeers && { pymupdf4llm: readWithPymupdf }) };
  console.log(`Tables: ${names.length} documents, ${pages} pages\n`);
  console.log('| Reader | F1 | Precision | Recall | ms a page |\n|---|---:|---:|---:|---:|');
  for (const [reader, read] of Object.entries(readers)) {
    // The first file is read once more beforehand, so that starting up is not timed.
    const results = (await read([paths[0], ...paths])).slice(1);
    const scores = results.map(({ markdown }, at) =>
      scoreTables(markdownTables(markdown), truths[at]),
    );
    const mean = (key) =>
      (scores.reduce((sum, score) => sum + score[key], 0) / scores.length).toFixed(3);
    const ms = results.reduce((sum, result) => sum + result.ms, 0) / pages;
    console.log(
      `| ${reader} | ${mean('f1')} | ${mean('precision')} | ${mean('recall')} | ${ms.toFixed(0)} |`,
    );
    if (isVerbose)
      console.error(names.map((name, at) => `${name} ${scores[at].f1.toFixed(2)}`).join(', '));
  }
}
