import { text } from 'node:stream/consumers';
import { describeSize } from '../../common/limits.js';
import type { JsonObject } from '../../contract/json.js';
import type { EntrySummary } from '../../contract/tools/entries.js';
import type { FieldFilter } from '../../contract/tools/field-filters.js';
import type { Match } from '../../contract/tools/search.js';
import { awaitWorkflow } from '../await-workflow.js';
import type { ContainerOptions } from '../connection.js';
import { connectToContainer } from '../container-connection.js';
import { print } from '../output.js';
import { describeLocator } from '../../contract/tools/locator.js';

const SHOWN_CHARACTERS = 300;

interface Labels {
  tag?: string[];
  source?: string;
}

async function readContent(words: string[]): Promise<string> {
  if (words.length > 0 && words.join() !== '-') return words.join(' ');
  if (process.stdin.isTTY) throw new Error('Give the text as an argument, or pipe it in');
  return text(process.stdin);
}

export async function writeCommand(
  words: string[],
  options: ContainerOptions &
    Labels & {
      metadata?: JsonObject;
      object?: string;
      fields?: JsonObject;
      id?: string;
      entryKey?: string;
      update?: boolean;
      supersedes?: string[];
      rejects?: string[];
      similar?: boolean;
      at?: string;
      wait?: boolean;
    },
): Promise<void> {
  const { entryKey: key, update, supersedes, rejects, similar } = options;
  const content = update && words.length === 0 ? undefined : await readContent(words);
  const { tag: tags, source, metadata, object, fields, id, at: occurredAt } = options;
  const connection = await connectToContainer(options);
  const { client, containerId } = connection;
  const entry = { content, tags, source, metadata, object, fields, id, occurredAt };
  const written = await client.write({
    containerId,
    ...entry,
    key,
    update,
    supersedes,
    rejects,
    similar,
  });
  print(options, written, () =>
    [
      `Stored ${written.entryId} (workflow ${written.workflowId})`,
      ...(written.similar ?? []).map(
        (each) => `May outdate ${each.id} (${each.occurredAt}): ${each.content}`,
      ),
    ].join('\n'),
  );
  if (!options.wait) return;
  const job = await awaitWorkflow(connection, written.workflowId);
  const failure =
    job.error ?? job.failures.find(({ entryId }) => entryId === written.entryId)?.error;
  if (failure) throw new Error(`Stored, but not indexed: ${failure}`);
}

/** The first passage of the text that holds the most of the words. */
function excerptOf(text: string, words: string[]): string {
  const line = text.replace(/\s+/g, ' ');
  const at = (start: number): string => line.slice(start, start + SHOWN_CHARACTERS);
  const held = (start: number): number =>
    words.filter((word) => at(start).toLowerCase().includes(word)).length;
  let best = 0;
  for (let start = 0; start < line.length; start += SHOWN_CHARACTERS / 4) {
    if (held(start) > held(best)) best = start;
  }
  return `${best > 0 ? '…' : ''}${at(best).toWellFormed()}${best + SHOWN_CHARACTERS < line.length ? '…' : ''}`;
}

function describeVersions({ id: matchId, _meta: { wire } }: Match): string[] {
  const listOf = (title: string, entries: EntrySummary[] | undefined): string[] => {
    if (!entries) return [];
    const lines = entries.map(
      ({ id, occurredAt, content }) =>
        `  ${occurredAt.slice(0, 10)}  ${id}  ${id === matchId ? 'this match' : content}`,
    );
    return [`${title}:`, ...lines];
  };
  return [
    ...(wire.supersededBy ? [`Superseded by ${wire.supersededBy}`] : []),
    ...listOf('Later', wire.later),
    ...listOf('History', wire.history),
  ];
}

function describeMatch(match: Match, query: string): string {
  const { id, score, content, part, source, provenance } = match;
  const cited = describeLocator(provenance).replace(/^(?=.)/, ', ');
  const place = part?.count === undefined ? cited : `, part ${part.index + 1} of ${part.count}`;
  const excerpt = excerptOf(content, query.toLowerCase().split(/\s+/));
  const heading = `${score.toFixed(2)}  ${provenance.path ?? source}${place}${match.scope ? `, scope ${match.scope}` : ''}  ${id}`;
  return [heading, excerpt, ...describeVersions(match)].join('\n      ');
}

export async function searchCommand(
  words: string[],
  options: ContainerOptions &
    Labels & {
      limit?: number;
      offset?: number;
      pathPrefix?: string;
      after?: string;
      before?: string;
      asOf?: string;
      history?: boolean;
      where?: FieldFilter[];
      minScore?: number;
      maxTokens?: number;
    },
): Promise<void> {
  const { source, limit, offset, after, before, asOf, history, minScore, maxTokens } = options;
  const { client, containerId } = await connectToContainer(options);
  const result = await client.search({
    containerId,
    query: words.join(' '),
    tags: options.tag,
    filters: options.where,
    pathPrefix: options.pathPrefix,
    source,
    limit,
    offset,
    after,
    before,
    asOf,
    history,
    minScore,
    maxTokens,
  });
  print(options, result, ({ matches, nextOffset }) => {
    const rest = nextOffset === undefined ? [] : [`For the rest, add --offset ${nextOffset}`];
    return (
      [...matches.map((match) => describeMatch(match, words.join(' '))), ...rest].join('\n\n') ||
      'No matches.'
    );
  });
}

export async function statusCommand(options: ContainerOptions): Promise<void> {
  const { client, containerId } = await connectToContainer(options);
  const status = await client.getStatus({ containerId });
  const { counts, files, indexing, analysis, storage } = status;
  const waiting =
    indexing.pending > 0 ? ` (the oldest for ${indexing.oldestPendingSeconds} s)` : '';
  print(options, status, () =>
    [
      `Container   ${status.containerName} (${status.containerId})`,
      `Entries     ${counts.entries.total}`,
      `Files       ${files.total}: ${files.pending + files.processing} in progress, ${files.failed} failed`,
      `Storage     ${describeSize(storage.usedBytes)} of ${describeSize(storage.limitBytes)}`,
      `Indexing    ${indexing.pending} pending${waiting}, ${indexing.failed} failed`,
      ...(indexing.lastError ? [`Last error  ${indexing.lastError}`] : []),
      `Analysis    ${counts.entries.pending} pending, ${analysis.inProgress ? 'running' : analysis.cadence}`,
      ...(analysis.lastError ? [`Last error  ${analysis.lastError}`] : []),
    ].join('\n'),
  );
}
