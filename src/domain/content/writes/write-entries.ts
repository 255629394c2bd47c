import { indexBy, sumBy } from '../../../common/collections.js';
import { toolError } from '../../../common/errors.js';
import type { Limits } from '../../../common/limits.js';
import type { Change } from '../../core/containers/change.js';
import { sizeOfRows, type ChangeSize } from '../../core/containers/change-size.js';
import { assertBacklogBelowLimit } from '../../core/containers/containers.js';
import { SHARED } from '../../core/containers/scopes.js';
import { describeMissingKey, isDerivedId } from '../../core/entries/entry-keys.js';
import { addToJob } from '../../core/jobs/job-queue.js';
import { findLookups, insertLookups } from '../objects/lookups.js';
import { deleteEmptyProfiles } from '../objects/profiles.js';
import { assertOwned, isKnownTo, targetOf } from './reach.js';
import {
  ensureProfiles,
  recordReceipts,
  type RecordGroup,
  type RecordReceipt,
} from './written-records.js';
import { assertedEdgesFrom, assertEdges } from '../../core/entries/asserted-edges.js';
import { findEnds, insertEdges, newEdge } from '../../core/entries/edges.js';
import { applyDeclarations } from './declared-edges.js';
import { completeUpdates, keepsLookups, type Version } from './partial-updates.js';
import { keepAnalysis } from '../analysis/keep-analysis.js';
import { addEntries, removeEntries } from './entry-changes.js';
import type { EntryDraft } from './entry-draft.js';
import { entryHeads, type EntryHead } from '../../core/entries/entry-rows.js';
import { beginStorageCheck } from './written-size.js';
import { assertNotBeingErased } from '../../core/jobs/job-scopes.js';

/** Estimates the rows and bytes that storing these drafts inserts. */
export function sizeOfDrafts(drafts: EntryDraft[]): ChangeSize {
  const size = sizeOfRows(
    drafts.flatMap(({ entry, chunks, links }) => [entry, ...chunks, ...links]),
  );
  // Each also has a row in its job, and one for each tag.
  const more = sumBy(drafts, ({ entry }) => 1 + (entry.tags?.match(/","|\["/g)?.length ?? 0));
  const edges = sumBy(
    drafts,
    ({ supersedes = [], rejects = [] }) => supersedes.length + rejects.length,
  );
  return { ...size, rows: size.rows + more + edges };
}

/**
 * Refuses a draft whose id is not its scope's to write. Ids are unique in a container, so one that is
 * taken cannot be hidden. Those that derive from keys are refused alike whether or not they are
 * taken, so that no scope can test for another's keys, or occupy them.
 */
function checkId({ id, entry, update, isNamedById }: EntryDraft, stored?: EntryHead): void {
  if (stored && isKnownTo(entry.scope, stored)) return assertOwned(entry.scope, 'id', stored);
  if (update?.key !== undefined)
    throw toolError(`update: ${describeMissingKey(update.key, entry.scope)}`);
  if (update) throw toolError(`update: this container has no entry with that id or key (${id})`);
  if (isNamedById && entry.scope !== SHARED && isDerivedId(id)) {
    throw toolError(`id: in a scope, version 5 UUIDs are kept for keys; send ${id} as key`);
  }
  if (stored) throw toolError(`id: ${id} is not available; choose another, or use key`);
}

/** The stored entries that the drafts name, by id. */
async function findEarlierVersions(
  change: Change,
  drafts: EntryDraft[],
): Promise<Map<string, EntryHead>> {
  const ids = new Set<string>();
  for (const { id } of drafts.filter((draft) => draft.mayExist)) {
    if (ids.has(id)) throw toolError(`id ${id} is written twice in one batch`);
    ids.add(id);
  }
  if (ids.size === 0) return new Map();
  const earlier = await entryHeads(change)
    .where('id', 'in', [...ids])
    .execute();
  const byId = indexBy(earlier, (head) => head.id);
  for (const draft of drafts) checkId(draft, byId.get(draft.id));
  const notWritten = earlier.find(
    ({ kind, file_id }) => kind !== 'note' && (kind !== 'composite' || file_id !== null),
  );
  if (notWritten) {
    throw toolError(
      `id ${notWritten.id} belongs to a chunk or system entry, which cannot be rewritten`,
    );
  }
  return byId;
}

/**
 * Removes the versions that the drafts replace. Once the drafts are stored, call what it returns to
 * restore the asserted edges and lookups that started at them, and the analysis that still holds.
 */
async function removeEarlierVersions(
  change: Change,
  drafts: Version[],
  earlier: Map<string, EntryHead>,
): Promise<(() => Promise<void>) | undefined> {
  const rewrites = drafts.filter((draft) => earlier.has(draft.id));
  if (rewrites.length === 0) return undefined;
  // Chunks have ids here only where an update keeps them.
  const idsOf = (versions: Version[]): string[] =>
    versions.flatMap(({ id, chunks }) => [id, ...chunks.flatMap((chunk) => chunk.id ?? [])]);
  const rewrittenIds = idsOf(rewrites);
  const restoreAnalysis = await keepAnalysis(change, {
    unchanged: idsOf(rewrites.filter((version) => version.saysTheSame)),
    changed: idsOf(rewrites.filter((version) => !version.saysTheSame)),
  });
  const asserted = await assertedEdgesFrom(change.db, change.container.id, rewrittenIds);
  const withLookups = rewrites.filter(keepsLookups).map((draft) => draft.id);
  const lookups = withLookups.length > 0 ? await findLookups(change, 'from_id', withLookups) : [];
  await removeEntries(
    change,
    rewrites.map((draft) => earlier.get(draft.id)!),
    { rewrittenIds },
  );
  return async () => {
    await restoreAnalysis?.();
    await assertEdges(change, asserted);
    await insertLookups(change, lookups);
  };
}

async function addLinks(change: Change, drafts: EntryDraft[]): Promise<void> {
  const links = drafts.flatMap((draft) => draft.links.map((link) => ({ ...link, from: draft.id })));
  if (links.length === 0) return;
  const ends = await findEnds(
    change,
    links.flatMap(({ from, to }) => [from, to]),
  );
  for (const { from, to } of links) targetOf(ends.get(from)!.scope, 'links', to, ends);
  const edges = links.map(({ from, type, to, properties }) =>
    newEdge(change, ends.get(from)!, { type, to_id: to, properties }),
  );
  await insertEdges(change, edges);
}

/** Stores drafts whose ids are not in use, without their links. */
export async function storeDrafts(
  change: Change,
  drafts: EntryDraft[],
  jobId: string,
): Promise<RecordGroup[]> {
  const groups = await ensureProfiles(change, drafts);
  const objectIds = new Map(
    groups.flatMap((group) => group.drafts.map(({ id }) => [id, group.object.id] as const)),
  );
  const entries = drafts.flatMap((draft) => [
    { ...draft.entry, object_id: objectIds.get(draft.id) },
    ...draft.chunks,
  ]);
  await addEntries(
    change,
    entries.map((entry) => ({ ...entry, job_id: jobId })),
  );
  return groups;
}

export interface Written {
  /** The job that will index the entries. */
  workflowId: string;
  /** By entry id. */
  records: Map<string, RecordReceipt>;
}

/** Stores all the drafts or throws. */
export async function writeEntries(
  change: Change,
  drafts: EntryDraft[],
  limits: Limits,
): Promise<Written> {
  assertBacklogBelowLimit(change.container, limits);
  const entryIds = drafts.map((draft) => draft.id);
  const subjects = drafts.map(({ id, entry }) => ({ scope: entry.scope, entryId: id }));
  await assertNotBeingErased(
    change,
    subjects.map(({ scope }) => scope),
  );
  let records = new Map<string, RecordReceipt>();
  const workflowId = await addToJob(
    change,
    { type: 'write', entryIds, subjects },
    async (jobId) => {
      const assertFits = await beginStorageCheck(change, entryIds, limits);
      const earlier = await findEarlierVersions(change, drafts);
      const versions = await completeUpdates(change, drafts, earlier);
      const restoreEdges = await removeEarlierVersions(change, versions, earlier);
      const groups = await storeDrafts(change, versions, jobId);
      await restoreEdges?.();
      await addLinks(change, versions);
      await applyDeclarations(change, drafts);
      if (drafts.some((draft) => draft.mayExist)) await deleteEmptyProfiles(change);
      await assertFits();
      records = await recordReceipts(change, groups);
    },
  );
  return { workflowId, records };
}
