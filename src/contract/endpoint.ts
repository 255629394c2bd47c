import type { z } from 'zod';
import type { Tag } from './tags.js';

/** One request and its result. Routes, OpenAPI and the client derive from it. */
export interface Endpoint {
  method: 'get' | 'post' | 'put' | 'patch' | 'delete';
  /** The whole path, with `:parameters`. */
  path: string;
  /** Other paths that serve the same, with the same parameters. */
  aliases?: readonly string[];
  summary: string;
  /** Its section of the API reference. */
  tag?: Tag;
  /** The JSON body or, for GET and DELETE, the query. It may also check the path's parameters. */
  input?: z.ZodObject;
  output?: z.ZodType;
  /** Of a success. Default 200. */
  status?: number;
  /** A body that is not JSON. */
  takes?: 'multipart';
  /** The part `file` may be repeated, or left out. */
  takesManyFiles?: boolean;
  /** A repeat with the same `Idempotency-Key` header gets the first result. */
  takesIdempotencyKey?: boolean;
  /** Instead of the envelope: the output alone, that with flat errors, a file, a stream of outputs, or MCP. */
  answers?: 'bare' | 'flat' | 'bytes' | 'events' | 'mcp';
}

/** Keeps the literal types of paths. Each key is an OpenAPI `operationId` and a client method. */
export function defineEndpoints<const Endpoints extends Record<string, Endpoint>>(
  endpoints: Endpoints,
  shared: Pick<Endpoint, 'tag'> = {},
): Endpoints {
  const entries = Object.entries(endpoints).map(([name, own]) => [name, { ...shared, ...own }]);
  return Object.fromEntries(entries) as Endpoints;
}

export function hasBody({ method }: Pick<Endpoint, 'method'>): boolean {
  return method !== 'get' && method !== 'delete';
}

type ParameterNames<Path> = Path extends `${string}:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? Name | ParameterNames<Tail>
    : Rest
  : never;

export type ParametersOf<Called extends Endpoint> = Record<ParameterNames<Called['path']>, string>;

/** Zod types an object without fields as one that can have none, which would bar the parameters. */
type FieldsOf<Input extends z.ZodObject> =
  z.input<Input> extends Record<string, never> ? unknown : z.input<Input>;

type FilesOf<Called> = Called extends { takesManyFiles: true }
  ? { file?: File[] }
  : Called extends { input: { shape: { url: unknown } } }
    ? { file: File } | { url: string }
    : { file: File };

/** What a caller sends: the path's parameters and the input, in one object. */
export type RequestOf<Called extends Endpoint> = ParametersOf<Called> &
  (Called extends { input: z.ZodObject } ? FieldsOf<Called['input']> : unknown) &
  (Called extends { takes: 'multipart' } ? FilesOf<Called> : unknown);

export type ResultOf<Called extends Endpoint> = Called extends { output: z.ZodType }
  ? z.input<Called['output']>
  : unknown;
