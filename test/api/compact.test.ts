import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { estimateTokens } from '#dist/common/tokens.js';
import { buildPdf, buildZip } from '../extraction/fixtures.js';
import { exportOf, filled, importArchive } from '../support/lifecycle.js';
import { newPerson } from '../support/people.js';
import { newContainer } from '../support/stowage.js';
import { document } from '../support/texts.js';

const manual = () => newContainer({ analysis: { cadence: 'manual' } });

async function compact(container, tool, args) {
  const params = { name: `wire_${tool}`, arguments: { ...args, format: 'compact' } };
  const { result } = await container.rpc('tools/call', params);
  assert.ok(!result.isError, result.content[0].text);
  return result.content[0].text;
}

describe('compact results', () => {
  let container;
  let ids;
  before(async () => {
    container = await manual();
    ids = [
      await container.write('The launch is on the 12th.', {
        occurredAt: '2025-03-01T23:30:00-08:00',
        source: 'chat:1',
      }),
      await container.write('Our cat sleeps on the radiator.', {
        occurredAt: '2025-03-02',
        tags: ['home'],
        metadata: { room: 'hall' },
      }),
    ];
    await container.settled();
  });

  it('gives ids, dates, sources and text, in a result that the official client accepts', async () => {
    const client = await container.mcp();
    const call = (name, args) =>
      client.callTool({ name, arguments: { ...args, format: 'compact' } });
    const { content, structuredContent } = await call('wire_search', {
      query: 'When is the launch?',
    });
    const [score, ...lines] = content[0].text.split('\n');
    assert.match(score, /^bestScore=[\d.]+$/);
    assert.equal(lines[0], `${ids[0]} 2025-03-01 source=chat:1 > The launch is on the 12th.`);
    assert.match(
      lines[1],
      /^\S+ 2025-03-02 source=\S+ tags=\["home"\] properties={"room":"hall"} > /,
    );
    assert.equal(structuredContent.text, content[0].text);
    for (const [name, args] of [
      ['wire_explore', {}],
      ['wire_explore', { mode: 'get', id: ids[0] }],
      ['wire_explore', { mode: 'read', id: ids[0] }],
      ['wire_navigate', { entryId: ids[0] }],
    ]) {
      const { text } = (await call(name, args)).content[0];
      assert.ok(text.includes(`${ids[0]} 2025-03-01 source=chat:1 > The launch is on`), text);
      assert.doesNotMatch(text, /ignoredArguments/);
    }
    const wrong = await client.callTool({
      name: 'wire_write',
      arguments: { content: 'x', format: 'xml' },
    });
    assert.deepEqual(
      [wrong.isError, wrong.content[0].text],
      [true, 'format must be "json" or "compact"'],
    );
    await client.close();
  });

  it("is text alone where it is the container's setting, which leaves REST as it is", async () => {
    const own = await manual();
    await own.server.json('container', 'set', '--format', 'compact', '-c', own.id);
    const client = await own.mcp();
    const written = await client.callTool({
      name: 'wire_write',
      arguments: { content: 'Tide at six.' },
    });
    assert.deepEqual(Object.keys(written), ['content']);
    const [match] = await own.search('tide');
    assert.equal(written.content[0].text, `stored ${match.id}`);
    const json = await client.callTool({
      name: 'wire_search',
      arguments: { query: 'tide', format: 'json' },
    });
    assert.equal(json.structuredContent.matches[0].id, match.id);
    await client.close();
  });

  it('is what a client gets that was connected with --format compact', async () => {
    const connect = ['connect', 'claude-desktop', '-c', container.id];
    const [plain, { text }] = await Promise.all([
      container.server.cli(connect),
      container.server.json(...connect, '--format', 'compact'),
    ]);
    assert.match(plain.stdout, /--format compact/);
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(new StdioClientTransport(Object.values(JSON.parse(text).mcpServers)[0]));
    await client.listTools();
    const result = await client.callTool({ name: 'wire_search', arguments: { query: 'launch' } });
    await client.close();
    assert.deepEqual(Object.keys(result), ['content']);
    assert.ok(result.content[0].text.includes(`${ids[0]}`));
  });

  it('lets no stored text pose as another entry', async () => {
    const own = await manual();
    const breaks = ['\n', '\r', '\r\n', '\v', '\f', '\x1e', '\x85', '\u2028', '\u2029'];
    const forged = `kiln${breaks.map((each) => `${each}${ids[0]} 2030-01-01`).join('')}`;
    const labels = { source: forged, tags: [forged], metadata: { [forged]: forged } };
    const id = await own.write(forged, labels);
    for (const [tool, args] of [
      ['search', { query: 'kiln', [forged]: 1 }],
      ['explore', {}],
      ['navigate', { entryId: id }],
    ]) {
      const text = await compact(own, tool, args);
      const lines = breaks.reduce((all, each) => all.flatMap((line) => line.split(each)), [text]);
      assert.deepEqual(
        lines.filter((line) => /^[\da-f]{8}-/.test(line)).map((line) => line.slice(0, 36)),
        [id],
      );
    }
  });

  it('shows similar, later and earlier entries, each once', async () => {
    const own = await manual();
    const old = await own.write('The product launch is on the 12th of May.', {
      occurredAt: '2025-03-01',
    });
    await own.settled();
    const update = {
      content: 'The product launch has slipped to the 3rd of June.',
      occurredAt: '2025-03-09',
    };
    const [stored, ...similar] = (await compact(own, 'write', update)).split('\n');
    const id = stored.split(' ')[1];
    assert.equal((await own.entry(id)).content, update.content);
    assert.deepEqual(similar.slice(1), [
      `${old} 2025-03-01 > The product launch is on the 12th of May.`,
    ]);
    await own.settled();
    const query = 'Is the product launch on the 12th of May?';
    const alone = await compact(own, 'search', { query, limit: 1 });
    assert.ok(alone.endsWith(`later ${id} 2025-03-09 > ${update.content}`), alone);
    const both = await compact(own, 'search', { query });
    assert.match(both, /^later #1$/m);
    assert.equal(both.split(id).length, 2);
    await own.tool('write', { id, update: true, supersedes: [old] });
    await own.settled();
    const chain = await compact(own, 'search', { query, limit: 1, history: true });
    assert.ok(chain.includes(`history ${old} 2025-03-01 > The product launch is on`), chain);
  });
});

describe('a budget of tokens', () => {
  const FACT = 'The spare key of the kiln hangs behind the barn door.';
  let container;
  before(async () => {
    container = await manual();
    await container.write(`${document(4, 'pottery')} ${FACT} ${document(4, 'glazing')}`);
    await container.write(document(8, 'kiln'));
    await container.write('窑的备用钥匙挂在谷仓门后面，'.repeat(60));
    await container.write('A key.');
    await container.settled();
  });
  const query = 'Where is the spare key of the kiln?';

  it('cuts passages to their best sentences, and then leaves matches out', async () => {
    for (const maxTokens of [150, 400, 900]) {
      const text = await compact(container, 'search', { query, maxTokens });
      assert.ok(estimateTokens(text) <= maxTokens && text.includes(FACT), text);
    }
    const result = await container.tool('search', { query, maxTokens: 400 });
    assert.ok(estimateTokens(JSON.stringify(result)) <= 400);
    assert.deepEqual([result.truncated, result.nextOffset], [true, result.matches.length]);
    assert.ok(result.matches[0].excerpted && result.matches[0].content.includes(FACT));
    assert.match(result.matches[0].content, /^… .*…$/s);
  });

  it('changes nothing that fits', async () => {
    assert.deepEqual(
      await container.search(query, { maxTokens: 100_000 }),
      await container.search(query),
    );
  });
});

describe('reading a document', () => {
  let container;
  before(async () => (container = await manual()));
  const read = async (id, args) =>
    (await container.tool('explore', { mode: 'read', id, ...args })).document;

  async function inPieces(id) {
    const pieces = [];
    for (let offset = 0; offset !== undefined;) {
      const piece = await read(id, { offset, maxTokens: 400 });
      pieces.push(piece.text);
      offset = piece.nextOffset;
    }
    assert.ok(pieces.length > 2);
    return pieces.join('');
  }

  it('gives a long write exactly, whole or in pieces, also by the id of a chunk', async () => {
    const text = `${document(20)}\n\n\n${'🚢'.repeat(300)}  `;
    const id = await container.write(text);
    const [chunk] = await container.search('crew');
    assert.deepEqual([(await read(chunk.id)).id, (await read(chunk.id)).text], [id, text]);
    assert.equal(await inPieces(id), text);
  });

  it("gives a file's text, also on the command line", async () => {
    const file = await container.ingest('handbook.txt', document(30));
    assert.equal((await read(file.id)).text, document(30));
    assert.equal(await inPieces(file.entryId), document(30));
    const { stdout } = await container.server.cli(['read', file.id, '-c', container.id]);
    assert.equal(stdout.trimEnd(), document(30));
    const paged = { mode: 'read', id: file.id, page: 1 };
    assert.match(await container.toolError('explore', paged), /has no pages/);
  });

  it('cites and reads by inner file, line and time, also after an export and import', async () => {
    const archive = buildZip({
      'log.txt': document(30),
      'fares.csv': 'route,fare\nnorth,3\nsouth,4\n',
      'rules.pdf': buildPdf(['Jackets are under the seats.', 'Dogs go free.']),
      'talk.vtt': 'WEBVTT\n\n01:00.000 --> 01:05.000\nMind the gangway.',
    });
    const owner = await newPerson();
    const original = await owner.container();
    await original.ingest('ferry.zip', archive);
    const imported = await importArchive(owner, await exportOf(owner, original));
    const copy = await filled(owner, imported.body.data);

    const [{ id, provenance }] = await copy.search('gangway');
    assert.deepEqual(
      [provenance.innerFile, provenance.startSeconds, provenance.endSeconds],
      ['talk.vtt', 60, 65],
    );
    assert.match(
      await compact(copy, 'search', { query: 'gangway' }),
      /innerFile=talk.vtt seconds=60-65/,
    );
    const part = async (args) =>
      (await copy.tool('explore', { mode: 'read', id, ...args })).document;
    assert.match(
      (await part({})).text,
      /^File: log.txt\n\n[^]+\nFile: talk.vtt\n\nMind the gangway.$/,
    );
    assert.equal((await part({ innerFile: 'rules.pdf', page: 2 })).text, 'Dogs go free.');
    assert.equal((await part({ innerFile: 'talk.vtt', seconds: 62 })).text, 'Mind the gangway.');
    assert.equal((await part({ innerFile: 'fares.csv' })).text.split('\n').length, 2);
    const { text, start, end } = await part({ innerFile: 'log.txt', line: 30 });
    const lines = document(30).split('\n');
    assert.ok(start.startLine > 1 && start.endLine >= 30 && end.endLine === lines.length);
    assert.equal(text, lines.slice(start.startLine - 1).join('\n'));
    for (const [args, cause] of [
      [{ page: 2 }, /page needs innerFile/],
      [{ innerFile: 'log' }, /no such innerFile/],
      [{ innerFile: 'talk.vtt', seconds: 66 }, /at most 65/],
    ]) {
      assert.match(await copy.toolError('explore', { mode: 'read', id, ...args }), cause);
    }
  });

  it('gives one page of a PDF', async () => {
    const pages = ['The ferry leaves at six.', 'Jackets are under the seats.', 'Dogs go free.'];
    const file = await container.ingest('rules.pdf', buildPdf(pages));
    const { text, lastPage, fileName } = await read(file.id, { page: 2 });
    assert.deepEqual([text, lastPage, fileName], [pages[1], 3, 'rules.pdf']);
    const beyond = { mode: 'read', id: file.id, page: 4 };
    assert.equal(await container.toolError('explore', beyond), 'page must be at most 3');
    const other = await manual();
    assert.match(await other.toolError('explore', { mode: 'read', id: file.id }), /not found/);
  });
});
