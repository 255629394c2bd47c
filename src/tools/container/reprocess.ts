import { TOOL_ENDPOINTS } from '../../contract/tools/endpoints.js';
import { filesUploadTool } from '../../contract/tools/files.js';
import { reprocessFiles } from '../../domain/content/ingestion/reprocess-files.js';
import type { RereadDependencies } from '../../domain/content/ingestion/start-rereading.js';
import { defineHandler, type Handler } from '../gate/handler.js';

/** Whoever may upload a new version of a file may have it read again. */
export function createReprocess(
  dependencies: RereadDependencies,
): Handler<Awaited<ReturnType<typeof reprocessFiles>>> {
  return defineHandler(TOOL_ENDPOINTS.reprocessFiles, {
    name: 'reprocess_files',
    permission: filesUploadTool.permission,
    credits: 0,
    followsTool: filesUploadTool.name,
    run: (request, { caller }) => reprocessFiles(dependencies, caller, request),
  });
}
