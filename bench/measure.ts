import { Agent, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

export function percentile(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))];
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Runs the work `times` times in sequence, and returns each duration. */
export async function repeatTimed(times, work) {
  const samples = [];
  for (let iteration = 0; iteration < times; iteration++)
    samples.push(await timed(() => work(iteration)));
  return samples;
}

export function latency(samples) {
  const [median, slow] = [0.5, 0.95].map((share) => percentile(samples, share).toFixed(1));
  return `${median} ms median, ${slow} ms 95th percentile`;
}

const agent = new Agent({ keepAlive: true });

/** A lean client: `fetch` would take a large share of the cores that it is measuring. */
export function send(container, method, path, body?) {
  return new Promise<{ data?; result?; results?; items?; total? }>((resolve, reject) => {
    const headers = { 'content-type': 'application/json', 'x-api-key': container.key ?? '' };
    request(container.url + path, { method, agent, headers }, (response) => {
      let text = '';
      response.setEncoding('utf8').on('data', (chunk) => (text += chunk));
      response.on('error', reject);
      response.on('end', () =>
        response.statusCode < 300 ? resolve(JSON.parse(text)) : reject(new Error(text)),
      );
    })
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
}

/** Calls a tool, by its REST name, and resolves to its result. */
export const TRANSPORTS = {
  REST: async (container, tool, args = {}) =>
    (await send(container, 'POST', `/tools/${tool}`, args)).data,
  async MCP(container, tool, args = {}) {
    const params = { name: `wire_${tool}`, arguments: args };
    const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
    const { result } = await send(container, 'POST', '/mcp', call);
    if (result.isError) throw new Error(result.content[0].text);
    return result.structuredContent;
  },
};

/** Runs the work `total` times in all, from this many clients at once. */
export async function fromClients(clients, total, work) {
  let next = 0;
  const client = async () => {
    while (next < total) await work(next++);
  };
  await Promise.all(Array.from({ length: clients }, client));
}

const WORDS = `harbour ferry crew winter rota budget meeting invoice engine repair schedule customer
contract delivery warehouse inspection safety report supplier payment launch design review server
outage backup training hiring travel office garden kitchen library museum river bridge station`.split(
  /\s+/,
);

/** A distinct sentence of about 15 words for each number. */
export function sentence(number) {
  let state = number + 1;
  const word = () => WORDS[(state = (state * 48_271) % 2_147_483_647) % WORDS.length];
  return `Note ${number}: the ${word()} ${word()} moved after the ${word()} ${word()}, so the ${word()} needs a ${word()}.`;
}

/** Waits until the backlog is empty, polling often enough for a timing. */
export async function untilIndexed(container, interval = 25) {
  while ((await send(container, 'GET', '/status')).data.indexing.pending > 0) await sleep(interval);
}
