import { hasBody, type Endpoint } from '../contract/endpoint.js';
import type { JsonObject } from '../contract/json.js';
import { ApiError } from './api-error.js';

/** What a caller must know of an endpoint at run time. */
export type Route = Pick<Endpoint, 'method' | 'path' | 'takes' | 'answers'>;

interface EncodedRequest {
  /** The path and the query. */
  target: string;
  body?: string | FormData;
}

const PARAMETER = /:(\w+)/g;

function checkedParameter(name: string, value: unknown): string {
  // URLs drop "." and ".." however they are escaped, so the call would reach another endpoint.
  if (typeof value !== 'string' || ['', '.', '..'].includes(value)) {
    throw new ApiError(0, 'BAD_REQUEST', `${name} must be text other than "", "." and ".."`);
  }
  return value.toWellFormed();
}

/** For a query or a form. The server parses JSON where it expects something other than text. */
function textFields(input: JsonObject): [string, string][] {
  return Object.entries(input)
    .filter(([, value]) => value !== undefined && value !== null)
    .map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)]);
}

function formOf({ file, ...fields }: JsonObject): FormData {
  const form = new FormData();
  for (const [name, value] of textFields(fields)) form.append(name, value);
  for (const each of [file ?? []].flat()) form.append('file', each as File);
  return form;
}

/** Tells the path's parameters from the input. */
export function splitRequest(
  { path }: Route,
  request: JsonObject,
): { params: Record<string, string>; input: JsonObject } {
  const input = { ...request };
  const params: Record<string, string> = {};
  for (const [, name = ''] of path.matchAll(PARAMETER)) {
    params[name] = checkedParameter(name, request[name]);
    delete input[name];
  }
  return { params, input };
}

/** Puts the path's parameters into the path, and the input into the query or the body. */
export function encodeRequest(route: Route, request: JsonObject): EncodedRequest {
  const { params, input } = splitRequest(route, request);
  const path = route.path.replace(PARAMETER, (_, name: string) =>
    encodeURIComponent(params[name]!),
  );
  if (route.takes === 'multipart') return { target: path, body: formOf(input) };
  if (hasBody(route)) return { target: path, body: JSON.stringify(input) };
  const query = new URLSearchParams(textFields(input)).toString();
  return { target: query ? `${path}?${query}` : path };
}
