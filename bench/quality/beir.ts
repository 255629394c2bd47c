// Reads a retrieval set in BEIR layout, and loads it into a container.
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { groupBy, toBatches } from '#dist/common/collections.js';

const WRITES_PER_REQUEST = 250;
const LOADING_TIME = 60 * 60 * 1000;

export interface BeirDocument {
  id: string;
  write: { content: string; source?: string; occurredAt?: string };
}

export interface BeirQuery {
  id: string;
  text: string;
  /** Grade by document id. */
  relevant: Map<string, number>;
}

/** What goes into one container: a whole set, or one `group` of it. */
export interface Collection {
  name: string;
  isConversation: boolean;
  documents: BeirDocument[];
  queries: BeirQuery[];
}

function lines(folder: string, file: string): string[] {
  return readFileSync(join(folder, file), 'utf8').split(/\r?\n/).filter(Boolean);
}

function documentOf({ _id: id, title, text, speaker, session, occurredAt }): BeirDocument {
  const write = speaker
    ? { content: `${speaker}: ${text}`, source: `chat:${session}`, occurredAt }
    : { content: title ? `${title}\n\n${text}` : text };
  return { id, write };
}

/** Reads the named groups of a set, or all of it if none is named. */
export function readCollections(folder: string, groups: string[] = []): Collection[] {
  const [corpus, queries] = ['corpus.jsonl', 'queries.jsonl'].map((file) =>
    lines(folder, file).map((line) => JSON.parse(line)),
  );
  const judgements = lines(folder, 'qrels.tsv')
    .map((line) => line.split('\t'))
    .filter(([, , grade]) => Number(grade) > 0);
  const judged = groupBy(judgements, ([queryId]) => queryId);
  const byGroup = groupBy(corpus, (row) => row.group);
  const unknown = groups.find((group) => !byGroup.has(group));
  if (unknown !== undefined) {
    const known = [...byGroup.keys()].filter(Boolean).join(', ') || 'none';
    throw new Error(`${folder} has no group "${unknown}". Its groups: ${known}`);
  }
  const chosen = [...byGroup].filter(([group]) => groups.length === 0 || groups.includes(group));
  return chosen.map(([group, rows]) => ({
    name: group ?? basename(folder),
    isConversation: rows.some((row) => row.speaker),
    documents: rows.map(documentOf),
    queries: queries
      .filter((query) => query.group === group && judged.has(query._id))
      .map(({ _id, text }) => ({
        id: _id,
        text,
        relevant: new Map(judged.get(_id).map(([, id, grade]) => [id, Number(grade)])),
      })),
  }));
}

/** The queries in the words of another set that has the same ids, such as a translation. */
export function translationsOf(queries: BeirQuery[], others: BeirQuery[]): BeirQuery[] {
  const texts = new Map(others.map(({ id, text }) => [id, text]));
  return queries.flatMap((query) =>
    texts.has(query.id) ? { ...query, text: texts.get(query.id) } : [],
  );
}

/** Writes the documents in order, and resolves once all are searchable. */
export async function loadCollection(container, { documents }: Collection): Promise<void> {
  for (const batch of toBatches(documents, WRITES_PER_REQUEST)) {
    await container.data('POST', '/entries', { entries: batch.map(({ write }) => write) });
  }
  await container.settled(LOADING_TIME);
}
