import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Queryable } from '../../../../adapters/database/database.js';
import type { EntryRow } from '../../../../adapters/database/tables.js';
import type { SearchIndex } from '../../../../adapters/search-index/search-index.js';
import type { Preview } from '../../../core/entries/previews.js';
import { byTime } from '../../../core/entries/time-order.js';
import type { Embedding } from '../../search/retrieval/find-hits.js';
import {
  nearestEntries,
  storedVectors,
  type NearEntry,
} from '../../search/retrieval/nearest-entries.js';
import type { Annotator, Verdict } from '../annotator.js';
import { isAnalyzedFor } from '../pending-entries.js';
import { isShortNote, isTurn } from './entry-forms.js';
import { compareFields, fieldsOf, type FieldComparison } from './field-changes.js';

const MAX_NEIGHBOURS = 3;
/** More hits are fetched than are compared, as some are later or from the entry's own document. */
const HITS_PER_ENTRY = 32;
/** Below this cosine, two notes are not about one fact. An update may share few words with it. */
const MIN_NOTE_COSINE = 0.25;
/** Chunks, long notes and turns reach that cosine by their topic or tone alone. */
const MIN_PASSAGE_COSINE = 0.5;

export interface ComparedEntries {
  /** The one of the two that is being analysed. */
  entry: EntryRow;
  earlier: EntryRow;
  later: EntryRow;
  cosine: number;
  /** Set if their fields decide, so that no model need read them. */
  verdict?: Verdict;
}

function isComparable(entry: EntryRow, other: Preview): boolean {
  const sharesDocument = entry.parent_id !== null && entry.parent_id === other.parent_id;
  // Large entries are not compared, as one part may not represent the whole.
  if (other.part || other.revision >= entry.revision) return false;
  return (
    isAnalyzedFor('provenance', other) &&
    !sharesDocument &&
    entry.duplicate_key !== other.duplicate_key
  );
}

/** Their times decide which is the later, as an entry may be backfilled. */
function pairOf(entry: EntryRow, { entry: other, cosine }: NearEntry): ComparedEntries {
  const [earlier, later] = entry.created_at < other.created_at ? [entry, other] : [other, entry];
  return { entry, earlier, later, cosine };
}

/** Sorts neighbours into other versions of a record and entries that a model must read. */
function byComparison(
  entry: Preview,
  neighbours: NearEntry[],
): Record<FieldComparison, NearEntry[]> {
  const own = entry.part ? undefined : fieldsOf(entry);
  const sorted: Record<FieldComparison, NearEntry[]> = { changed: [], unrelated: [], text: [] };
  for (const neighbour of neighbours) {
    const theirs = own && fieldsOf(neighbour.entry);
    const comparison = theirs ? compareFields(theirs, own) : 'text';
    const isOtherObject = comparison === 'changed' && entry.object_id !== neighbour.entry.object_id;
    sorted[isOtherObject ? 'unrelated' : comparison].push(neighbour);
  }
  return sorted;
}

/** Of a record's other versions, pairs it with the one just before it and the one just after. */
function adjacentVersions(entry: EntryRow, versions: NearEntry[]): ComparedEntries[] {
  const pairs = versions
    .toSorted((a, b) => byTime(a.entry, b.entry))
    .map((version) => pairOf(entry, version));
  return [
    pairs.findLast(({ later }) => later === entry),
    pairs.find(({ earlier }) => earlier === entry),
  ].flatMap((pair) => (pair ? { ...pair, verdict: { label: 'supersedes', confidence: 1 } } : []));
}

/** Pairs each entry with the most similar of those stored before it, so every pair comes up once. */
export async function findNeighbours(
  { db, index }: { db: Queryable; index: SearchIndex },
  { serving, baseline }: Embedding,
  entries: Preview[],
  { comparesPassages }: Pick<Annotator, 'comparesPassages'>,
): Promise<ComparedEntries[]> {
  const isOfReadKind = ({ kind }: EntryRow): boolean => comparesPassages || kind === 'note';
  const read = entries.filter(isOfReadKind);
  const vectors = await storedVectors(
    db,
    serving,
    read.map((entry) => entry.revision),
  );

  const pairs: ComparedEntries[] = [];
  for (const entry of read) {
    await nextTurn();
    const vector = vectors.get(entry.revision);
    const isOwnTurn = await isTurn(db, entry);
    if (!vector || (isOwnTurn && !comparesPassages)) continue;
    const minCosine = entry.kind === 'note' && !isOwnTurn ? MIN_NOTE_COSINE : MIN_PASSAGE_COSINE;
    // An edge to a shared entry would demote it for everyone.
    const filter = { scope: entry.scope, withoutShared: true };
    const query = { vector, filter, limit: HITS_PER_ENTRY };
    const hits = await nearestEntries({ db, index }, serving, {
      ...query,
      minCosine: baseline + (1 - baseline) * minCosine,
    });
    // From here on, unrelated texts have a cosine of 0 with any model.
    const nearest = hits.map((hit) => ({
      ...hit,
      cosine: (hit.cosine - baseline) / (1 - baseline),
    }));
    const { changed, text } = byComparison(
      entry,
      nearest.filter((hit) => isOfReadKind(hit.entry) && isComparable(entry, hit.entry)),
    );
    pairs.push(...adjacentVersions(entry, changed));
    for (const neighbour of text.slice(0, MAX_NEIGHBOURS)) {
      const { entry: other, cosine } = neighbour;
      if (!comparesPassages && (await isTurn(db, other))) continue;
      const pair = pairOf(entry, neighbour);
      // One sentence of a long note may update a short one.
      const areNotes = isShortNote(pair.earlier) && pair.later.kind === 'note';
      if (areNotes || cosine >= MIN_PASSAGE_COSINE) pairs.push(pair);
    }
  }
  return pairs;
}
