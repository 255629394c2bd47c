import { z } from 'zod';
import type { Queryable } from '../../adapters/database/database.js';
import type { ContainerRow } from '../../adapters/database/tables.js';
import { sumBy, takeWithin } from '../../common/collections.js';
import { toolError } from '../../common/errors.js';
import { FairBudget } from '../../common/fair-budget.js';
import { MAX_LIST_BYTES } from '../../common/limits.js';
import { clamp } from '../../contract/fields.js';
import {
  MOST_MATCHES,
  searchTool,
  type Match,
  type SearchResult,
} from '../../contract/tools/search.js';
import { resolveConditions } from '../../domain/content/search/fields/field-conditions.js';
import {
  createFieldIndex,
  type FieldIndex,
} from '../../domain/content/search/fields/field-index.js';
import { createPathIndex, type PathIndex } from '../../domain/content/search/fields/path-index.js';
import { withHistory, withSupersededBy } from '../../domain/content/search/history.js';
import { listEntries, matchById } from '../../domain/content/search/records/listing.js';
import {
  searchWithRecords,
  type RecordMatch,
} from '../../domain/content/search/records/record-search.js';
import {
  assertFilterHolds,
  assertMatchesCurrent,
  visibilityOf,
  withOneVersion,
  type Visibility,
} from '../../domain/content/search/retrieval/file-versions.js';
import {
  filterAsOf,
  type SearchFilter,
} from '../../domain/content/search/retrieval/search-filter.js';
import type { Search } from '../../domain/content/search/search.js';
import type { SqlEngine } from '../../domain/content/sql/sql-engine.js';
import type { Store } from '../../domain/core/containers/store.js';
import { namedId } from '../../domain/core/entries/entry-keys.js';
import type { Call } from '../gate/call.js';
import { defineTool, type Tool } from '../gate/handler.js';
import { presentMatches } from '../presenters/matches.js';
import { projectMatch } from '../presenters/projection.js';
import { fitToBudget } from './token-budget.js';

/** Each search under way holds a few hundred entries in memory. Further ones wait their turn. */
const searches = new FairBudget(96, 32);

export interface SearchDependencies {
  store: Store;
  search: Search;
  sql: SqlEngine;
}

type SearchArguments = z.output<typeof searchTool.input>;

interface Found {
  matches: RecordMatch[];
  /** What the matches passed, and their histories must too. */
  filter: SearchFilter;
  /** Whether a list goes on after these. */
  hasMore?: boolean;
  /** The arguments that had no effect. */
  ignored: string[];
}

function modeOf(args: SearchArguments): 'get' | 'list' | 'rank' {
  const { mode, id, query = '', near, filters, entityType, pathPrefix, orderBy, offset } = args;
  if (mode === 'get') {
    if (id === undefined) throw toolError('id is required when mode is "get"');
    return 'get';
  }
  if (query.trim() !== '' || near) {
    if (offset < MOST_MATCHES) return 'rank';
    throw toolError(`offset must be below ${MOST_MATCHES}; narrow the search with its filters`);
  }
  if (mode === 'list' || mode === 'filter' || (filters ?? entityType ?? orderBy ?? pathPrefix))
    return 'list';
  const fault = query === '' ? 'query is required' : 'query must not be blank';
  throw toolError(`${fault}; to list entries without one, give filters or mode: "list"`);
}

async function findMatches(
  dependencies: {
    db: Queryable;
    search: Search;
    sql: SqlEngine;
    fields: FieldIndex;
    paths: PathIndex;
  },
  container: ContainerRow,
  visibility: Visibility,
  mode: ReturnType<typeof modeOf>,
  args: SearchArguments,
): Promise<Found> {
  const { scope } = visibility;
  if (mode === 'get') {
    const isKey = !z.guid().safeParse(args.id).success;
    const id = isKey ? namedId({ key: args.id, scope }) : args.id;
    const matches = await matchById(dependencies.db, container.id, id!, scope);
    return { matches, filter: filterAsOf(visibility, args.asOf), ignored: [] };
  }
  const { query, offset, near, matchLinked, explain, orderBy, tags, source, after, before } = args;
  const { isTypeUnknown, ...conditions } = await resolveConditions(dependencies, container, {
    ...args,
    scope,
  });
  const filter = filterAsOf(
    { ...visibility, tags, source, after, before, ...conditions },
    args.asOf,
  );
  const ignored = [isTypeUnknown && 'entityType', args.id !== undefined && 'id'];
  const limit = clamp(args.limit ?? args.topK ?? 10, 1, MOST_MATCHES);
  if (mode === 'list') {
    const request = { filter, orderBy, offset, limit };
    return {
      ...(await listEntries(dependencies, container, request)),
      filter,
      ignored: [...ignored, matchLinked && 'matchLinked'].filter(
        (name) => typeof name === 'string',
      ),
    };
  }
  const ranked = await searchWithRecords(dependencies, container, {
    query: query?.trim() ? query : undefined,
    near: near && { lat: near.lat, lng: near.lng, radiusKm: near.radius_km },
    matchLinked,
    filter,
    explain,
    asOf: args.asOf,
    limit: Math.min(offset + limit, MOST_MATCHES),
  });
  return {
    matches: ranked.slice(offset).filter(({ score }) => score >= (args.minScore ?? 0)),
    filter,
    ignored: [...ignored, orderBy && 'orderBy'].filter((name) => typeof name === 'string'),
  };
}

/** Adds the matches' histories if asked to, and `supersededBy` where no ranking has set it. */
async function addVersions(
  db: Queryable,
  { caller: { container }, isFromCustomTool }: Call,
  found: Found,
  { mode, query, asOf, history }: SearchArguments,
): Promise<Found> {
  let { matches } = found;
  if (mode === 'get' || !query?.trim()) {
    // An update often fails the filter that found the old version. A custom tool's filters may be
    // all that keeps its caller from other entries, so they still hold.
    const filter = isFromCustomTool ? found.filter : filterAsOf(visibilityOf(found.filter), asOf);
    matches = await withSupersededBy(db, container.id, matches, { filter, asOf });
  }
  if (history) matches = await withHistory(db, container.id, matches, found.filter);
  return { ...found, matches };
}

/** The bytes of content that a match puts in the result. */
function sizeOf(match: RecordMatch): { size: number } {
  const shown = [match, ...(match.matchedVia ?? []).map(({ hit }) => hit)];
  return { size: sumBy(shown, ({ entry }) => Buffer.byteLength(entry.content)) };
}

/** Presents as many of the matches as fit, in bytes and in the caller's budget of tokens. */
async function presentResult(
  db: Queryable,
  call: Call,
  { matches: found, hasMore, ignored }: Found,
  { query = '', offset, fields, maxTokens }: SearchArguments,
): Promise<SearchResult> {
  const resultOf = (matches: Match[]): SearchResult => ({
    query,
    matches,
    totalCount: matches.length,
    ...(matches.length < found.length && { truncated: true }),
    ...((hasMore || matches.length < found.length) && { nextOffset: offset + matches.length }),
    ...(ignored.length > 0 && { ignoredArguments: ignored }),
  });
  const sized = found.map(sizeOf);
  await call.reserve(sumBy(sized, ({ size }) => size));
  const fitting = found.slice(0, takeWithin(sized, MAX_LIST_BYTES).length);
  const whole = await presentMatches(db, call.caller, fitting);
  const matches = fields ? whole.map((match) => projectMatch(match, fields)) : whole;
  if (maxTokens === undefined) return resultOf(matches);
  return resultOf(await fitToBudget(call, matches, { query, maxTokens }, resultOf));
}

export function createSearchTool({ store, search, sql }: SearchDependencies): Tool {
  const { db } = store;
  const dependencies = {
    db,
    search,
    sql,
    fields: createFieldIndex(db),
    paths: createPathIndex(db),
  };
  return defineTool(searchTool, {
    async run(args, call) {
      const { container } = call.caller;
      const mode = modeOf(args);
      return searches.run(container.id, () =>
        withOneVersion(db, call.caller, async (current, visibility) => {
          const found = await findMatches(dependencies, current, visibility, mode, args);
          const versioned = await addVersions(db, call, found, args);
          const result = await presentResult(db, call, versioned, args);
          const shown = versioned.matches.flatMap(({ entry, later = [] }) => [entry, ...later]);
          // Without a query there is no retriever to check the filter.
          const check = args.query?.trim() ? assertMatchesCurrent : assertFilterHolds;
          if (mode !== 'get') await check(db, container.id, visibility, shown);
          return result;
        }),
      );
    },
  });
}
