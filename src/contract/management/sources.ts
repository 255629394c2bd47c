import { z } from 'zod';
import { defineEndpoints } from '../endpoint.js';
import { clamped, jsonObject, label, storableText } from '../fields.js';
import { API, CONTAINER_API } from '../paths.js';
import { scopeName, shownScope } from '../scope.js';
import { sourceDefinition, type SourceKind } from '../source-kinds.js';
import { syncPrefix } from '../tools/sync.js';
import { writeArguments } from '../tools/write.js';
import { time } from './fields.js';

const SOURCES = `${CONTAINER_API}/sources` as const;
const SOURCE = `${SOURCES}/:sourceId` as const;
const GRANTS = `${API}/operator/source-folders` as const;

const MINUTES_PER_YEAR = 365 * 24 * 60;
export const CHANGES_KEPT_PER_ACTION = 1000;

const SOURCE_KINDS = sourceDefinition.options.map(({ shape }) => shape.kind.value);
/** In the order in which they are shown. */
export const SOURCE_ACTIONS = [
  'failed',
  'held',
  'added',
  'changed',
  'renamed',
  'removed',
  'skipped',
] as const;

/** Why a source cannot run, and what to do about it. */
export const SOURCE_NEEDS = {
  credentials: 'Its credentials are not stored in this container. Set them again',
  folder: 'The operator has not granted its folder to this container',
  prefix: 'Something else has taken over its prefix. Resume it with a take-over, or remove it',
} as const;

export function definitionSchemaOf(name: SourceKind): (typeof sourceDefinition.options)[number] {
  return sourceDefinition.options.find(({ shape }) => shape.kind.value === name)!;
}

const kind = z.enum(SOURCE_KINDS);
const settings = jsonObject.describe('Those of its kind: see `Source.settings`.');
const credentials = jsonObject.describe(
  'Stored encrypted, and never returned. url and site: authorization. git: token, username. ' +
    's3: accessKeyId, secretAccessKey, sessionToken.',
);
const intervalMinutes = z
  .int()
  .min(1)
  .max(MINUTES_PER_YEAR)
  .nullable()
  .describe('Between runs. With null it runs only on request.');
const takeOver = z
  .boolean()
  .default(false)
  .describe('Take the prefix, with its files, from the folder or source that has it.');

const sourceRun = z
  .object({
    workflowId: z.string(),
    trigger: z.enum(['schedule', 'request', 'approval']),
    status: z
      .enum(['running', 'completed', 'held', 'failed', 'cancelled'])
      .describe('held: it removed nothing, as more than half of the files would have gone.'),
    startedAt: time,
    finishedAt: time.nullable(),
    added: z.number(),
    changed: z.number(),
    renamed: z.number(),
    removed: z.number(),
    failed: z.number(),
    skipped: z.number(),
    held: z.number(),
    error: z.string().nullable().describe('What stopped the run, or cut its listing short.'),
    errorCode: z.string().nullable(),
  })
  .meta({ id: 'SourceRun' });

const sourceChange = z
  .object({
    path: z.string(),
    action: z.enum(SOURCE_ACTIONS),
    from: z.string().optional().describe('The earlier path of a renamed file.'),
    reason: z.string().optional().describe('Why it failed or was skipped.'),
  })
  .meta({ id: 'SourceChange' });

const sourceRunDetails = sourceRun
  .extend({
    changes: z.array(sourceChange).describe(`Up to ${CHANGES_KEPT_PER_ACTION} for each action.`),
  })
  .meta({ id: 'SourceRunDetails' });

const source = z
  .object({
    id: z.string(),
    kind,
    settings: z.union(sourceDefinition.options.map(({ shape }) => shape.settings)),
    location: z.string().describe('Its URL, bucket or folder.'),
    hasCredentials: z.boolean(),
    prefix: z.string(),
    scope: shownScope,
    tags: z.array(z.string()),
    intervalMinutes,
    status: z
      .enum(['active', 'running', 'paused', 'blocked', 'held', 'failed'])
      .describe('blocked: see needs. held: removals await approval. failed: its last run did.'),
    needs: z
      .array(z.object({ what: z.enum(['credentials', 'folder', 'prefix']), message: z.string() }))
      .describe('What it lacks in order to run.'),
    heldRemovals: z.object({ workflowId: z.string(), count: z.number() }).nullable(),
    fileCount: z.number(),
    lastRun: sourceRun.nullable(),
    nextRunAt: time.nullable(),
    createdAt: time,
  })
  .meta({ id: 'Source' });

export const newSource = z.object({
  kind,
  settings,
  credentials: credentials.optional(),
  prefix: syncPrefix.optional().describe("Its files' folder. Default: named after its location."),
  scope: scopeName.optional().describe('The user or project that its files belong to.'),
  tags: writeArguments.shape.tags.describe('Labels for all its entries.'),
  intervalMinutes: intervalMinutes.default(60),
  paused: z.boolean().default(false),
  takeOver,
});

const sourceUpdate = z.object({
  settings: settings.optional().describe('Replaces all of them.'),
  credentials: credentials
    .nullish()
    .describe('Null removes them. Required if the settings name another host or bucket.'),
  intervalMinutes: intervalMinutes.optional(),
});

const folders = z.object({ folders: z.array(z.string()) }).meta({ id: 'SourceFolders' });
const folder = z.object({
  containerId: label,
  path: storableText.min(1).max(4096).describe("An absolute path on the workers' machines."),
});

export type Source = z.input<typeof source>;
export type SourceRun = z.input<typeof sourceRun>;
export type SourceRunDetails = z.input<typeof sourceRunDetails>;
export type SourceChange = z.input<typeof sourceChange>;
export type SourceNeed = keyof typeof SOURCE_NEEDS;
export type NewSource = z.output<typeof newSource>;
export type SourceUpdate = z.output<typeof sourceUpdate>;

export const SOURCE_ENDPOINTS = defineEndpoints(
  {
    createSource: {
      method: 'post',
      path: SOURCES,
      summary: 'Add a source, and start its first run',
      input: newSource,
      output: source,
      status: 201,
    },
    listSources: {
      method: 'get',
      path: SOURCES,
      summary: "The container's sources, oldest first",
      output: z.array(source),
    },
    getSource: { method: 'get', path: SOURCE, summary: 'One source', output: source },
    updateSource: {
      method: 'patch',
      path: SOURCE,
      summary: "Change a source's settings, credentials or interval",
      input: sourceUpdate,
      output: source,
    },
    deleteSource: {
      method: 'delete',
      path: SOURCE,
      summary: 'Remove a source, with or without its files',
      input: z.object({ files: z.enum(['keep', 'delete']) }),
      output: z.object({ workflowId: z.string() }),
      status: 202,
    },
    runSource: {
      method: 'post',
      path: `${SOURCE}/run`,
      summary: 'Start a run now, or get the one that is under way',
      output: sourceRun,
      status: 202,
    },
    pauseSource: {
      method: 'post',
      path: `${SOURCE}/pause`,
      summary: "Stop a source's schedule, and cancel its run",
      output: source,
    },
    resumeSource: {
      method: 'post',
      path: `${SOURCE}/resume`,
      summary: 'Resume a source, and start a run',
      input: z.object({ takeOver }),
      output: source,
    },
    approveSourceRemovals: {
      method: 'post',
      path: `${SOURCE}/approve`,
      summary: 'Start a run that removes the held files, if the source still lacks them',
      input: z.object({
        workflowId: label.optional().describe('Refuse unless this is the run that holds them.'),
      }),
      output: sourceRun,
      status: 202,
    },
    listSourceRuns: {
      method: 'get',
      path: `${SOURCE}/runs`,
      summary: "A source's recent runs, newest first",
      output: z.array(sourceRun),
    },
    getSourceRun: {
      method: 'get',
      path: `${SOURCE}/runs/:workflowId`,
      summary: 'One run, with its changes and failures',
      input: z.object({ wait: clamped(0, 0, 300, 'Seconds to hold the answer until it ends') }),
      output: sourceRunDetails,
    },
    listSourceFolders: {
      method: 'get',
      path: `${CONTAINER_API}/source-folders`,
      summary: "The server's folders that this container's sources may read",
      output: folders,
    },
    grantSourceFolder: {
      method: 'post',
      path: GRANTS,
      summary: "Let a container's sources read a folder of the server, and all under it",
      input: folder,
      output: folders,
    },
    revokeSourceFolder: {
      method: 'delete',
      path: GRANTS,
      summary: 'Take a folder away again, which stops the sources that read it',
      input: folder,
      output: folders,
    },
  },
  { tag: 'Sources' },
);
