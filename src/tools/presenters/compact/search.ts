import type { Locator } from '../../../contract/tools/locator.js';
import type { Match, SearchResult } from '../../../contract/tools/search.js';
import { fileSource } from '../../../domain/core/entries/entry-lookup.js';
import { entryLines, propertyFacts, related, type ShownEntry } from './entry-list.js';
import { facts } from './lines.js';

function locatorFacts(place: Locator): Record<string, string | number | undefined> {
  const { innerFile, page, slide, startLine, endLine, startSeconds, endSeconds } = place;
  return {
    innerFile,
    ...(slide ? { slide } : { page }),
    lines: startLine && `${startLine}-${endLine}`,
    seconds: endSeconds && `${startSeconds}-${endSeconds}`,
    text: place.ocr ? 'OCR' : undefined,
  };
}

function showMatch(match: Match, all: Match[]): ShownEntry {
  const { id, content, source, provenance, part, matchedVia = [] } = match;
  const { supersededBy, duplicates, later, history, ranking } = match._meta.wire;
  const { fileName, path, url, commit, sectionHeader, chunkIndex, totalChunks, tags } = provenance;
  const successor = all.findIndex((other) => other.id === supersededBy);
  const isListed = later?.some((other) => other.id === supersededBy);
  // Below the first match, pointing at another match tells little that their dates do not.
  const isWorthShowing = (other: { id: string }): boolean =>
    match === all[0] || all.every((each) => each.id !== other.id);
  return {
    id,
    time: provenance.occurredAt ?? provenance.ingestedAt,
    content,
    // The path says more than the default source.
    source: path && source === fileSource(fileName!) ? undefined : source,
    scope: match.scope,
    facts: {
      file: path || (fileName && source.endsWith(fileName)) ? undefined : fileName,
      path,
      url,
      commit,
      ...locatorFacts(provenance),
      section: sectionHeader,
      chunk: chunkIndex === undefined ? undefined : `${chunkIndex + 1}/${totalChunks}`,
      part,
      tags,
      ...propertyFacts(content, match.properties),
      km: match.distance_km,
      duplicates,
      supersededBy: successor < 0 && !isListed ? supersededBy : undefined,
      ranking,
    },
    related: [
      ...(successor < 0 ? [] : [['supersededBy', { id: supersededBy!, content: '' }] as const]),
      ...(later ?? []).filter(isWorthShowing).flatMap((other) => {
        if (other.id !== supersededBy) return related('later', [other]);
        return successor < 0 ? related('supersededBy', [other]) : [];
      }),
      ...related('history', history),
      ...matchedVia.map(
        (via) => ['via', { id: via.id, content: via.content, facts: { link: via.type } }] as const,
      ),
    ],
  };
}

export function compactSearch(result: SearchResult): string[] {
  const { query, matches, totalCount: _, truncated: __, ...rest } = result;
  if (!matches[0]) return ['No matches.', ...facts(rest)];
  // The other scores are in proportion to the best, and the order shows them well enough.
  const bestScore = query.trim() === '' ? undefined : Number(matches[0].score.toFixed(2));
  return [
    ...facts({ bestScore, ...rest }),
    ...entryLines(matches.map((match) => showMatch(match, matches))),
  ];
}
