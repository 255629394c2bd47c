// Serves an endpoint of the contract over HTTP.
import type { Router, RouterContext } from '@koa/router';
import { create as contentDisposition } from 'content-disposition';
import type { Context } from 'koa';
import type { Logger } from 'pino';
import { StowageError } from '../common/errors.js';
import type { Endpoint, ResultOf } from '../contract/endpoint.js';
import type { OperationName } from '../contract/endpoints.js';
import type {
  AccessDependencies,
  AnyOperation,
  Download,
  Guards,
  Operation,
  OperationRequest,
} from '../tools/operations/operation.js';
import { authorize, runOperation } from '../tools/operations/run-operation.js';
import { handleErrors } from './error-responses.js';
import { requestOf, type RequestDependencies } from './operation-request.js';

/** Serves an endpoint that needs HTTP itself, such as MCP's transport or OAuth's cookies. */
export interface HttpHandler<Served extends Endpoint, Who = unknown> extends Guards<Who> {
  /** Resolves to the output. For MCP and streams, it sends the body itself. */
  respond(
    context: RouterContext,
    who: Who,
    request: OperationRequest,
  ): Promise<Served extends { answers: 'events' } ? void : ResultOf<Served>>;
}

/** What serves each endpoint, under the same name. */
export type Handlers<Served extends Record<string, Endpoint>> = {
  [Name in keyof Served]: Operation<Served[Name]> | HttpHandler<Served[Name]>;
};

/** An endpoint at one of its paths, with what serves it. */
export interface Route extends Endpoint {
  name: OperationName;
  handler: AnyOperation | HttpHandler<Endpoint>;
}

export type MountDependencies = RequestDependencies & AccessDependencies & { log: Logger };

/** Types the handler from its access rule, and from its key in `Handlers`. */
export function httpHandler<Served extends Endpoint, Who>(
  declaration: HttpHandler<NoInfer<Served>, Who>,
): HttpHandler<Served> {
  return declaration;
}

export function noRoute({ method, path }: Context): StowageError {
  return new StowageError('NOT_FOUND', `There is no route ${method} ${path}`);
}

function sendDownload(context: Context, { name, mimeType, size, content }: Download): void {
  context.set({
    'Content-Type': mimeType,
    'Content-Disposition': contentDisposition(name),
    'X-Content-Type-Options': 'nosniff',
    'Cache-Control': 'private, no-store',
  });
  context.body = content;
  context.length = size;
}

function sendResult(context: Context, route: Route, data: unknown): void {
  const { answers, status = 200, handler } = route;
  if (answers === 'mcp' || answers === 'events') return;
  if (answers === 'bytes') return sendDownload(context, data as Download);
  const cacheSeconds = 'cacheSeconds' in handler && handler.cacheSeconds;
  context.set('Cache-Control', cacheSeconds ? `public, max-age=${cacheSeconds}` : 'no-store');
  context.status = status;
  context.body = answers ? data : { success: true, data };
}

export function mount(router: Router, route: Route, dependencies: MountDependencies): void {
  const { name, method, path, answers, handler } = route;
  const errorShape = answers === 'mcp' || answers === 'flat' ? answers : 'envelope';
  router[method](path, handleErrors(dependencies.log, errorShape), async (context) => {
    // These are looked up before any schema applies, and PostgreSQL takes no NUL.
    if ((context.params.containerId ?? context.params.org)?.includes('\0')) throw noRoute(context);
    const request = requestOf(context, dependencies);
    const data =
      'respond' in handler
        ? await handler.respond(
            context,
            await authorize(name, handler, request, dependencies),
            request,
          )
        : await runOperation(name, handler, request, dependencies);
    sendResult(context, route, data);
  });
}
