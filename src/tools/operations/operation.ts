// An operation implements one endpoint of the contract. It knows nothing of HTTP.
import type { Readable } from 'node:stream';
import type { z } from 'zod';
import type { Database } from '../../adapters/database/database.js';
import type { StowageError } from '../../common/errors.js';
import type { Limits, Reserve } from '../../common/limits.js';
import type { Endpoint, ParametersOf, ResultOf } from '../../contract/endpoint.js';
import type { JsonObject } from '../../contract/json.js';
import type { StagedFile } from '../../domain/content/ingestion/upload-file.js';
import type { Principal } from '../../domain/teams/access/principal.js';

/** Which credentials count for an operation. The entry point authenticates by it. */
export interface Authentication {
  /** `header` and `cookie` yield a principal. A `token` is verified by the access rule itself. */
  credentials: ('header' | 'cookie' | 'token')[];
  /** Also open to callers without a credential. Credentials of other kinds are then ignored. */
  isOptional?: boolean;
  /** Refuses other sites' pages even when they send no cookie. */
  isSameOrigin?: boolean;
  /** With a `token` in the query, which the access rule verifies, no other credential is read. */
  takesSignedLinks?: boolean;
}

/** One of many files in a request. One that is too large is refused alone. */
export type StagedPart = StagedFile & { refusal?: StowageError };

/** One call, as its entry point hands it over. Nothing is read until it is asked for. */
export interface OperationRequest<Parameters = Record<string, string>> {
  params: Parameters;
  /** The caller's IP address, which rate limits count by. */
  address: string;
  /** The credential in the header, unverified. */
  token?: string;
  /** The origin of the web page that sent the request. */
  origin?: string;
  idempotencyKey?: string;
  /** The URL's query, unchecked. */
  query?: JsonObject;
  /** The name of a header that tries to give a scope, which no header can. */
  scopeHeader?: string;
  /** Resolves to undefined if no credential was sent, and refuses an invalid one. */
  authenticate(authentication: Authentication): Promise<Principal | undefined>;
  /** The JSON body or the query, unchecked. */
  readInput(): Promise<JsonObject>;
  /** The body as any JSON value, with plain numbers: for a document that has its own validator. */
  readDocument(): Promise<unknown>;
  /** The body as it was sent, for checking a signature. */
  readBytes(limit: number): Promise<Buffer>;
  /** Saves the uploaded file, if there is one, to `path`. The other fields come back beside it. */
  readUpload(path: string, limit: number): Promise<JsonObject & { file?: StagedFile }>;
  /** The same for any number of files, which it saves in a new folder. `limit` is for each. */
  readUploads(folder: string, limit: number): Promise<JsonObject & { file: StagedPart[] }>;
  /** Charges the request's memory and CPU time to a container's budgets. */
  chargeTo(containerId: string): void;
  /** Call before loading anything large for the result. */
  reserve: Reserve;
  /** Hands the caller a new session's secret or, with null, signs the caller out. */
  setSession(secret: string | null): void;
}

export interface AccessDependencies {
  store: Database;
  limits: Pick<Limits, 'attemptsPerMinute' | 'callsPerMinute'>;
}

/** Who may call an operation. `check` refuses everyone else, and tells the handler who it is. */
export interface AccessRule<Who> extends Authentication {
  /** Completes "For …" in the API reference. */
  description: string;
  /** It yields a caller whose calls pass the gate, which honours or refuses a scope. */
  leadsToGate?: boolean;
  check(
    principal: Principal | undefined,
    request: OperationRequest,
    dependencies: AccessDependencies,
  ): Promise<Who>;
}

export interface Guards<Who = unknown> {
  access: AccessRule<Who>;
  /** For a path under `CONTAINER_API`: also serves it under `CONTAINER`, with this rule. */
  managementAccess?: AccessRule<Who>;
  /** Per address and operation, for what needs no credential. `lenient` allows ten times as many. */
  rateLimit?: 'strict' | 'lenient';
}

/** The result of an endpoint that answers with bytes. */
export interface Download {
  name: string;
  mimeType: string;
  size: number;
  content: Readable;
}

export type ArgumentsOf<Served> = Served extends { input: z.ZodObject }
  ? z.output<Served['input']>
  : unknown;

type Outcome<Served extends Endpoint> = Served extends { answers: 'bytes' }
  ? Download
  : ResultOf<Served>;

export interface Operation<Served extends Endpoint, Who = unknown> extends Guards<Who> {
  /** The handler reads and checks the input itself, and gets no arguments. */
  readsOwnInput?: boolean;
  /** How long anyone may cache the result. Default: not at all. */
  cacheSeconds?: number;
  handle(
    args: ArgumentsOf<Served>,
    who: Who,
    request: OperationRequest<ParametersOf<Served>>,
  ): Promise<Outcome<Served>>;
}

/** One operation for each endpoint, under the same name. */
export type Operations<Served extends Record<string, Endpoint>> = {
  [Name in keyof Served]: Operation<Served[Name]>;
};

/** An operation whose endpoint is known only at run time. */
export interface AnyOperation extends Omit<Operation<Endpoint>, 'handle'> {
  handle(args: never, who: unknown, request: OperationRequest<never>): Promise<unknown>;
}

/** Types the handler from its access rule, and from its key in `Operations`. */
export function operation<Served extends Endpoint, Who>(
  declaration: Operation<NoInfer<Served>, Who>,
): Operation<Served> {
  return declaration;
}

/** For a handler that reads the request itself: an upload, a signed body, a tool's arguments. */
export function rawOperation<Served extends Endpoint, Who>({
  handle,
  ...guards
}: Guards<Who> & {
  handle(
    who: Who,
    request: OperationRequest<ParametersOf<NoInfer<Served>>>,
  ): Promise<Outcome<NoInfer<Served>>>;
}): Operation<Served> {
  return {
    ...guards,
    readsOwnInput: true,
    handle: (_, who, request) => handle(who as Who, request),
  };
}
