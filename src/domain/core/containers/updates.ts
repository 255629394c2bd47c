// The named changes to a container's row. Each is saved with the commit of its change: until then
// `change.container` shows it, and a query on `containers` does not (see `saveContainer`).
import type { ContainerRow } from '../../../adapters/database/tables.js';
import { newOrderedId } from '../../../common/ids.js';
import type { Change } from './change.js';
import type { Owner } from './containers.js';
import { lockedRow } from './locked-row.js';

type Listing = Pick<ContainerRow, 'name' | 'description' | 'visibility' | 'is_listed'>;
type EntryCounts = Pick<ContainerRow, 'entry_count' | 'eligible_count' | 'composite_count'>;
export type Counters = EntryCounts & Pick<ContainerRow, 'backlog' | 'stored_bytes'>;

/** Sets what people see of the container. */
export function updateListing(change: Change, values: Partial<Listing>): void {
  Object.assign(lockedRow(change), values);
}

/** The agent that provisioned the container, if one did, loses its access. */
export function setOwner(change: Change, { organizationId, userId }: Owner): void {
  const container = lockedRow(change);
  container.organization_id = organizationId;
  container.creator_id = userId;
  container.provisioned_by = null;
}

export function setResultFormat(change: Change, format: ContainerRow['result_format']): void {
  lockedRow(change).result_format = format;
}

export function setLanguage(
  change: Change,
  values: Partial<Pick<ContainerRow, 'language' | 'detected_language'>>,
): void {
  Object.assign(lockedRow(change), values);
}

export function setPausedAt(change: Change, time: number | null): void {
  lockedRow(change).paused_at = time;
}

export function setTrashedAt(change: Change, time: number | null): void {
  lockedRow(change).trashed_at = time;
}

/** Null makes the container permanent. */
export function setExpiresAt(change: Change, time: number | null): void {
  lockedRow(change).expires_at = time;
}

/** Call after changing the container's custom tools or its managing agent. */
export function invalidateToolCaches(change: Change): void {
  lockedRow(change).tools_stamp = newOrderedId('tools');
}

/** Call after replacing or moving a file. */
export function markFilesSwitched(change: Change): void {
  lockedRow(change).switched_revision = change.container.revision;
}

/** Call after changing the source, tags or metadata of chunks that keep their revisions. */
export function markChunksRelabeled(change: Change): void {
  lockedRow(change).relabeled_revision = change.container.revision;
}

export function addToBacklog(change: Change, amount: number): void {
  lockedRow(change).backlog += amount;
}

export function addToEntryCounts(change: Change, amounts: EntryCounts): void {
  const container = lockedRow(change);
  container.entry_count += amounts.entry_count;
  container.eligible_count += amounts.eligible_count;
  container.composite_count += amounts.composite_count;
}

/** Overwrites counters, for a recount or after rows were deleted in bulk. */
export function setCounters(change: Change, counters: Partial<Counters>): void {
  Object.assign(lockedRow(change), counters);
}

/** For a copy that holds all the original's rows: takes over its counts, revision and switches. */
export function copyContainerState(change: Change, original: ContainerRow): void {
  const { entry_count, eligible_count, composite_count } = original;
  setCounters(change, { entry_count, eligible_count, composite_count });
  const container = lockedRow(change);
  container.tool_switches = original.tool_switches;
  container.result_format = original.result_format;
  container.language = original.language;
  container.detected_language = original.detected_language;
  container.revision = Math.max(container.revision, original.revision);
  invalidateToolCaches(change);
}
