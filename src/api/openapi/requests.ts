import { hasBody, type Endpoint } from '../../contract/endpoint.js';
import type { JsonObject } from '../../contract/json.js';
import type { JsonSchema } from '../../contract/tools/json-schema.js';
import { jsonContent, type Schemas } from './schemas.js';

const IDEMPOTENCY_KEY = {
  name: 'Idempotency-Key',
  in: 'header',
  required: false,
  description: 'For 24 hours, a repeat with the same key gets the first result and stores nothing.',
  schema: { type: 'string', maxLength: 255 },
};

const UPLOADED_FILE: JsonSchema = {
  type: 'string',
  format: 'binary',
  contentMediaType: 'application/octet-stream',
};

export function pathParameters(path: string): string[] {
  return Array.from(path.matchAll(/:(\w+)/g), ([, name]) => name!);
}

function withoutProperties(schema: JsonSchema, names: string[]): JsonSchema {
  const properties = Object.entries(schema.properties ?? {}).filter(
    ([name]) => !names.includes(name),
  );
  const required = schema.required?.filter((name) => !names.includes(name));
  return {
    ...schema,
    properties: Object.fromEntries(properties),
    required: required?.length ? required : undefined,
  };
}

function describeParameter(name: string, place: 'path' | 'query', input: JsonSchema): JsonObject {
  const { description, ...schema } = (input.properties?.[name] ?? { type: 'string' }) as JsonSchema;
  const required = place === 'path' || (input.required?.includes(name) ?? false);
  return { name, in: place, required, description, schema };
}

/** `fields` is the endpoint's input without the path's parameters. */
function describeBody(
  { input, takes, takesManyFiles, path }: Endpoint,
  fields: JsonSchema,
  schemas: Schemas,
): JsonObject | undefined {
  if (takes === 'multipart') {
    const file = takesManyFiles ? { type: 'array', items: UPLOADED_FILE } : UPLOADED_FILE;
    const isOptional = takesManyFiles || fields.properties?.url;
    const required = isOptional ? fields.required : ['file', ...(fields.required ?? [])];
    const schema = { type: 'object', properties: { file, ...fields.properties }, required };
    return { required: true, content: { 'multipart/form-data': { schema } } };
  }
  if (!input) return undefined;
  const checksPath = pathParameters(path).some((name) => Object.hasOwn(input.shape, name));
  const isEmpty = Object.keys(fields.properties!).length === 0 && !fields.additionalProperties;
  if (isEmpty) return undefined;
  return {
    required: fields.required !== undefined,
    content: jsonContent(checksPath ? fields : schemas.of(input)),
  };
}

/** The `parameters` and `requestBody` of an endpoint. */
export function describeRequest(endpoint: Endpoint, schemas: Schemas): JsonObject {
  const inPath = pathParameters(endpoint.path);
  const input = endpoint.input ? schemas.resolved(endpoint.input) : {};
  const fields = withoutProperties(input, inPath);
  const inQuery = hasBody(endpoint) ? [] : Object.keys(fields.properties!);
  return {
    parameters: [
      ...inPath.map((name) => describeParameter(name, 'path', input)),
      ...inQuery.map((name) => describeParameter(name, 'query', input)),
      ...(endpoint.takesIdempotencyKey ? [IDEMPOTENCY_KEY] : []),
    ],
    requestBody: hasBody(endpoint) ? describeBody(endpoint, fields, schemas) : undefined,
  };
}
