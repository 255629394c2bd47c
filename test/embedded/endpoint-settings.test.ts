import assert from 'node:assert/strict';
import { json } from 'node:stream/consumers';
import fc from 'fast-check';
import { startChatEndpoint } from '../support/chat-endpoint.js';
import { startEmbeddingEndpoint } from '../support/embedding-endpoint.js';
import { serveOnLoopback } from '../support/loopback.js';
import { diagnosis, refusal } from '../support/sample-content.js';
import { Stowage } from '../support/stowage.js';

describe('settings for endpoints', () => {
  let embedder, chat, reranker, stowage, container;
  const sent = { embedded: [], chats: [], reranked: [] };
  let logitOf = (text) => (text.includes('ferry') ? 0.9 : 0.1);

  before(async () => {
    [embedder, chat] = await Promise.all([startEmbeddingEndpoint(), startChatEndpoint()]);
    embedder.answerWith((inputs) => void sent.embedded.push(...inputs));
    chat.answerWith(({ body }) => {
      sent.chats.push(body);
      if (!('temperature' in body)) return { passage: '', summary: 'A summary.' };
      throw Object.assign(new Error('temperature is not supported'), { status: 400 });
    });
    reranker = await serveOnLoopback(async (request, response) => {
      const { texts = [] } = (await json(request)) as { texts };
      sent.reranked.push(...texts);
      response.setHeader('content-type', 'application/json');
      const ranks = texts.map((text, index) => ({ index, score: logitOf(text) }));
      response.end(JSON.stringify(ranks.toReversed()));
    });
    stowage = await Stowage.start({
      STOWAGE_EMBEDDING_URL: embedder.url,
      STOWAGE_EMBEDDING_MODEL: 'hashed-words',
      STOWAGE_EMBEDDING_QUERY_PREFIX: 'query: ',
      STOWAGE_EMBEDDING_PASSAGE_PREFIX: 'passage: ',
      STOWAGE_RERANKING_URL: reranker.origin,
      STOWAGE_RERANKING_MODEL: 'judge',
      STOWAGE_RERANKING_FORMAT: 'tei',
      STOWAGE_RERANKING_SCALE: 'logits',
      STOWAGE_LLM_URL: chat.url,
      STOWAGE_LLM_MODEL: 'thinker',
      STOWAGE_LLM_TEMPERATURE: 'default',
      STOWAGE_LLM_TOKEN_LIMIT_FIELD: 'max_tokens',
      STOWAGE_LLM_REASONING_EFFORT: 'low',
      STOWAGE_LLM_REASONING_TOKENS: '1000',
      STOWAGE_LLM_EXTRA_BODY: '{"seed": 7}',
    });
    container = await stowage.container({ analysis: { cadence: 'manual' } });
    for (const note of ['The ferry leaves at nine.', 'The bus leaves at ten.']) {
      await container.write(note);
    }
    await container.settled();
    await container.search('what leaves');
  });
  after(() => Promise.all([stowage.dispose(), embedder.close(), chat.close(), reranker.close()]));

  it('put prefixes before queries and passages', () => {
    assert.ok(sent.embedded.includes('query: what leaves'));
    assert.ok(sent.embedded.includes('passage: The ferry leaves at nine.'));
  });

  it('shape the requests to a language model', () => {
    const { messages: _, response_format: __, ...fields } = sent.chats[0];
    assert.deepEqual(fields, {
      model: 'thinker',
      max_tokens: 1160,
      reasoning_effort: 'low',
      seed: 7,
    });
  });

  it("speak TEI's format, on a scale that no score changes", async () => {
    const scores = async () => (await container.search('what leaves')).map(({ score }) => score);
    assert.ok(sent.reranked.includes('The bus leaves at ten.'));
    const [before, usual] = [await scores(), logitOf];
    logitOf = (text) => (text.includes('bus') ? 9 : -9);
    assert.equal((await container.search('what leaves'))[0].content, 'The bus leaves at ten.');
    logitOf = usual;
    assert.deepEqual(await scores(), before);
  });

  it('are tried by the doctor, who names each model that fails', async () => {
    const { env } = stowage;
    stowage.env = { ...env, STOWAGE_LLM_TEMPERATURE: '0', STOWAGE_RERANKING_FORMAT: 'cohere' };
    const problems = await diagnosis(stowage).finally(() => (stowage.env = env));
    assert.match(
      problems,
      /^reranker: .*did not score every passage.*\nlanguage model: .*temperature/,
    );
    assert.equal(await diagnosis(stowage), '');
  });

  it('are refused by name when they are malformed', async () => {
    const env = { STOWAGE_LLM_EXTRA_BODY: '[1]', STOWAGE_LLM_TEMPERATURE: 'warm' };
    assert.match(
      await refusal(stowage, ['doctor'], env),
      /STOWAGE_LLM_TEMPERATURE: Expected a number.*\nSTOWAGE_LLM_EXTRA_BODY: Expected a JSON object/,
    );
  });
});

describe('Retry-After', () => {
  const now = Date.UTC(2027, 0, 1);
  const waitFor = async (headers) =>
    (await import('#dist/adapters/http/retry-after.js')).retryAfter(new Headers(headers), now);

  it('is read as seconds, a date or milliseconds', async () => {
    assert.equal(await waitFor({ 'retry-after': '20' }), 20_000);
    assert.equal(await waitFor({ 'retry-after': new Date(now + 5000).toUTCString() }), 5000);
    assert.equal(await waitFor({ 'retry-after': '1', 'retry-after-ms': '250' }), 250);
  });

  it('gives no wait or one of up to an hour, whatever it holds', () =>
    fc.assert(
      fc.asyncProperty(fc.oneof(fc.string(), fc.double().map(String)), async (value) => {
        const wait = await waitFor({ 'retry-after': value });
        return wait === undefined || (wait > 0 && wait <= 3_600_000);
      }),
      { seed: 1 },
    ));
});
