import { getAnalysisState } from '../../domain/content/analysis/analysis-state.js';
import { languageInEffect } from '../../domain/content/search/indexing/search-state.js';
import type { Caller } from '../../domain/teams/access/caller.js';
import type { Queryable } from '../../adapters/database/database.js';
import { findManager } from '../../domain/teams/agents/installs/container-managers.js';
import { toolNamesOf } from '../../domain/teams/custom-tools/tool-ids.js';
import { isoTime } from '../../common/time.js';
import { containerUrls } from '../../domain/core/containers/containers.js';
import type { ContainerDetails } from '../../contract/management/containers.js';

/** `container` is the row after a change, when there was one. */
export async function presentContainer(
  db: Queryable,
  caller: Caller,
  publicUrl: string,
  container = caller.container,
): Promise<ContainerDetails> {
  return {
    id: container.id,
    name: container.name,
    description: container.description,
    organizationId: container.organization_id,
    creatorId: container.creator_id,
    visibility: container.visibility,
    isListed: container.is_listed === 1,
    analysis: (await getAnalysisState(db, container.id)).settings,
    format: container.result_format,
    language: container.language,
    isMultilingual: languageInEffect(container) === 'multilingual',
    agentId: (await findManager(db, container))?.agentId ?? null,
    entries: container.entry_count,
    storedBytes: container.stored_bytes,
    createdAt: isoTime(container.created_at),
    pausedAt: isoTime(container.paused_at),
    trashedAt: isoTime(container.trashed_at),
    expiresAt: isoTime(container.expires_at),
    address: `wire://${caller.organizationSlug}/${container.id}`,
    ...containerUrls(publicUrl, container.id),
    access: {
      permission: caller.permission,
      role: caller.role ?? null,
      tools: await toolNamesOf(db, container.id, caller.tools),
    },
  };
}
