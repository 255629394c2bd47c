// Checks of an expected.json, which gives each file's phrases, rows and sums, or its outcome.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { rowsOf } from '../../test/support/sql.js';
import { collapsed, textsOf } from './file-text.js';

async function checkTables(container, { rows, sum }) {
  const objects = (await rowsOf(container, 'select distinct object from fields')).flat();
  assert.equal(objects.length, Object.keys(rows).length, `objects: ${objects.join()}`);
  const tableOf = (sheet) =>
    objects.length === 1
      ? objects[0]
      : objects.find((name) => name.endsWith(sheet.replace(/\W+/g, '_')));
  for (const [sheet, count] of Object.entries(rows)) {
    assert.deepEqual(await rowsOf(container, `select count(*) from "${tableOf(sheet)}"`), [
      [count],
    ]);
  }
  if (!sum) return;
  const sql = `select round(sum("${sum.column}"), 4) from "${tableOf(sum.sheet)}"`;
  assert.deepEqual(await rowsOf(container, sql), [[sum.total]]);
}

async function check(container, file, expected) {
  if (expected.outcome === 'password-protected') {
    assert.equal(file.processingStatus, 'failed');
    return assert.match(file.error, /password/);
  }
  assert.equal(file.processingStatus, 'complete', file.error);
  if (expected.rows) await checkTables(container, expected);
  const texts = await textsOf(container, file);
  if (expected.cell)
    assert.ok(
      texts.some((text) => text.includes(expected.cell)),
      `no ${expected.cell}`,
    );
  const whole = collapsed(texts.join(' '));
  if (expected.outcome === 'no-text-layer') {
    assert.match(file.warnings.join(), /Recognized by OCR/);
    assert.match(whole, /(?:\p{L}{3,}\P{L}+){3}/u);
  }
  for (const phrase of expected.phrases ?? [])
    assert.ok(whole.includes(collapsed(phrase)), `no "${phrase}"`);
}

export function expectedChecks(folder: string, expectations: object) {
  return Object.entries(expectations).map(([name, expected]) => ({
    name,
    run: async (container) =>
      check(container, await container.ingest(name, readFileSync(join(folder, name))), expected),
  }));
}
