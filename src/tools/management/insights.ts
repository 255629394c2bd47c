import type { Queryable } from '../../adapters/database/database.js';
import type { ActivityRow } from '../../adapters/database/team-tables.js';
import { isoTime, MINUTE } from '../../common/time.js';
import type { JsonObject } from '../../contract/json.js';
import type { ActivityEvent, INSIGHT_ENDPOINTS } from '../../contract/management/insights.js';
import { listConflicts } from '../../domain/content/analysis/provenance/list-conflicts.js';
import { listObjectProfiles } from '../../domain/content/objects/list-profiles.js';
import { listEvents } from '../../domain/core/feed/feed.js';
import { readThroughput } from '../../domain/core/jobs/throughput.js';
import type { Meter } from '../../domain/teams/usage/meter.js';
import { onContainer, RULES } from '../operations/access-rules.js';
import { operation, type Operations } from '../operations/operation.js';
import { pageOf } from '../operations/paging.js';
import { presentConflicts } from '../presenters/conflicts.js';

function presentEvent(row: ActivityRow): ActivityEvent {
  return {
    id: row.id,
    at: isoTime(row.at),
    type: row.type,
    actor: { type: row.actor_type, id: row.actor_id, name: row.actor_name },
    transport: row.transport,
    tool: row.tool,
    ok: row.ok === 1,
    credits: row.credits,
    durationMs: row.duration_ms,
    resultIds: JSON.parse(row.result_ids) as string[],
    summary: row.summary,
    details: row.details === null ? null : (JSON.parse(row.details) as JsonObject),
  };
}

export function insightOperations({
  store: { db },
  meter,
}: {
  store: { db: Queryable };
  meter: Pick<Meter, 'flush'>;
}): Operations<typeof INSIGHT_ENDPOINTS> {
  return {
    listActivity: operation({
      access: onContainer(RULES.viewer),
      async handle(args, { container }) {
        await meter.flush();
        const { page, nextCursor } = await pageOf(args, (more) =>
          listEvents(db, container.id, more),
        );
        return { events: page.map(presentEvent), nextCursor };
      },
    }),

    getThroughput: operation({
      access: onContainer(RULES.unrestrictedViewer),
      handle: ({ minutes }, { container }) => readThroughput(db, container.id, minutes * MINUTE),
    }),

    listConflicts: operation({
      access: onContainer(RULES.unrestrictedViewer),
      async handle(args, { container }, { reserve }) {
        const loader = { db, reserve, scope: args.scope };
        const { conflicts, nextCursor } = await listConflicts(loader, container.id, args);
        return { conflicts: await presentConflicts(db, conflicts), nextCursor };
      },
    }),

    listObjectProfiles: operation({
      access: onContainer(RULES.unrestrictedViewer),
      handle: (_, { container }) => listObjectProfiles(db, container.id),
    }),
  };
}
