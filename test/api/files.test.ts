import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { request } from 'node:http';
import { buildPdf, PICTURE_PAGE } from '../extraction/fixtures.js';
import { newContainer } from '../support/stowage.js';
import { document } from '../support/texts.js';

const SAFETY = buildPdf([
  document(6, 'harbour'),
  '# Equipment\nLife jackets are inspected on the first Monday of each month.',
  document(6, 'engine'),
]);
const ZIP = Buffer.concat([Buffer.from('1f8b0800', 'hex'), randomBytes(200)]);

describe('files', () => {
  let container;
  beforeEach(async () => (container = await newContainer()));

  it('takes a PDF from upload to a found passage, its siblings and the same bytes', async () => {
    const { status, body } = await container.upload('../docs/sécurité.pdf', SAFETY);
    assert.deepEqual(
      [status, body.data.name, body.data.processingStatus],
      [201, 'sécurité.pdf', 'pending'],
    );
    assert.equal((await container.ended(body.data.workflowId)).status, 'completed');
    const [file] = await container.get('/files');
    assert.deepEqual(
      [file.mimeType, file.size, file.processingStatus],
      ['application/pdf', SAFETY.length, 'complete'],
    );

    const client = await container.mcp();
    const call = (name, args) => client.callTool({ name, arguments: args });
    const found = await call('wire_search', { query: 'when are flotation vests examined' });
    const [match] = found.structuredContent.matches;
    assert.match(match.content, /Life jackets/);
    assert.equal(match._meta.wire.navigate.hasSiblings, file.chunkCount - 1);
    const { source, sourceFileId, fileName, totalChunks, page } = match.provenance;
    assert.deepEqual(
      [source, sourceFileId, fileName, totalChunks, page],
      ['file:sécurité.pdf', file.id, 'sécurité.pdf', file.chunkCount, 2],
    );

    const around = await call('wire_navigate', { entryId: match.id, mode: 'siblings' });
    assert.equal(around.structuredContent.siblings.length, file.chunkCount - 1);
    const [, link] = (await call('wire_navigate', { entryId: match.id, mode: 'source' })).content;
    const resource = {
      uri: `wire://container/${container.id}/file/${file.id}`,
      name: 'sécurité.pdf',
      mimeType: 'application/pdf',
      size: SAFETY.length,
    };
    assert.deepEqual(link, { type: 'resource_link', ...resource });
    assert.deepEqual((await client.listResources()).resources, [resource]);

    const [address] = (await client.readResource({ uri: link.uri })).contents;
    const download = await fetch(address.text);
    assert.deepEqual(Buffer.from(await download.arrayBuffer()), SAFETY);
    assert.match(download.headers.get('content-disposition'), /^attachment/);
    assert.equal(download.headers.get('x-content-type-options'), 'nosniff');
  });

  it('lets a download through only with a valid token or key', async () => {
    const file = await container.ingest('a.txt', 'first');
    const other = await container.ingest('b.txt', 'second');
    const uri = `wire://container/${container.id}/file/${file.id}`;
    const url = (await container.rpc('resources/read', { uri })).result.contents[0].text;
    const status = async (address) => (await fetch(address)).status;

    assert.equal(await status(url.replace('token=1', 'token=2')), 403);
    assert.equal(await status(url.replace(file.id, other.id)), 403);
    assert.equal(await status(url.split('?')[0]), 401);
    assert.equal((await container.request('GET', `/files/${file.id}/download`)).body, 'first');
    await container.data('DELETE', `/files/${file.id}`);
    assert.equal(await status(url), 404);
  });

  it('keeps the headings of Markdown', async () => {
    await container.ingest(
      'GUIDE.MD',
      `# Boats\n\n${document(8)}\n\n## Kiln\n\n${document(3, 'pottery')}`,
    );
    const [{ provenance }] = await container.search('pottery');
    assert.deepEqual([provenance.sectionHeader, provenance.contentType], ['Kiln', 'text/markdown']);
  });

  it('stores a download-only file under a composite without chunks', async () => {
    const file = await container.ingest('backup.gz', ZIP);
    assert.deepEqual([file.processingStatus, file.chunkCount], ['skipped', 0]);
    assert.deepEqual(file.warnings, [
      'Stored for download only. It does not unpack to a format that is read.',
    ]);
    const { entry, resource_link } = await container.tool('explore', {
      mode: 'get',
      id: file.entryId,
    });
    assert.deepEqual(entry.properties, {
      _type: '_composite',
      _compositeType: 'file',
      fileName: 'backup.gz',
      fileId: file.id,
      mimeType: 'application/gzip',
      size: ZIP.length,
      chunkCount: 0,
    });
    assert.equal(resource_link.name, 'backup.gz');
    assert.match(
      await container.toolError('delete', { entryId: file.entryId }),
      /wire_files_delete/,
    );
  });

  it('fails an unreadable file with its cause, and keeps its bytes', async () => {
    for (const [bytes, cause] of [
      ['%PDF-1.7', /PDF/],
      [buildPdf(['secret'], { password: 'pw' }), /password/i],
    ]) {
      const file = await container.ingest('broken.pdf', bytes);
      assert.deepEqual([file.processingStatus, file.chunkCount], ['failed', null]);
      assert.match(file.error, cause);
      const job = await container.get(`/workflows/${file.workflowId}`);
      assert.deepEqual([job.status, job.error], ['failed', file.error]);
      const { name, status, error } = job.steps[0];
      assert.deepEqual([name, status, error], ['extractFile', 'failed', file.error]);
      assert.equal((await container.request('GET', `/files/${file.id}/download`)).status, 200);
    }
    const { files, indexing, entries } = await container.get('/status');
    assert.deepEqual([files.failed, indexing.failed, indexing.pending, entries], [2, 2, 0, 2]);
  });

  it('does not take the title above one column for its header', async () => {
    const file = await container.ingest('takings.csv', 'Takings in May\namount\n4\n7\n');
    assert.match(file.warnings.join(), /Row 2 was taken as the header/);
    const [{ fields }] = (await container.tool('explore')).schemas;
    assert.deepEqual(fields, [{ name: 'amount', type: 'integer' }]);
  });

  it('names a page that it could not read', async () => {
    const file = await container.ingest('scan.pdf', buildPdf(['Readable text.', PICTURE_PAGE]));
    assert.equal(file.processingStatus, 'complete');
    assert.match(file.warnings.join(), /page 2/i);
  });

  it('deletes a file of more than a thousand chunks without a trace', async () => {
    const lines = Array.from({ length: 1001 }, (_, n) => JSON.stringify({ n }));
    const file = await container.ingest('numbers.jsonl', lines.join('\n'));
    const deletion = await container.data('DELETE', `/files/${file.id}`);
    assert.deepEqual([deletion.message, deletion.entriesDeleted], ['File deleted', 1001]);
    assert.deepEqual(await container.tool('explore'), { entries: [], count: 0, entryCount: 0 });
    assert.deepEqual([await container.get('/files'), await container.search('1000')], [[], []]);
    assert.equal((await container.ended(deletion.workflowId)).status, 'completed');
    assert.equal((await container.request('DELETE', `/files/${file.id}`)).status, 404);
  });

  it('cancels an ingestion, and retries it from the start', async () => {
    const { id, workflowId } = (await container.upload('long.txt', document(400))).body.data;
    assert.equal((await container.request('DELETE', `/files/${id}`)).status, 409);
    assert.equal(
      (await container.data('POST', `/workflows/${workflowId}/cancel`)).status,
      'cancelled',
    );
    assert.equal((await container.get(`/files/${id}`)).processingStatus, 'failed');
    assert.equal((await container.get('/status')).entries, 1);

    await container.data('POST', `/workflows/${workflowId}/retry`);
    assert.equal((await container.ended(workflowId)).status, 'completed');
    const file = await container.get(`/files/${id}`);
    assert.deepEqual([file.processingStatus, file.error], ['complete', undefined]);
    assert.equal((await container.settled()).counts.entries.eligible, file.chunkCount);
  });

  it('keeps a second upload apart, unless it replaces the first', async () => {
    const first = await container.ingest('plan.txt', 'The launch is in May.');
    const second = await container.ingest('plan.txt', 'The launch is in May.');
    assert.equal((await container.search('launch'))[0]._meta.wire.duplicates, 2);
    const third = await container.ingest('plan.txt', 'The launch is in June.', {
      fields: { replaces: first.id },
    });
    const ids = async (query) => (await container.get(`/files${query}`)).map((file) => file.id);
    assert.deepEqual(await ids('?name=plan.txt'), [third.id, second.id]);
    assert.deepEqual(
      [await ids('?limit=1'), await ids(`?cursor=${third.id}`)],
      [[third.id], [second.id]],
    );
    assert.equal((await container.settled()).counts.entries.eligible, 2);
  });

  it('stores an upload once per Idempotency-Key', async () => {
    const upload = (text) =>
      container.upload('a.txt', text, { headers: { 'Idempotency-Key': 'u1' } });
    const [first, repeat] = [await upload('same'), await upload('same')];
    assert.deepEqual([repeat.status, repeat.body], [201, first.body]);
    assert.equal((await upload('other')).status, 409);
    assert.equal((await container.get('/files')).length, 1);
  });

  it('refuses what it cannot take, each with its own status', async () => {
    const codeOf = async (answer) => [(await answer).status, (await answer).body.error.code];
    const executable = Buffer.concat([Buffer.from('\x7fELF\x02\x01\x01'), Buffer.alloc(100)]);
    const multipart = { 'content-type': 'multipart/form-data; boundary=x' };
    const cutShort =
      '--x\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\nabc';
    const oneByteOver = Buffer.alloc(25 * 1024 * 1024 + 1, 'a');

    assert.deepEqual(await codeOf(container.upload('tool.txt', executable)), [
      415,
      'UNSUPPORTED_FILE_TYPE',
    ]);
    assert.deepEqual(await codeOf(container.upload('empty.txt', '')), [400, 'BAD_REQUEST']);
    assert.deepEqual(await codeOf(container.request('POST', '/files', new FormData())), [
      400,
      'BAD_REQUEST',
    ]);
    assert.deepEqual(await codeOf(container.request('POST', '/files', { a: 1 })), [
      400,
      'BAD_REQUEST',
    ]);
    assert.deepEqual(await codeOf(container.request('POST', '/files', cutShort, multipart)), [
      400,
      'BAD_REQUEST',
    ]);
    assert.deepEqual(await codeOf(container.upload('big.txt', oneByteOver)), [
      413,
      'PAYLOAD_TOO_LARGE',
    ]);
    const chunked = await new Promise((resolve) => {
      const headers = { ...multipart, 'x-api-key': container.key, 'transfer-encoding': 'chunked' };
      request(`${container.url}/files`, { method: 'POST', headers }, resolve).end(cutShort);
    });
    assert.equal(chunked.resume().statusCode, 411);
    assert.deepEqual(await container.get('/files'), []);
  });

  it('serves the file tools over MCP once they are switched on', async () => {
    container = await newContainer({ enable: ['files_upload', 'files_list', 'files_delete'] });
    const client = await container.mcp();
    const upload = (args) => client.callTool({ name: 'wire_files_upload', arguments: args });

    const text = (await upload({ name: 'a.md', content: '# Hello' })).structuredContent;
    const binary = (await upload({ name: 'b.gz', contentBase64: ZIP.toString('base64') }))
      .structuredContent;
    assert.deepEqual([text.status, binary.status], ['processing', 'stored']);
    for (const args of [
      {},
      { content: 'a', contentBase64: 'YQ==' },
      { contentBase64: '*' },
      { content: 'a'.repeat(2 ** 20 + 1) },
    ]) {
      assert.equal((await upload({ name: 'c.txt', ...args })).isError, true);
    }

    const listed = await client.callTool({ name: 'wire_files_list' });
    assert.deepEqual(listed.structuredContent, { files: JSON.parse(listed.content[0].text) });
    assert.deepEqual(
      listed.structuredContent.files.map((file) => file.id),
      [binary.id, text.id],
    );
    const deleted = await client.callTool({
      name: 'wire_files_delete',
      arguments: { fileId: binary.id },
    });
    assert.equal(deleted.structuredContent.entriesDeleted, 0);
  });
});
