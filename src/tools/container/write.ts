import type { Limits } from '../../common/limits.js';
import { TOOL_ENDPOINTS } from '../../contract/tools/endpoints.js';
import { searchTool } from '../../contract/tools/search.js';
import { writeTool, type ReviewedEdge, type WriteReceipt } from '../../contract/tools/write.js';
import type { FindSimilar } from '../../domain/content/search/similar-entries.js';
import { reviewEdge } from '../../domain/content/writes/declared-edges.js';
import type { EntryDraft } from '../../domain/content/writes/entry-draft.js';
import type { WriteQueue, WriteRequest } from '../../domain/content/writes/write-queue.js';
import { changeContainer } from '../../domain/core/containers/change.js';
import { SHARED } from '../../domain/core/containers/scopes.js';
import type { Store } from '../../domain/core/containers/store.js';
import { DEFAULT_SOURCES } from '../../domain/core/entries/default-source.js';
import { chunkCountOf } from '../../domain/core/entries/entry-lookup.js';
import { policyOf, type Call } from '../gate/call.js';
import { isOffered } from '../gate/gate.js';
import { defineHandler, defineTool, type Handler, type Tool } from '../gate/handler.js';
import { idempotencyKeyIn } from '../gate/scope.js';
import { presentSummary } from '../presenters/summaries.js';
import { parseBatch, parseWrite, type Drafted, type DraftOptions } from './write-drafts.js';

function defaultSource({ transport, caller }: Call): string {
  const { kind, actor } = caller.principal;
  if (kind === 'session') return DEFAULT_SOURCES.dashboard;
  if (transport === 'mcp') return DEFAULT_SOURCES.mcp;
  return `${DEFAULT_SOURCES.restPrefix}${kind === 'token' ? 'oauth' : actor.name}`;
}

function draftOptionsOf(call: Call): DraftOptions {
  return {
    defaultSource: defaultSource(call),
    scope: call.caller.scope,
    isIdempotent: call.idempotencyKey !== undefined,
  };
}

/** A batch whose entries all name one scope uses that scope's keys, as if the call had named it. */
function idempotencyKeyOf(
  drafts: EntryDraft[],
  { caller, idempotencyKey }: Call,
): string | undefined {
  if (idempotencyKey === undefined || caller.scope !== undefined) return idempotencyKey;
  const { scope } = drafts[0]!.entry;
  const isOfOneScope = scope !== SHARED && drafts.every(({ entry }) => entry.scope === scope);
  return isOfOneScope ? idempotencyKeyIn(scope, idempotencyKey) : idempotencyKey;
}

function requestOf({ drafts, requestHash }: Drafted, call: Call): WriteRequest {
  const key = idempotencyKeyOf(drafts, call);
  return { drafts, idempotency: key && requestHash ? { key, requestHash } : undefined };
}

/** Similar entries are search results, so only a caller who may search gets them. */
function getsSimilar(call: Call, { update }: EntryDraft, asked: boolean | undefined): boolean {
  const hasNewContent = !update || update.sent.includes('content');
  const isWanted = asked ?? (call.transport === 'mcp' && hasNewContent);
  return isWanted && !call.isFromCustomTool && isOffered(call, policyOf(searchTool));
}

export interface WriteDependencies {
  store: Store;
  write: WriteQueue;
  findSimilar: FindSimilar;
}

export function createWriteTool({ store, write, findSimilar }: WriteDependencies): Tool {
  return defineTool(writeTool, {
    parse: (sent, call) => parseWrite(call.caller.container.id, sent, draftOptionsOf(call)),
    async run(args, call) {
      const draft = args.drafts[0]!;
      const containerId = call.caller.container.id;
      const {
        entryIds,
        workflowId,
        records = [],
      } = await write(containerId, requestOf(args, call));
      const entryId = entryIds[0]!;
      // Looked up after the commit and for each repeat, so a stored answer never holds content.
      const similar =
        getsSimilar(call, draft, args.similar) && (await findSimilar(containerId, entryId));
      return {
        entryId,
        workflowId,
        message: 'Entry queued for storage. It will be searchable within a few seconds.',
        status: 'stored',
        chunks: draft.update
          ? await chunkCountOf(store.db, containerId, entryId)
          : draft.chunks.length,
        ...records[0],
        ...(args.hasLinks && { links: draft.links.length }),
        ...(similar && { similar: similar.map(presentSummary) }),
      };
    },
  });
}

export function createBatchWrite({ write }: { write: WriteQueue }): Handler<WriteReceipt> {
  return defineHandler(TOOL_ENDPOINTS.writeEntries, {
    name: 'write_entries',
    permission: 'editor',
    credits: 0,
    followsTool: writeTool.name,
    parse: (sent, call) => parseBatch(call.caller.container.id, sent, draftOptionsOf(call)),
    run: (args, call) => write(call.caller.container.id, requestOf(args, call)),
  });
}

export function createEdgeReview({
  store,
  limits,
}: {
  store: Store;
  limits: Limits;
}): Handler<ReviewedEdge> {
  return defineHandler(TOOL_ENDPOINTS.reviewEdge, {
    name: 'review_edge',
    permission: 'editor',
    credits: 0,
    followsTool: writeTool.name,
    run: (review, { caller }) =>
      changeContainer(store, caller.container.id, (change) =>
        reviewEdge(change, { ...review, scope: caller.scope }, limits),
      ),
  });
}
