import type { ContainerRow, FileStatus } from '../../adapters/database/tables.js';
import { sumBy } from '../../common/collections.js';
import type { Status } from '../../contract/tools/status.js';
import type { AnalysisState } from '../../domain/content/analysis/analysis-state.js';
import type { AnalysisStatus } from '../../domain/content/analysis/passes.js';
import type { IndexingStatus } from '../../domain/content/search/indexing/indexing-status.js';
import { showFailure } from '../../domain/core/jobs/failures.js';
import type { ContentCounts } from '../../domain/teams/usage/scope-counts.js';

interface ContainerStatus {
  container: ContainerRow;
  files: Record<FileStatus, number>;
  counts: ContentCounts & { tools: number; entityTypes: number };
  analysis: AnalysisState & AnalysisStatus;
  indexing: IndexingStatus;
  storageLimit: number;
}

/** `showsCauses` is for admins, since the cause of a failure may name internal addresses. */
export function presentStatus(
  { container, files, counts, analysis, indexing, storageLimit }: ContainerStatus,
  showsCauses: boolean,
): Status {
  const { tools, entityTypes, vectors, entries, composites, analyzed, unanalyzed } = counts;
  const totalFiles = sumBy(Object.values(files), (amount) => amount);
  const ofAnalysis = showFailure(analysis.failure, showsCauses);
  const ofIndexing = showFailure(indexing.failure, showsCauses);
  return {
    containerId: container.id,
    containerName: container.name,
    is_ephemeral: container.expires_at !== null,
    initialized: true,
    initializationStatus: 'complete',
    paused: container.paused_at !== null,
    ready: container.paused_at === null,
    counts: {
      tools,
      composites,
      entityTypes,
      files: totalFiles,
      entries: { total: entries, eligible: analyzed + unanalyzed, analyzed, pending: unanalyzed },
    },
    analysis: {
      inProgress: analysis.inProgress,
      cadence: analysis.settings.cadence,
      ...(ofAnalysis.errorCode && {
        lastError: ofAnalysis.error,
        lastErrorCode: ofAnalysis.errorCode,
      }),
    },
    indexing: {
      pending: indexing.pending,
      failed: indexing.failed,
      oldestPendingSeconds: indexing.oldestPendingSeconds,
      lastError: ofIndexing.error,
      lastErrorCode: ofIndexing.errorCode,
    },
    storage: { usedBytes: counts.bytes, limitBytes: storageLimit },
    entries,
    vectors,
    tools,
    files: {
      total: totalFiles,
      pending: files.pending,
      processing: files.processing,
      completed: files.complete + files.skipped,
      failed: files.failed,
    },
  };
}
