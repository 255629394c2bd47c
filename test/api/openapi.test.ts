import assert from 'node:assert/strict';
import { ENDPOINTS } from '#dist/contract/endpoints.js';
import { newPerson } from '../support/people.js';

const referencesIn = (value) =>
  Array.from(JSON.stringify(value).matchAll(/"\$ref":"([^"]+)"/g), ([, target]) => target);
const schemaOf = ({ content }) => content['application/json'].schema;
const named = (id) => ({ $ref: `#/components/schemas/${id}` });

describe('the OpenAPI document', () => {
  let person, document, operations;
  const operation = (id) => operations.find(({ operationId }) => operationId === id);

  before(async () => {
    person = await newPerson();
    document = (await person.request('GET', '/openapi.json')).body;
    operations = Object.entries(document.paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, described]) => ({ ...described, method, path })),
    );
  });

  it('lists what the server serves: every endpoint of the contract, and no other', () => {
    const served = operations
      .filter(({ tags }) => !tags.includes('Aliases'))
      .map(({ operationId, method, path }) => [operationId, `${method} ${path}`]);
    const declared = Object.entries(ENDPOINTS).map(([name, { method, path }]) => [
      name,
      `${method} ${path.replace(/:(\w+)/g, '{$1}')}`,
    ]);
    assert.deepEqual(Object.fromEntries(served), Object.fromEntries(declared));
  });

  it('gives each operation a name of its own, and one of the listed tags', () => {
    assert.equal(new Set(operations.map((each) => each.operationId)).size, operations.length);
    assert.deepEqual(
      new Set(operations.flatMap(({ tags }) => tags)),
      new Set(document.tags.map(({ name }) => name)),
    );
  });

  it('defines exactly the components that it refers to', () => {
    const defined = ['schemas', 'responses'].flatMap((kind) =>
      Object.keys(document.components[kind]).map((name) => `#/components/${kind}/${name}`),
    );
    assert.deepEqual(new Set(referencesIn(document)), new Set(defined));
  });

  it('describes a request by its parameters and body, and the result by a named schema', async () => {
    const { parameters, requestBody, responses, security } = operation('createContainerKey');
    assert.deepEqual(
      parameters.map((each) => [each.name, each.in]),
      [['containerId', 'path']],
    );
    assert.deepEqual(schemaOf(requestBody), named('NewApiKey'));
    assert.deepEqual(schemaOf(responses[201]).properties.data, named('IssuedApiKey'));
    assert.deepEqual(Object.keys(responses), ['201', '400', '401', '403', '404', '429', 'default']);
    assert.deepEqual(security.flatMap(Object.keys), ['session', 'apiKey', 'bearer']);

    const { id } = await person.container();
    const key = await person.data('POST', `/containers/${id}/keys`, { name: 'documented' });
    assert.deepEqual(
      new Set(Object.keys(key)),
      new Set(document.components.schemas.IssuedApiKey.required),
    );
  });

  it("keeps a path's parameters out of the body and the query", () => {
    const body = schemaOf(operation('switchTool').requestBody);
    assert.deepEqual(Object.keys(body.properties), ['active', 'mcp', 'rest']);
    const retry = schemaOf(operation('retryWorkflow').requestBody);
    assert.deepEqual(Object.keys(retry.properties), ['scope']);
    assert.equal(operation('pauseContainer').requestBody, undefined);
    assert.deepEqual(
      operation('getWorkflow').parameters.map((each) => `${each.in} ${each.name}`),
      ['path containerId', 'path workflowId', 'query scope', 'query wait'],
    );
  });

  it('shares its named schemas with tools, whose own lists have no references', async () => {
    assert.ok(referencesIn(operation('search')).includes(named('SearchResult').$ref));
    const { tools } = await (await person.container()).get('/tools');
    assert.ok(tools.some(({ outputSchema }) => outputSchema));
    assert.deepEqual(referencesIn(tools), []);
  });
});
