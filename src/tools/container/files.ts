import type { z } from 'zod';
import { SECOND } from '../../common/time.js';
import { clamp } from '../../contract/fields.js';
import { TOOL_ENDPOINTS } from '../../contract/tools/endpoints.js';
import {
  filesDeleteTool,
  filesListTool,
  LARGEST_FILE_PAGE,
  type FileSummary,
} from '../../contract/tools/files.js';
import { awaitFiles } from '../../domain/content/files/await-files.js';
import { attributesOf } from '../../domain/content/files/file-entries.js';
import { fileStatesOf, getVisibleFile, listFiles } from '../../domain/content/files/file-rows.js';
import { deleteFile } from '../../domain/content/ingestion/delete-file.js';
import type { Store } from '../../domain/core/containers/store.js';
import { seesCauses, type Caller } from '../../domain/teams/access/caller.js';
import { defineHandler, defineTool, type Handler, type Tool } from '../gate/handler.js';
import { presentFile } from '../presenters/files.js';

/** These files once they are searchable or have failed, or as they are after so many seconds. */
export async function summarizeWhenRead(
  store: Store,
  caller: Caller,
  ids: string[],
  seconds: number,
): Promise<FileSummary[]> {
  const files = await awaitFiles(store, caller, ids, Date.now() + seconds * SECOND);
  const states = await fileStatesOf(store.db, caller.container, files);
  return states.map((file) => presentFile(file, seesCauses(caller)));
}

export function createFilesListTool({ store }: { store: Store }): Tool<FileSummary[]> {
  return defineTool(filesListTool, {
    async run({ limit, ...filter }, { caller }) {
      const { container, scope } = caller;
      const size = limit === undefined ? limit : clamp(limit, 1, LARGEST_FILE_PAGE);
      const files = await listFiles(store.db, container.id, { ...filter, scope, limit: size });
      const states = await fileStatesOf(store.db, container, files);
      return states.map((file) => presentFile(file, seesCauses(caller)));
    },
  });
}

export function createFileLookup({ store }: { store: Store }): Handler<FileSummary> {
  return defineHandler(TOOL_ENDPOINTS.getFile, {
    name: 'get_file',
    permission: 'viewer',
    credits: 0,
    followsTool: filesListTool.name,
    async run({ fileId }, { caller }) {
      const file = await getVisibleFile(store.db, caller, fileId);
      const [state] = await fileStatesOf(store.db, caller.container, [file]);
      return {
        ...presentFile(state!, seesCauses(caller)),
        ...(await attributesOf(store.db, file)),
      };
    },
  });
}

export function createFilesDeleteTool({
  store,
}: {
  store: Store;
}): Tool<z.input<typeof filesDeleteTool.output>> {
  return defineTool(filesDeleteTool, {
    async run({ fileId }, { caller }) {
      const deletion = await deleteFile(store, caller, fileId);
      return { message: 'File deleted', fileId, ...deletion };
    },
  });
}
