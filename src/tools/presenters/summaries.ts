import type { EntrySummary } from '../../contract/tools/entries.js';
import { shorten } from '../../domain/content/search/text/shorten.js';
import type { Preview } from '../../domain/core/entries/previews.js';
import { occurredAtOf } from '../../domain/core/entries/local-time.js';

export function presentSummary(
  entry: Pick<Preview, 'id' | 'created_at' | 'utc_offset' | 'content'>,
): EntrySummary {
  return { id: entry.id, occurredAt: occurredAtOf(entry), content: shorten(entry.content) };
}
