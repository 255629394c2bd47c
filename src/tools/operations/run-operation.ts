// The checks that every call passes, whether it comes over HTTP or from a command in this process.
import { z } from 'zod';
import { StowageError } from '../../common/errors.js';
import { hasBody, type Endpoint } from '../../contract/endpoint.js';
import { ENDPOINTS, type OperationName } from '../../contract/endpoints.js';
import { exactLabel } from '../../contract/fields.js';
import type { JsonObject } from '../../contract/json.js';
import { describeStrayScope } from '../../contract/scope-spelling.js';
import type { Caller } from '../../domain/teams/access/caller.js';
import { describeIssues, normalizeArguments } from './arguments.js';
import type {
  AccessDependencies,
  AnyOperation,
  ArgumentsOf,
  Guards,
  OperationRequest,
} from './operation.js';
import { limitAttempts } from './rate-limits.js';
import { enterScope, hasScopeArgument, scopeNotHonoured } from './scopes.js';
import { refuseStrayScopes } from './stray-scopes.js';

const pathParameters = z.record(z.string(), exactLabel);

export function parseOrRefuse<Schema extends z.ZodType>(
  schema: Schema,
  sent: unknown,
): z.output<Schema> {
  const parsed = schema.safeParse(sent, { reportInput: true });
  if (!parsed.success) throw new StowageError('BAD_REQUEST', describeIssues(parsed.error));
  return parsed.data;
}

/** The request's input, checked by the endpoint's schema. */
export async function readArguments<Served extends Endpoint>(
  endpoint: Served,
  request: OperationRequest,
): Promise<ArgumentsOf<Served>> {
  parseOrRefuse(pathParameters, request.params);
  const { input } = endpoint;
  if (!input) return {} as ArgumentsOf<Served>;
  const named = Object.entries(request.params).filter(([name]) => Object.hasOwn(input.shape, name));
  const sent = { ...(await request.readInput()), ...Object.fromEntries(named) };
  // A query has only strings.
  return parseOrRefuse(
    input,
    hasBody(endpoint) ? sent : normalizeArguments(input, sent),
  ) as ArgumentsOf<Served>;
}

function isCaller<Who>(who: Who): who is Who & Caller {
  return (who as Partial<Caller> | undefined)?.container?.id !== undefined;
}

/** True for a container's operations and for making keys. Elsewhere, as in OAuth, the word is free. */
function concernsScopes({ input }: Endpoint, who: unknown): boolean {
  return isCaller(who) || hasScopeArgument(input);
}

/** Applies the rate limit and the access rule, and resolves to who is calling. */
export async function authorize<Who>(
  name: OperationName,
  { access, rateLimit }: Guards<Who>,
  request: OperationRequest,
  dependencies: AccessDependencies,
): Promise<Who> {
  if (rateLimit) await limitAttempts(dependencies, `${name} ${request.address}`, rateLimit);
  const who = await access.check(await request.authenticate(access), request, dependencies);
  const endpoint: Endpoint = ENDPOINTS[name];
  if (isCaller(who)) request.chargeTo(who.container.id);
  if (!concernsScopes(endpoint, who)) return who;
  const { query = {}, scopeHeader } = request;
  if (scopeHeader) {
    throw new StowageError('BAD_REQUEST', describeStrayScope(`The header ${scopeHeader}`));
  }
  refuseStrayScopes(query, endpoint.input?.shape);
  if (isCaller(who) && access.leadsToGate) return { ...who, ...enterScope(who, query.scope) };
  if (query.scope === undefined) return who;
  if (!hasScopeArgument(endpoint.input)) throw scopeNotHonoured();
  if (hasBody(endpoint)) throw new StowageError('BAD_REQUEST', 'This call takes scope in its body');
  return who;
}

/** Refuses a scope in the body that the operation would not read. */
async function refuseScopeInBody(
  { input }: Endpoint,
  request: OperationRequest,
): Promise<OperationRequest> {
  const reading = request.readInput();
  // An operation without input takes any body.
  const sent = await reading.catch((): JsonObject => ({}));
  if (sent.scope !== undefined && !hasScopeArgument(input)) throw scopeNotHonoured();
  refuseStrayScopes(sent, input?.shape);
  return { ...request, readInput: () => reading };
}

/** Runs an operation: rate limit, access rule, the endpoint's input schema, then the handler. */
export async function runOperation(
  name: OperationName,
  operation: AnyOperation,
  request: OperationRequest,
  dependencies: AccessDependencies,
): Promise<unknown> {
  const who = await authorize(name, operation, request, dependencies);
  const endpoint: Endpoint = ENDPOINTS[name];
  const args = operation.readsOwnInput
    ? {}
    : await readArguments(
        endpoint,
        concernsScopes(endpoint, who) ? await refuseScopeInBody(endpoint, request) : request,
      );
  return operation.handle(args as never, who, request as OperationRequest<never>);
}
