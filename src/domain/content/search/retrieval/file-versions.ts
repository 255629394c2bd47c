// A search reads the index and the database several times, and a file may be replaced in between.
// It checks for that and starts again, so it shows one version of a file, never both or neither.
import type { Queryable } from '../../../../adapters/database/database.js';
import type { ContainerRow, EntryRow } from '../../../../adapters/database/tables.js';
import { isInSpans, type RevisionSpan } from '../../../../adapters/search-index/revision-spans.js';
import { StowageError } from '../../../../common/errors.js';
import { getContainer } from '../../../core/containers/containers.js';
import type { ScopedContainer } from '../../../core/containers/scopes.js';
import { entriesOf } from '../../../core/entries/entry-lookup.js';
import { hiddenSpans } from '../../../core/entries/hidden-entries.js';
import type { SearchFilter } from './search-filter.js';

const MAX_ATTEMPTS = 30;

/** What a search may see at all, whatever it asks for. */
export type Visibility = Pick<SearchFilter, 'scope' | 'hidden' | 'switchedRevision'>;

type Loaded = Pick<EntryRow, 'id' | 'revision' | 'parent_id'>;

class FileSwitchedError extends Error {}

export function visibilityOf({ scope, hidden, switchedRevision }: SearchFilter): Visibility {
  return { scope, hidden, switchedRevision };
}

/** Runs a search, and again whenever one of the checks below finds that it spanned a switch. */
export async function withOneVersion<Result>(
  db: Queryable,
  { container: first, scope }: ScopedContainer,
  search: (container: ContainerRow, visibility: Visibility) => Promise<Result>,
): Promise<Result> {
  let container = first;
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const hidden = await hiddenSpans(db, container.id);
    const switchedRevision = container.switched_revision;
    try {
      return await search(container, { scope, hidden, switchedRevision });
    } catch (error) {
      if (!(error instanceof FileSwitchedError)) throw error;
    }
    container = await getContainer(db, container.id);
  }
  const message = 'Files are being replaced faster than they can be searched; try again shortly';
  throw new StowageError('UNAVAILABLE', message, { retryAfterSeconds: 1 });
}

/** Throws if one of the entries is hidden by now. Resolves to whether any file was switched. */
async function hasSwitched(
  db: Queryable,
  containerId: string,
  { switchedRevision }: Visibility,
  entries: Loaded[],
): Promise<boolean> {
  const rows = await db
    .selectFrom('containers')
    .leftJoin('hidden_ranges', 'container_id', 'id')
    .select(['switched_revision', 'first_revision as first', 'last_revision as last'])
    .where('id', '=', containerId)
    .orderBy('first_revision')
    .execute();
  const hidden = rows.filter((row) => row.first !== null) as RevisionSpan[];
  if (entries.some(({ revision }) => isInSpans(hidden, revision))) throw new FileSwitchedError();
  return rows[0]?.switched_revision !== switchedRevision;
}

/** Call once hits are loaded: after a switch, they may lack those of either version. */
export async function assertFilterHolds(
  db: Queryable,
  containerId: string,
  filter: Visibility,
  hits: Loaded[],
): Promise<void> {
  if (filter.switchedRevision === undefined) return;
  if (await hasSwitched(db, containerId, filter, hits)) throw new FileSwitchedError();
}

/**
 * Call once ranked matches are presented. Ranking takes long, so only a switch of one of their own
 * files counts here: otherwise no search would end while a folder is being synced.
 */
export async function assertMatchesCurrent(
  db: Queryable,
  containerId: string,
  filter: Visibility,
  matches: Loaded[],
): Promise<void> {
  const chunks = matches.filter((entry) => entry.parent_id !== null);
  if (chunks.length === 0 || !(await hasSwitched(db, containerId, filter, chunks))) return;
  const ids = chunks.map(({ id }) => id);
  const rows = await entriesOf(db, containerId)
    .select(['id', 'parent_id'])
    .where('id', 'in', ids)
    .execute();
  const parents = new Map(rows.map((row) => [row.id, row.parent_id]));
  if (chunks.some((chunk) => parents.get(chunk.id) !== chunk.parent_id))
    throw new FileSwitchedError();
}
