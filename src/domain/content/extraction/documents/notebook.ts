// Jupyter notebooks: their cells, and what the code printed.
import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { decodeText, normalizeText } from '../decode-text.js';
import { UnreadableFileError } from '../extracted.js';
import type { Extraction } from '../extraction.js';
import { parseHtml } from '../markup.js';
import { chunkDocument } from '../model/chunk-document.js';
import { type Block, paragraph } from '../model/document.js';
import { render } from '../model/render.js';
import { HtmlReader } from './html-blocks.js';
import { markdownBlock } from './markdown.js';

const lines = z
  .union([z.string(), z.array(z.string())])
  .transform((text) => normalizeText([text].flat().join('')));
const output = z.object({
  text: lines.optional(),
  ename: z.string().optional(),
  evalue: z.string().optional(),
  data: z.record(z.string(), z.unknown()).default({}),
});
const notebook = z.object({
  cells: z.array(
    z.object({ cell_type: z.string(), source: lines, outputs: z.array(output).default([]) }),
  ),
  metadata: z
    .object({ language_info: z.object({ name: z.string().regex(/^[\w+#-]{1,20}$/) }) })
    .optional()
    .catch(undefined),
});

/** Of the forms in which a result is stored, the one that says most as text. */
function outputBlocks(
  { text, ename, evalue, data }: z.infer<typeof output>,
  unread: string[],
): Block[] {
  const form = (type: string): string | undefined => lines.safeParse(data[type]).data;
  const markdown = form('text/markdown') ?? form('text/latex');
  if (markdown) return [markdownBlock(markdown, unread)];
  if (Object.keys(data).some((type) => type.startsWith('image/'))) {
    unread.push('picture');
    return [];
  }
  const reader = new HtmlReader();
  const page = reader.read(parseHtml(form('text/html') ?? ''));
  for (const noun of reader.unread) unread.push(noun);
  if (render(page).text) return page;
  if (Object.keys(data).some((type) => type !== 'text/plain')) unread.push('interactive output');
  const printed = ename ? `${ename}: ${evalue}` : (text ?? form('text/plain'));
  return printed ? [{ kind: 'code', code: stripVTControlCharacters(printed) }] : [];
}

export async function readNotebook(bytes: Buffer): Promise<Extraction> {
  const { data } = notebook.safeParse(JSON.parse(await decodeText(bytes)));
  if (!data) {
    throw new UnreadableFileError(
      'The file is not a notebook of format 4. Open and save it in Jupyter.',
    );
  }
  const unread: string[] = [];
  const language = data.metadata?.language_info.name;
  const blocks = data.cells.flatMap(({ cell_type: type, source, outputs }): Block[] => {
    if (type === 'markdown') return [markdownBlock(source, unread)];
    const results = outputs.flatMap((result) => outputBlocks(result, unread));
    const label = results.length > 0 ? [paragraph('Output:')] : [];
    return [
      { kind: 'code', code: source, language: type === 'code' ? language : '' },
      ...label,
      ...results,
    ];
  });
  return chunkDocument({ sections: [{ blocks }], unread });
}
