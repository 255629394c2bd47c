// Builds a client from a table of routes. It loads none of the schemas that give it its types.
import type { RequestOf, ResultOf } from '../contract/endpoint.js';
import type { Endpoints } from '../contract/endpoints.js';
import type { JsonObject } from '../contract/json.js';
import type { Route } from './encode-request.js';
import { callOverHttp, type CallOptions, type ClientOptions } from './http.js';

/** Every operation but MCP's, which has clients of its own. */
export type OperationName = {
  [Name in keyof Endpoints]: Endpoints[Name] extends { answers: 'mcp' } ? never : Name;
}[keyof Endpoints];

/** What an operation takes, such as `RequestFor<'search'>`. */
export type RequestFor<Name extends OperationName> = RequestOf<Endpoints[Name]>;

/** What an operation resolves to. A download or a stream gives the `Response`, for its body to be streamed. */
export type ResultFor<Name extends OperationName> = Endpoints[Name] extends {
  answers: 'bytes' | 'events';
}
  ? Response
  : ResultOf<Endpoints[Name]>;

/** The request may be left out if it has no required field. */
type CallParameters<Request> =
  Record<never, never> extends Request
    ? [request?: Request, options?: CallOptions]
    : [request: Request, options?: CallOptions];

export type Client = {
  [Name in OperationName]: (
    ...parameters: CallParameters<RequestFor<Name>>
  ) => Promise<ResultFor<Name>>;
};

/** Carries out one call, and resolves to its result. */
export type Transport = (
  name: OperationName,
  request: JsonObject,
  options: CallOptions,
) => Promise<unknown>;

export type Routes = Record<keyof Endpoints, Route>;

/** A client whose calls go through the given transport, such as one that needs no server. */
export function clientOver(routes: Routes, transport: Transport): Client {
  const methods = Object.entries(routes)
    .filter(([, { answers }]) => answers !== 'mcp')
    .map(([name]) => [
      name,
      (request: JsonObject = {}, options: CallOptions = {}) =>
        transport(name as OperationName, request, options),
    ]);
  return Object.fromEntries(methods) as Client;
}

export function clientOverHttp(routes: Routes, options: ClientOptions): Client {
  return clientOver(routes, (name, request, callOptions) =>
    callOverHttp(options, routes[name], request, callOptions),
  );
}
