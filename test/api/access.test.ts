import assert from 'node:assert/strict';
import { openStore } from '#dist/app/dependencies/open-store.js';
import { readSettings } from '#dist/app/settings.js';
import { TOOLS } from '#dist/contract/tools/catalog.js';
import { sharedStowage } from '../support/stowage.js';
import { newCallers } from './access-callers.js';
import { ONLY_AGENTS, ONLY_OPERATOR_KEYS, ROUTE_ACCESS, TOOL_ACCESS } from './access-table.js';

/** Every route that the server has mounted, as the table names it. */
async function routesOf(server) {
  const { paths } = await (await fetch(`${server.url}/api/v1/openapi.json`)).json();
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map(
      (method) => `${method.toUpperCase()} ${path.replace(/{(\w+)}/g, ':$1')}`,
    ),
  );
}

/** How a caller who is not admitted must be refused. */
function refusalFor(name, path, admitted) {
  const takesOnlyKeys = path.startsWith('/container/') || admitted === ONLY_OPERATOR_KEYS;
  const isCookieIgnored = takesOnlyKeys && !name.includes('key');
  if (isCookieIgnored || ['nobody', 'expired key', 'revoked key'].includes(name)) return 401;
  if (path.includes(':containerId') && /^(outsider|member)/.test(name)) return 'hidden';
  return /:org\b/.test(path) && /^(outsider|visitor)/.test(name) ? 'hidden' : 403;
}

/** Anything that is not a refusal got past the checks, also a complaint about its arguments. */
function outcomeOf({ status, text }) {
  if (status === 404 && /(Container|Organization) not found/.test(text)) return 'hidden';
  return status === 401 || status === 403 || status === 429 || status >= 500 ? status : 'admitted';
}

describe('access', () => {
  let server, store, callers;
  before(async () => {
    server = await sharedStowage();
    ({ store } = await openStore(readSettings(server.env)));
    callers = await newCallers(store);
  });
  after(() => store.close());

  /** Other ids are made up and the default body is unusable, so most requests change nothing. */
  async function send(name, method, path, body = []) {
    const { headers, parameters } = callers[name];
    const values = { name: 'search', toolName: 'wire_search', ...parameters };
    const url = server.url + path.replace(/:(\w+)/g, (_, key) => values[key] ?? 'unknown');
    const payload = !['GET', 'DELETE'].includes(method) && { body: JSON.stringify(body) };
    const response = await fetch(url, { method, headers, redirect: 'manual', ...payload });
    const isEndless = response.headers.get('content-type')?.includes('text/event-stream');
    const text = await (isEndless ? response.body.cancel() : response.text());
    return { status: response.status, text };
  }

  async function assertAdmits(admitted, method, path) {
    const [actual, expected] = [{}, {}];
    let isChanged = false;
    for (const name of Object.keys(callers)) {
      const answer = await send(name, method, path);
      const isAdmitted = admitted === 'everyone' || admitted.includes(name);
      actual[name] = outcomeOf(answer);
      const refusal = admitted === ONLY_AGENTS ? 401 : refusalFor(name, path, admitted);
      expected[name] = isAdmitted ? 'admitted' : refusal;
      isChanged = method !== 'GET' && answer.status < 300;
      // Signing out touches only its own caller.
      if (isChanged && admitted !== 'everyone') callers = await newCallers(store);
    }
    if (isChanged) callers = await newCallers(store);
    assert.deepEqual(actual, expected);
  }

  it('has a row for every route and tool, and for nothing else', async () => {
    assert.deepEqual(new Set(Object.keys(ROUTE_ACCESS)), new Set(await routesOf(server)));
    assert.deepEqual(new Set(Object.keys(TOOL_ACCESS)), new Set(TOOLS.map(({ name }) => name)));
  });

  for (const [route, admitted] of Object.entries(ROUTE_ACCESS)) {
    it(route, () => assertAdmits(admitted, ...route.split(' ')));
  }

  for (const [tool, admitted] of Object.entries(TOOL_ACCESS)) {
    it(`${tool} over MCP`, async () => {
      for (const name of ROUTE_ACCESS['POST /container/:containerId/mcp']) {
        const rpc = async (method, params?) => {
          const message = { jsonrpc: '2.0', id: 1, method, params };
          return JSON.parse(
            (await send(name, 'POST', '/container/:containerId/mcp', message)).text,
          );
        };
        const isListed = (await rpc('tools/list')).result.tools.some((each) => each.name === tool);
        const { error } = await rpc('tools/call', { name: tool });
        const expected = admitted.includes(name) ? [true, undefined] : [false, -32602];
        assert.deepEqual([isListed, error?.code], expected, name);
      }
    });
  }
});
