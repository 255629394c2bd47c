// Ranges under faults. OCR runs on an endpoint here, which shows each page that is read.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { constants, getPriority } from 'node:os';
import { basename } from 'node:path';
import { createCanvas, loadImage } from '@napi-rs/canvas';
import { startChatEndpoint } from '../support/chat-endpoint.js';
import { record } from '../support/histories.js';
import { tiff } from '../support/pictures.js';
import { Stowage } from '../support/stowage.js';
import { readable, temporalOf } from '../support/temporal.js';
import { until } from '../support/until.js';

const BASE_WIDTH = 40;
const upTo = (count) => Array.from({ length: count }, (_, at) => at + 1);
/** A page's width tells its number. */
const scanOf = (pages) => tiff(upTo(pages).map((page) => createCanvas(BASE_WIDTH + page, 40)));
const never = () => new Promise(() => {});

describe('long files', () => {
  let stowage, endpoint, container, read;

  /** `disturb` may hold or fail the answer for a page. */
  function answerPages(disturb: (page: number) => unknown = () => {}) {
    endpoint.answerWith(async ({ body }) => {
      const { width } = await loadImage(body.messages[0].content[1].image_url.url);
      const page = width - BASE_WIDTH;
      await disturb(page);
      read.push(page);
      return `Zorblat ledger, sheet ${page}.`;
    });
  }

  const upload = async (pages, options?) =>
    (await container.upload('ledger.tiff', scanOf(pages), options)).body.data;
  const progressing = (file, test) =>
    until('it shows that progress', async () => {
      const { progress } = await container.get(`/files/${file.id}`);
      return test(progress) && progress;
    });
  const storedRanges = () =>
    stowage.withStore(({ db }) =>
      db.selectFrom('file_ranges').selectAll().where('container_id', '=', container.id).execute(),
    );

  async function ended({ id, workflowId }) {
    await container.ended(workflowId);
    const file = await container.get(`/files/${id}`);
    const { siblings } = await container.tool('navigate', {
      entryId: file.entryId,
      mode: 'siblings',
      range: 50,
    });
    for (const { content, properties } of siblings)
      assert.equal(content, `Zorblat ledger, sheet ${properties.page}.`);
    return { ...file, pages: siblings.map(({ properties }) => properties.page) };
  }

  function enginePids() {
    const parents = stowage.processes.map(({ pid }) => pid);
    return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' })
      .split('\n')
      .map((line) => line.trim().split(/\s+/))
      .filter(([, parent, ...title]) => parents.includes(+parent) && title[1] === 'ocr')
      .map(([pid]) => Number(pid));
  }

  before(async () => {
    endpoint = await startChatEndpoint();
    stowage = await Stowage.start({ STOWAGE_OCR_URL: endpoint.url, STOWAGE_OCR_MODEL: 'eyes' });
  });
  beforeEach(async () => {
    container = await stowage.container();
    read = [];
  });
  after(async () => {
    await stowage.dispose();
    await endpoint.close();
  });

  it('hold up nothing else, and do not read a finished range again after a kill', async () => {
    let answered = 0;
    answerPages(() => ++answered > 6 && never());
    const file = await upload(12);
    await until('the seventh page is held', () => answered > 6);
    const { done, message } = await progressing(file, (progress) => progress.done > 0);
    assert.equal(message, `Reading pages with OCR: ${done} of 12`);
    assert.equal(getPriority(enginePids()[0]), constants.priority.PRIORITY_LOW);
    const { workflowId } = await container.tool('write', { content: 'The kiln is free.' });
    assert.equal((await container.ended(workflowId)).status, 'completed');
    assert.equal((await container.ingest('a.txt', 'Clay is in.')).processingStatus, 'complete');

    await stowage.stop('SIGKILL');
    const finished = (await storedRanges())
      .filter(({ result }) => result !== null)
      .flatMap(({ starts_at: start }) => upTo(4).map((page) => start + page - 1));
    assert.ok(finished.length >= done);
    read = [];
    answerPages();
    await stowage.start();
    assert.deepEqual((await ended(file)).pages, upTo(12));
    assert.deepEqual(
      [...finished, ...read].toSorted((a, b) => a - b),
      upTo(12),
    );
    assert.deepEqual(await storedRanges(), []);

    if (!stowage.started.temporalAddress) return;
    const handle = temporalOf(stowage).workflow.getHandle(file.workflowId);
    await handle.result();
    const history = await handle.fetchHistory();
    assert.match(readable(history), /recognizeRange/);
    assert.doesNotMatch(readable(history), /zorblat|ledger/i);
    record('ingest_file-ranges', history);
  });

  it('try the pages of a range that crashes alone, and name the one at fault', async () => {
    answerPages((page) => {
      if (page !== 2) return undefined;
      for (const pid of enginePids()) process.kill(pid, 'SIGKILL');
      return never();
    });
    const file = await ended(await upload(3));
    assert.deepEqual(file.pages, [1, 3]);
    assert.match(file.warnings.join(' '), /OCR did not read page 2\. The engine crashed on it/);

    answerPages();
    const [again] = (await container.data('POST', '/files/reprocess', {})).files;
    const repaired = await ended(again);
    assert.deepEqual([repaired.id, repaired.pages], [file.id, [1, 2, 3]]);
  });

  it('say what they wait for in an outage, and go on after a cancellation and a retry', async () => {
    answerPages((page) => {
      if (page > 4) throw Object.assign(new Error('Out of GPUs'), { status: 503 });
    });
    const file = await upload(6);
    const { message } = await progressing(file, ({ stage, done }) => stage === 'waiting' && done);
    assert.match(message, /^Waiting: A model is unavailable.*Out of GPUs/);
    assert.equal((await container.get('/status')).indexing.lastErrorCode, 'MODEL_UNAVAILABLE');

    await container.data('POST', `/workflows/${file.workflowId}/cancel`);
    assert.equal((await container.get(`/files/${file.id}`)).processingStatus, 'failed');
    read = [];
    answerPages();
    await container.data('POST', `/workflows/${file.workflowId}/retry`);
    assert.deepEqual((await ended(file)).pages, upTo(6));
    assert.deepEqual(new Set(read), new Set([5, 6]));
  });

  it('count their results as storage, and lose them when their scope is erased', async () => {
    let answered = 0;
    answerPages(() => ++answered > 4 && never());
    const usedBytes = async () => (await container.get('/status')).storage.usedBytes;
    const file = await upload(8, { fields: { scope: 'ada' } });
    await until('a page is held', () => answered > 4);
    assert.ok((await usedBytes()) > file.size + 4096);
    const { workflowId } = await container.data('DELETE', '/scopes/ada');
    await container.ended(workflowId);
    await container.settled();
    assert.deepEqual([await storedRanges(), await usedBytes()], [[], 0]);
    await until('the engine is stopped', () => enginePids().length === 0);
    await until('no copy is left', () =>
      readdirSync(stowage.data, { recursive: true }).every(
        (path) => basename(`${path}`) !== 'file',
      ),
    );
  });
});
