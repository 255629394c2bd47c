import { StowageError } from '../../common/errors.js';
import { isJsonObject } from '../../contract/json.js';
import type { FeedEvent } from '../../domain/core/feed/feed.js';
import { hasSession } from '../../domain/teams/access/caller.js';
import type { Meter } from '../../domain/teams/usage/meter.js';
import { parseFileUri } from '../presenters/files.js';
import type { Call, Policy } from './call.js';
import { settleScope } from './scope.js';

const MOST_RESULT_IDS = 25;

/** Does a call's work. `inScope` takes its `scope` argument, and gives the call to work with. */
export type Run<Result> = (inScope: (sent: unknown) => Call) => Promise<Result>;

/** The ids of the entries and files in a result, for the activity feed. */
export function resultIdsOf(result: unknown): string[] {
  if (!isJsonObject(result)) return [];
  const { entryId, entryIds, fileId, id, entry, matches, contents, files: batch } = result;
  const files = Array.isArray(contents) ? contents.map(({ uri }) => parseFileUri(uri)?.fileId) : [];
  const stored = Array.isArray(batch) ? batch.map(({ file }) => file as unknown) : [];
  return [entryId, entryIds, fileId, id, entry, matches, files, stored]
    .flat()
    .map((item) => (isJsonObject(item) ? item.id : item))
    .filter((item) => typeof item === 'string')
    .slice(0, MOST_RESULT_IDS);
}

/** Free reads of jobs and files, and the dashboard's polling, are left out of the activity feed. */
function belongsInFeed({ caller }: Call, policy: Policy): boolean {
  if (policy.credits > 0 || policy.permission !== 'viewer') return true;
  return policy.followsTool === policy.name && !hasSession(caller);
}

/**
 * Runs a call and records it. It is paid for after it succeeds and before it is answered, so a
 * failure or a crash costs nothing, and there is never anything to refund.
 */
export async function metered<Result>(
  meter: Meter,
  call: Call,
  policy: Policy,
  run: Run<Result>,
): Promise<Result> {
  let settled = call;
  const inScope = (sent: unknown): Call => (settled = settleScope(call, policy, sent));
  if (!belongsInFeed(call, policy)) return run(inScope);
  const { container, principal } = call.caller;
  const { name: tool, event: type = 'tool.called', credits } = policy;
  const transport = hasSession(call.caller) ? 'dashboard' : call.transport;
  const startedAt = performance.now();

  function record(outcome: Partial<FeedEvent>): void {
    const durationMs = Math.round(performance.now() - startedAt);
    meter.record(container, {
      type,
      actor: principal.actor,
      scope: settled.caller.scope,
      transport,
      tool,
      durationMs,
      ...outcome,
    });
  }

  try {
    const result = await run(inScope);
    await meter.collect(container, credits);
    record({ credits, resultIds: resultIdsOf(result) });
    return result;
  } catch (error) {
    // Only the code: a message may quote content.
    record({ ok: false, summary: error instanceof StowageError ? error.code : 'INTERNAL_ERROR' });
    throw error;
  }
}
