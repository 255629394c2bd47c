// The entry point of the workflow bundle. A change that breaks the replay of recorded histories
// needs a new WORKFLOWS_VERSION (adapters/temporal/task-queue.ts), which restarts open workflows.
export { analyze } from './analyze.js';
export { announceExpiry } from './announce-expiry.js';
export { clearFile } from './clear-file.js';
export { copyContainer } from './copy-container.js';
export { deleteEntries } from './delete-entries.js';
export { deleteFile } from './delete-file.js';
export { deliverWebhook } from './deliver-webhook.js';
export { eraseScope } from './erase-scope.js';
export { expireContainer } from './expire-container.js';
export { exportContainer } from './export-container.js';
export { importContainer } from './import-container.js';
export { ingestFile } from './ingest-file.js';
export { purgeContainer } from './purge-container.js';
export { rebuildIndex } from './rebuild-index.js';
export { reindex } from './reindex.js';
export { removeSource } from './remove-source.js';
export { runChore } from './run-chore.js';
export { startSourceRun } from './start-source-run.js';
export { summarize } from './summarize.js';
export { syncSource } from './sync-source.js';
export { updateAgent } from './update-agent.js';
export { writeEntries } from './write-entries.js';
