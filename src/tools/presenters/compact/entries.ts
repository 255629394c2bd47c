// The compact results of `wire_explore`, `wire_navigate` and `wire_write`.
import type { z } from 'zod';
import type { Entry, Relationships } from '../../../contract/tools/entries.js';
import type { ExploreResult } from '../../../contract/tools/explore.js';
import type { LinkedEntry, NavigateResult } from '../../../contract/tools/navigate.js';
import type { writeTool } from '../../../contract/tools/write.js';
import { entryLines, propertyFacts, related, type ShownEntry } from './entry-list.js';
import { facts, inline } from './lines.js';

function showEntry(entry: Entry): ShownEntry {
  const { id, createdAt, occurredAt, content, source, scope, tags, properties } = entry;
  const shown = { tags, ...propertyFacts(content, properties) };
  return { id, time: occurredAt ?? createdAt, content, source, scope, facts: shown };
}

function showLinked(linked: LinkedEntry): ShownEntry {
  const { id, createdAt, content, source, scope, tags, types, direction, object, fields } = linked;
  const record = propertyFacts(content, { _object: object, _fields: fields });
  return {
    id,
    time: linked.occurredAt ?? createdAt,
    content,
    source,
    scope,
    facts: { [direction]: types, tags, ...record },
  };
}

/** One line for each edge, unless its other end is among `shown` and it has no properties. */
function edgeLines(edges: Relationships | undefined, shown: { id: string }[] = []): string[] {
  if (!edges) return [];
  const ids = new Set(shown.map(({ id }) => id));
  const ends = [
    ...edges.from.map((edge) => ({ ...edge, side: 'to', id: edge.toId })),
    ...edges.to.map((edge) => ({ ...edge, side: 'from', id: edge.fromId })),
  ];
  const lines = ends.flatMap(({ type, side, id, properties }) => {
    const details = facts({ properties });
    if (ids.has(id) && details.length === 0) return [];
    return ['edge', inline(type), side, id, ...details].join(' ');
  });
  return [...lines, ...facts({ edgesNextOffset: edges.nextOffset })];
}

export function compactExplore(result: ExploreResult): string[] {
  const { entries = [], entry, relationships, document, ...rest } = result;
  const { count: _, hasMore: __, resource_link: ___, ...overview } = rest;
  const shown = [...(entry ? [entry] : []), ...entries].map(showEntry);
  if (document) {
    const { id, occurredAt: time, text: content, source, ...others } = document;
    shown.push({ id, time, content, source, facts: others });
  }
  return [...entryLines(shown), ...edgeLines(relationships), ...facts(overview)];
}

export function compactNavigate(result: NavigateResult): string[] {
  const { entry, linked = [], siblings = [], source, relationships, ...rest } = result;
  const { type: _, linkedTruncated: __, resource_link: ___, ...others } = rest;
  const entries = [entry ?? [], source ?? [], siblings].flat().map(showEntry);
  return [
    ...entryLines([...entries, ...linked.map(showLinked)]),
    ...edgeLines(relationships, linked),
    ...facts(others),
  ];
}

export function compactWrite(result: z.output<typeof writeTool.output>): string[] {
  const { entryId, workflowId: _, message: __, status, chunks, similar, ...rest } = result;
  const earlier = related('similar', similar).map(([, entry]) => entry);
  return [
    [status, entryId, ...facts({ chunks: chunks || undefined, ...rest })].join(' '),
    ...(earlier.length > 0 ? ['similar, and perhaps outdated by it:', ...entryLines(earlier)] : []),
  ];
}
