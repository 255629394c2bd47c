import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { extractFile } from '#dist/domain/content/extraction/extract-file.js';
import { UnreadableFileError } from '#dist/domain/content/extraction/extracted.js';
import { detectFileType } from '#dist/domain/content/extraction/file-type.js';
import { readWholeFile } from '#dist/domain/content/extraction/read-file.js';

const folder = mkdtempSync(join(tmpdir(), 'stowage-extraction-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
let saved = 0;

export async function save(name: string, content: string | Uint8Array, statedType?: string) {
  const path = join(folder, String(saved++));
  writeFileSync(path, content);
  return { path, name, ...(await detectFileType({ path, name, statedType })) };
}

function summarize(items, warnings: string[]) {
  const chunks = items.filter((item) => item.kind === 'text');
  return {
    items,
    chunks,
    warnings,
    text: chunks.map((chunk) => chunk.content).join('\n'),
    rows: items.filter((item) => item.kind === 'row').map((row) => JSON.parse(row.json)),
  };
}

/** Detects and reads a file as an upload would. */
export async function extract(name: string, content: string | Uint8Array) {
  const file = await save(name, content);
  assert.equal(file.handling, 'extract');
  const batches = [];
  for await (const batch of extractFile(file, new AbortController().signal)) batches.push(batch);
  const items = batches.flatMap((batch) => batch.items);
  assert.equal(batches[0].total, items.length);
  return summarize(
    items,
    batches.flatMap((batch) => batch.warnings),
  );
}

/** The same without the process, for tests that read hundreds of files. */
export async function readHere(name: string, content: string | Uint8Array, options = {}) {
  const [file, bytes] = [await save(name, content), Buffer.from(content)];
  const extraction = await readWholeFile(bytes, { ...file, ...options });
  const items = [];
  for await (const page of extraction.pages) for (const item of page) items.push(item);
  assert.equal(extraction.total, items.length);
  return summarize(items, extraction.warnings);
}

export async function assertUnreadable(extraction: Promise<unknown>, cause: RegExp) {
  await assert.rejects(extraction, (error: Error) => {
    assert.ok(error instanceof UnreadableFileError, error);
    assert.match(error.message, cause);
    return true;
  });
}
