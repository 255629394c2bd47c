import { z } from 'zod';
import { clamped, isoTimestamp, label } from '../fields.js';
import { JOB_TYPE_NAMES } from '../jobs.js';
import { scopeArgument } from '../scope.js';

const status = z.enum(['queued', 'running', 'completed', 'failed', 'cancelled']);
export const WORKFLOW_STATUSES = status.options;
const type = z.enum(JOB_TYPE_NAMES);
const nullableText = z.string().nullable();

const workflowStep = z
  .object({
    name: z.string(),
    status: status.exclude(['cancelled']),
    attempts: z.number(),
    error: nullableText,
    errorCode: nullableText,
    startedAt: nullableText,
    finishedAt: nullableText,
  })
  .meta({ id: 'WorkflowStep' });

export const workflow = z
  .object({
    workflowId: z.string(),
    type,
    status,
    createdAt: z.string(),
    startedAt: nullableText,
    finishedAt: nullableText,
    entryIds: z.array(z.string()),
    fileId: nullableText,
    error: nullableText,
    errorCode: nullableText,
    canCancel: z.boolean().describe('Whether this caller can cancel it now.'),
    failures: z.array(z.object({ entryId: z.string(), error: z.string(), errorCode: z.string() })),
    steps: z.array(workflowStep),
  })
  .meta({ id: 'Workflow' });

export const workflowFilter = z.object({
  status: status.optional(),
  type: type.optional(),
  entryId: label.optional(),
  fileId: label.optional(),
  after: isoTimestamp.optional(),
  before: isoTimestamp.optional(),
  limit: clamped(25, 1, 100, 'Jobs per page'),
  cursor: label.optional().describe('nextCursor of the previous page.'),
  scope: scopeArgument,
});

export const workflowPage = z.object({ workflows: z.array(workflow), nextCursor: nullableText });

export const namedWorkflow = z.object({ workflowId: label, scope: scopeArgument });

export const awaitedWorkflow = namedWorkflow.extend({
  wait: clamped(0, 0, 300, 'Seconds to hold the answer until the job ends'),
});

export type Workflow = z.output<typeof workflow>;
export type WorkflowStatus = z.output<typeof status>;
export type WorkflowStep = z.output<typeof workflowStep>;
