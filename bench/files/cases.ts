// Checks of a cases.json, which gives each case's request and what must hold after it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { rowsOf } from '../../test/support/sql.js';
import { collapsed, textsOf } from './file-text.js';

/** A leading `(?i)` means any case. */
const toRegExp = (pattern: string) =>
  new RegExp(pattern.replace(/^\(\?i\)/, ''), pattern.startsWith('(?i)') ? 'iu' : 'u');

async function check(container, file, expect) {
  if (expect.anyOf) return Promise.any(expect.anyOf.map((one) => check(container, file, one)));
  const texts = (file ? await textsOf(container, file) : []).map(collapsed);
  const text = expect.nfkc ? texts.join(' ').normalize('NFKC') : texts.join(' ');
  const checks = {
    mustContain: (phrases) => phrases.every((phrase) => text.includes(phrase)),
    mustNotContain: (phrases) => !phrases.some((phrase) => text.includes(phrase)),
    mustMatch: (patterns) => patterns.every((pattern) => toRegExp(pattern).test(text)),
    mustNotMatch: (patterns) => !patterns.some((pattern) => toRegExp(pattern).test(text)),
    sameEntry: (phrases) => texts.some((one) => phrases.every((phrase) => one.includes(phrase))),
    warningMatches: (pattern) => file.warnings.some((warning) => toRegExp(pattern).test(warning)),
    sql: async (sql) =>
      JSON.stringify(await rowsOf(container, sql)) === JSON.stringify(expect.rows),
    get: async (route) => (await container.get(route)).length === expect.count,
    search: async (query) =>
      (await container.search(query))[0]?.content.includes(expect.firstContains),
  };
  const { nfkc: _nfkc, rows: _rows, count: _count, firstContains: _first, ...asked } = expect;
  for (const [kind, value] of Object.entries(asked)) {
    assert.ok(
      await checks[kind](value),
      `${kind} ${JSON.stringify(value)} fails on: ${text.slice(0, 400)}`,
    );
  }
}

export function caseChecks(folder: string, { cases }) {
  return cases.map(({ file: name, request, expect }) => ({
    name,
    async run(container) {
      const bytes = readFileSync(join(folder, name));
      if (request.route === 'POST /files') {
        const file = await container.ingest(request.name, bytes);
        assert.equal(file.processingStatus, 'complete', file.error);
        return check(container, file, expect);
      }
      await container.data('POST', '/entries', JSON.parse(String(bytes)));
      await container.settled();
      return check(container, undefined, expect);
    },
  }));
}
