import type { JobRow } from '../../adapters/database/tables.js';
import { SECOND } from '../../common/time.js';
import { TOOL_ENDPOINTS } from '../../contract/tools/endpoints.js';
import type { Workflow } from '../../contract/tools/workflows.js';
import type { Store } from '../../domain/core/containers/store.js';
import { assertJobVisible, awaitJob, listJobs } from '../../domain/core/jobs/job-lookup.js';
import type { Caller } from '../../domain/teams/access/caller.js';
import { cancelJob, retryJob } from '../../domain/teams/lifecycle/job-control.js';
import type { GateDependencies } from '../gate/gate.js';
import { defineHandler } from '../gate/handler.js';
import type { Operations } from '../operations/operation.js';
import { pageOf } from '../operations/paging.js';
import { presentWorkflows, STATES_BY_STATUS } from '../presenters/workflows.js';
import { overRest } from './rest.js';

/** These work in a paused container, as exports run there, and copies and imports fill one. */
const policy = { credits: 0, worksDespite: ['pause'] } as const;

export function workflowOperations({
  store,
  ...gate
}: GateDependencies & { store: Store }): Operations<
  Pick<typeof TOOL_ENDPOINTS, 'listWorkflows' | 'getWorkflow' | 'retryWorkflow' | 'cancelWorkflow'>
> {
  async function present(caller: Caller, job: JobRow): Promise<Workflow> {
    return (await presentWorkflows(store.db, caller, [job]))[0]!;
  }

  const list = defineHandler(TOOL_ENDPOINTS.listWorkflows, {
    ...policy,
    name: 'list_workflows',
    permission: 'viewer',
    async run({ status, ...filter }, { caller }) {
      const states = status && STATES_BY_STATUS[status];
      const { page, nextCursor } = await pageOf(
        { ...filter, states, scope: caller.scope },
        (more) => listJobs(store.db, caller.container.id, more),
      );
      return { workflows: await presentWorkflows(store.db, caller, page), nextCursor };
    },
  });

  const get = defineHandler(TOOL_ENDPOINTS.getWorkflow, {
    ...policy,
    name: 'get_workflow',
    permission: 'viewer',
    async run({ workflowId, wait }, { caller }) {
      await assertJobVisible(store.db, caller, workflowId);
      const deadline = Date.now() + wait * SECOND;
      return present(caller, await awaitJob(store, caller.container.id, workflowId, deadline));
    },
  });

  const retry = defineHandler(TOOL_ENDPOINTS.retryWorkflow, {
    ...policy,
    name: 'retry_workflow',
    permission: 'editor',
    async run({ workflowId }, { caller }) {
      await assertJobVisible(store.db, caller, workflowId);
      return present(caller, await retryJob(store, caller.container.id, workflowId));
    },
  });

  const cancel = defineHandler(TOOL_ENDPOINTS.cancelWorkflow, {
    ...policy,
    name: 'cancel_workflow',
    permission: 'editor',
    async run({ workflowId }, { caller }) {
      await assertJobVisible(store.db, caller, workflowId);
      return present(
        caller,
        await cancelJob(store, caller.container.id, workflowId, caller.permission),
      );
    },
  });

  return {
    listWorkflows: overRest(gate, list),
    getWorkflow: overRest(gate, get),
    retryWorkflow: overRest(gate, retry),
    cancelWorkflow: overRest(gate, cancel),
  };
}
