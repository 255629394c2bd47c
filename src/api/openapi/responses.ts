import type { Endpoint } from '../../contract/endpoint.js';
import { errorEnvelope, flatError } from '../../contract/errors.js';
import type { JsonObject } from '../../contract/json.js';
import type { JsonSchema } from '../../contract/tools/json-schema.js';
import type { Guards } from '../../tools/operations/operation.js';
import { pathParameters } from './requests.js';
import { jsonContent, type Schemas } from './schemas.js';

const RETRY_AFTER = {
  'Retry-After': { description: 'Seconds to wait.', schema: { type: 'integer' } },
};

/** The shared error responses, by status. */
const ERRORS = {
  400: { name: 'BadRequest', description: 'An argument is missing or invalid' },
  401: {
    name: 'Unauthorized',
    description: 'The credential is missing, unknown, expired or revoked',
  },
  403: { name: 'Forbidden', description: 'The caller may not do this' },
  404: { name: 'NotFound', description: 'It does not exist, or is hidden from the caller' },
  429: { name: 'RateLimited', description: 'Too many requests', headers: RETRY_AFTER },
  default: { name: 'Error', description: 'Any other failure; its code says which' },
};

type ErrorStatus = keyof typeof ERRORS;

/** `components.responses`: each error in the envelope, and one with a flat body. */
export function errorResponses(schemas: Schemas): JsonObject {
  const [envelope, flat] = [schemas.of(errorEnvelope), schemas.of(flatError)];
  const responses = Object.values(ERRORS).map(({ name, ...response }) => {
    // A key of another container is refused with a flat body.
    const schema = name === 'Forbidden' ? { anyOf: [envelope, flat] } : envelope;
    return [name, { ...response, content: jsonContent(schema) }] as const;
  });
  return {
    ...Object.fromEntries(responses),
    FlatError: { description: 'A failure, without the envelope', content: jsonContent(flat) },
  };
}

function errorStatuses(endpoint: Endpoint, { access, rateLimit }: Guards): ErrorStatus[] {
  const needsCredential = access.credentials.length > 0 && !access.isOptional;
  const applies: Record<ErrorStatus, unknown> = {
    400: endpoint.input ?? endpoint.takes,
    401: needsCredential,
    403: access.credentials.length > 0 || access.isSameOrigin,
    404: pathParameters(endpoint.path).length > 0,
    429: needsCredential || rateLimit,
    default: true,
  };
  return (Object.keys(applies) as ErrorStatus[]).filter((status) => applies[status]);
}

function describeSuccess(
  { status = 200, answers, output }: Endpoint,
  schemas: Schemas,
): JsonObject {
  if (answers === 'bytes') {
    const content = { '*/*': { schema: { type: 'string', format: 'binary' } } };
    return { [status]: { description: 'The file', content } };
  }
  const data = output ? schemas.of(output) : {};
  if (answers === 'events') {
    const description = "A stream. The schema is that of each message's data";
    return { [status]: { description, content: { 'text/event-stream': { schema: data } } } };
  }
  const envelope: JsonSchema = {
    type: 'object',
    properties: { success: { type: 'boolean', const: true }, data },
    required: ['success', 'data'],
  };
  const description = status < 300 ? 'Success' : 'Always refused';
  return { [status]: { description, content: jsonContent(answers ? data : envelope) } };
}

/** The `responses` of an endpoint. */
export function describeResponses(
  endpoint: Endpoint,
  guards: Guards,
  schemas: Schemas,
): JsonObject {
  const { answers, input, output } = endpoint;
  const isFlat = answers === 'mcp' || answers === 'flat';
  const errors = errorStatuses(endpoint, guards).map((status) => {
    const name = isFlat ? 'FlatError' : ERRORS[status].name;
    return [status, { $ref: `#/components/responses/${name}` }] as const;
  });
  const jsonRpc = answers === 'mcp' &&
    input &&
    output && {
      202: { description: 'A notification was accepted' },
      400: { description: 'Not a JSON-RPC message', content: jsonContent(schemas.of(output)) },
    };
  return { ...describeSuccess(endpoint, schemas), ...Object.fromEntries(errors), ...jsonRpc };
}
