// What admins do to sources. Each function is one commit's work.
import type { SourceRow, SourceRunRow } from '../../../adapters/database/source-tables.js';
import { StowageError } from '../../../common/errors.js';
import { newShortId } from '../../../common/ids.js';
import { SOURCE_NEEDS, type NewSource } from '../../../contract/management/sources.js';
import type { SourceDefinition } from '../../../contract/source-kinds.js';
import type { Change } from '../../core/containers/change.js';
import { assertNotPaused } from '../../core/containers/containers.js';
import { recordEvent, type Actor } from '../../core/feed/feed.js';
import { assertNotBeingErased } from '../../core/jobs/job-scopes.js';
import { deleteSecret, type Secrets } from '../../core/secrets/secrets.js';
import { claimPrefix } from '../files/prefix-claims.js';
import { beginRemoval } from './remove-source.js';
import { deleteItems } from './source-items.js';
import {
  claimOf,
  credentialsRefOf,
  insertSource,
  listSources,
  needsOf,
  updateSourceRow,
} from './source-rows.js';
import { beginRun, cancelRun, findUnfinishedRun, setHeldRun } from './source-runs.js';
import { defaultPrefixOf, recipientOf, targetOf, type SourceTarget } from './source-settings.js';

/** A source under its container's lock, and who is changing it. */
export interface SourceEdit {
  change: Change;
  source: SourceRow;
  actor: Actor;
}

type Credentials = SourceDefinition['credentials'];

function record({ change, source, actor }: SourceEdit, what: string): Promise<void> {
  const { container_id: containerId, id, kind, scope } = source;
  const event = { type: `source.${what}`, actor, scope, resultIds: [id], summary: `${kind} ${id}` };
  return recordEvent(change, containerId, event);
}

async function saveCredentials(
  { change, source }: SourceEdit,
  secrets: Secrets,
  credentials: Credentials | null,
): Promise<void> {
  const isGiven = Object.keys(credentials ?? {}).length > 0;
  if (isGiven) await secrets.put(change, credentialsRefOf(source), JSON.stringify(credentials));
  else await deleteSecret(change, credentialsRefOf(source));
  await updateSourceRow(change, source, { uses_credentials: isGiven ? 1 : 0 });
}

async function startRun(
  { change, source }: SourceEdit,
  trigger: SourceRunRow['trigger'],
): Promise<SourceRunRow> {
  assertNotPaused(change.container);
  const needs = (await needsOf(change.db, source)).map((need) => SOURCE_NEEDS[need]);
  if (needs.length > 0) {
    throw new StowageError('CONFLICT', `The source cannot run. ${needs.join('. ')}`);
  }
  if (source.paused_at !== null) {
    throw new StowageError('CONFLICT', 'The source is paused; resume it first');
  }
  return beginRun(change, source, trigger);
}

export async function createSource(
  change: Change,
  secrets: Secrets,
  { credentials, ...target }: SourceDefinition,
  { prefix, scope, tags, intervalMinutes, paused, takeOver }: NewSource,
  { actor, userId }: { actor: Actor; userId: string },
): Promise<SourceRow> {
  assertNotPaused(change.container);
  const described = {
    ...target,
    id: newShortId('src'),
    prefix: prefix ?? defaultPrefixOf(target),
    usesCredentials: false,
    scope,
    tags,
    intervalMinutes,
  };
  const source = await insertSource(change, described, { userId, isPaused: paused });
  const edit = { change, source, actor };
  await assertNotBeingErased(change, [source.scope]);
  await claimPrefix(change, claimOf(source), { takeOver });
  await saveCredentials(edit, secrets, credentials);
  await record(edit, 'added');
  if (!paused) await startRun(edit, 'request');
  return source;
}

interface SourceChanges {
  target?: SourceTarget;
  /** Null removes them. */
  credentials?: Credentials | null;
  intervalMinutes?: number | null;
}

export async function updateSource(
  edit: SourceEdit,
  secrets: Secrets,
  { target, credentials, intervalMinutes }: SourceChanges,
): Promise<void> {
  const { change, source } = edit;
  const settings = target ? JSON.stringify(target.settings) : source.settings;
  const isRedirected = target && recipientOf(target) !== recipientOf(targetOf(source));
  if (isRedirected && source.uses_credentials && credentials === undefined) {
    const message =
      'credentials must be given again, or be null: the stored ones were for another host or bucket';
    throw new StowageError('BAD_REQUEST', message);
  }
  if (settings !== source.settings || credentials !== undefined) {
    await cancelRun(change, source, 'Its source was changed');
  }
  if (settings !== source.settings) {
    await deleteItems(change, source);
    await setHeldRun(change, source, null);
    await updateSourceRow(change, source, { settings, listed_revision: null });
  }
  if (credentials !== undefined) await saveCredentials(edit, secrets, credentials);
  if (intervalMinutes !== undefined) {
    await updateSourceRow(change, source, { interval_minutes: intervalMinutes });
  }
  await record(edit, 'changed');
}

export function runSource(edit: SourceEdit): Promise<SourceRunRow> {
  return startRun(edit, 'request');
}

export async function pauseSource(edit: SourceEdit): Promise<void> {
  const { change, source } = edit;
  if (source.paused_at !== null) return;
  await cancelRun(change, source, 'Its source was paused');
  await updateSourceRow(change, source, { paused_at: Date.now() });
  await record(edit, 'paused');
}

export async function resumeSource(
  edit: SourceEdit,
  options: { takeOver: boolean },
): Promise<void> {
  const { change, source } = edit;
  await claimPrefix(change, claimOf(source), options);
  await updateSourceRow(change, source, { paused_at: null });
  await startRun(edit, 'request');
  await record(edit, 'resumed');
}

/** The new run lists the source again, so a file that has come back since is not removed. */
export async function approveRemovals(edit: SourceEdit, seenRunId?: string): Promise<SourceRunRow> {
  const { change, source } = edit;
  const { held_run_id: heldRunId } = source;
  if (heldRunId === null) throw new StowageError('CONFLICT', 'No removals await approval');
  if ((seenRunId ?? heldRunId) !== heldRunId) {
    throw new StowageError('CONFLICT', `Run ${heldRunId} now holds the removals; review that one`);
  }
  const unfinished = await findUnfinishedRun(change.db, source);
  if (unfinished && unfinished.trigger !== 'approval') {
    await cancelRun(change, source, 'A run with approved removals took its place');
  }
  await record(edit, 'approved');
  return startRun(edit, 'approval');
}

/** Resolves to the id of the job that finishes the removal. */
export async function deleteSource(
  edit: SourceEdit,
  options: { keepsFiles: boolean },
): Promise<string> {
  await record(edit, 'removed');
  return beginRemoval(edit.change, edit.source, options);
}

/** For a container that goes to the trash. Its schedules stop by themselves. */
export async function cancelAllRuns(change: Change): Promise<void> {
  for (const source of await listSources(change.db, change.container.id)) {
    await cancelRun(change, source, 'Its container was moved to the trash');
  }
}

/** For a container that passes to other people, who must not read with its owners' credentials. */
export async function suspendAllSources(change: Change, actor: Actor): Promise<void> {
  for (const source of await listSources(change.db, change.container.id)) {
    await pauseSource({ change, source, actor });
    await deleteSecret(change, credentialsRefOf(source));
  }
}
