import type { RouterContext } from '@koa/router';
import { parseBody } from './large-body.js';
import { markActive } from '../common/event-loop.js';
import type { Limits } from '../common/limits.js';
import type { OperationRequest } from '../tools/operations/operation.js';
import { strayScopeIn } from '../tools/operations/stray-scopes.js';
import {
  authenticate,
  headerCredential,
  setSessionCookie,
  type CredentialDependencies,
} from './credentials.js';
import { readUpload, readUploads } from './read-upload.js';
import { parseJsonObject, readBytes } from './request-body.js';
import { ownerOf, reserveFor } from './request-memory.js';

export interface RequestDependencies extends CredentialDependencies {
  limits: Pick<Limits, 'requestBody'>;
}

const METHODS_WITH_BODY = ['POST', 'PUT', 'PATCH'];
const SCOPE_HEADERS = ['scope', 'x-scope', 'x-scope-id', 'stowage-scope', 'x-stowage-scope'];

/** An HTTP request as operations see it. */
export function requestOf(
  context: RouterContext,
  dependencies: RequestDependencies,
): OperationRequest {
  // An access rule that checks a signature reads the body before the operation does.
  let signedBody: Promise<Buffer> | undefined;
  const readBody = (): Promise<Buffer> =>
    signedBody ?? readBytes(context, dependencies.limits.requestBody);
  return {
    params: context.params,
    address: context.ip,
    token: headerCredential(context),
    origin: context.get('origin') || undefined,
    idempotencyKey: context.get('idempotency-key') || undefined,
    query: context.query,
    scopeHeader: SCOPE_HEADERS.find((name) => context.headers[name] !== undefined),
    authenticate: (authentication) => authenticate(context, authentication, dependencies),
    async readInput() {
      if (context.method === 'DELETE' && context.request.length) {
        // Its body is otherwise ignored, but a scope must never be.
        const sent = await parseJsonObject(context, await readBody()).catch(() => undefined);
        const scopes = Object.entries(sent ?? {}).filter((member) => strayScopeIn(...member));
        return { ...context.query, ...Object.fromEntries(scopes) };
      }
      if (!METHODS_WITH_BODY.includes(context.method)) return context.query;
      return parseJsonObject(context, await readBody());
    },
    readDocument: async () => parseBody(await readBody(), ownerOf(context), { isDocument: true }),
    readBytes: (limit) => (signedBody ??= readBytes(context, limit)),
    async readUpload(path, limit) {
      if (!context.is('json')) return readUpload(context, path, limit);
      // `file` names a path on this machine, so it is never the caller's to give.
      return { ...(await parseJsonObject(context, await readBody())), file: undefined };
    },
    readUploads: (folder, limit) => readUploads(context, folder, limit),
    chargeTo(containerId) {
      context.state.containerId = containerId;
      markActive(containerId);
    },
    reserve: reserveFor(context),
    setSession: (secret) => setSessionCookie(context, dependencies, secret),
  };
}
