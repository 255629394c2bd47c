import {
  setAnalysisSettings,
  type AnalysisSettings,
} from '../../content/analysis/analysis-state.js';
import { chooseLanguage } from '../../content/search/indexing/language-move.js';
import { setResultFormat, updateListing } from '../../core/containers/updates.js';
import { endVisitorCredentials } from '../credentials/credential-limits.js';
import type { ContainerRow } from '../../../adapters/database/tables.js';
import { assertNotManaged } from '../agents/installs/managed.js';
import { recordEvent, type Actor } from '../../core/feed/feed.js';
import type { Change } from '../../core/containers/change.js';

interface ContainerSettings extends Pick<
  ContainerRow,
  'name' | 'description' | 'visibility' | 'language'
> {
  isListed: boolean;
  format: ContainerRow['result_format'];
  analysis: Partial<AnalysisSettings>;
}

export async function changeSettings(
  change: Change,
  chosen: Partial<ContainerSettings>,
  actor: Actor,
): Promise<void> {
  const { container } = change;
  const { analysis, isListed, format, language, ...columns } = chosen;
  const switchesGraph = (analysis?.entityGraph ?? analysis?.provenanceGraph) !== undefined;
  if (switchesGraph) await assertNotManaged(change.db, container);
  if ((columns.visibility ?? container.visibility) !== container.visibility) {
    await endVisitorCredentials(change, container.id, actor);
  }
  updateListing(change, columns);
  if (isListed !== undefined) updateListing(change, { is_listed: isListed ? 1 : 0 });
  if (format) setResultFormat(change, format);
  if (language) await chooseLanguage(change, language);
  if (analysis) await setAnalysisSettings(change, analysis);
  const summary = Object.keys(chosen)
    .map((setting) => (setting === 'visibility' ? `made ${container.visibility}` : setting))
    .join(', ');
  if (summary)
    await recordEvent(change, container.id, { type: 'settings.changed', actor, summary });
}
