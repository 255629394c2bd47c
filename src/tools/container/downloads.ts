import type { ByteKey, ByteStore } from '../../adapters/bytes/byte-store.js';
import { StowageError } from '../../common/errors.js';
import { TOOL_ENDPOINTS } from '../../contract/tools/endpoints.js';
import { filesListTool } from '../../contract/tools/files.js';
import { isValidDownloadToken } from '../../domain/content/files/file-links.js';
import { getFile, getVisibleFile } from '../../domain/content/files/file-rows.js';
import { containerNotFound } from '../../domain/core/containers/change.js';
import {
  assertNotPaused,
  getContainer,
  hasExpired,
} from '../../domain/core/containers/containers.js';
import type { Store } from '../../domain/core/containers/store.js';
import type { Caller } from '../../domain/teams/access/caller.js';
import type { GateDependencies } from '../gate/gate.js';
import { callHandler, defineHandler } from '../gate/handler.js';
import { containerClient } from '../operations/access-rules.js';
import { rawOperation, type AccessRule, type Operation } from '../operations/operation.js';
import { openStoredBytes } from '../../domain/content/files/file-bytes.js';
import { CONTAINER_GUARDS, restCall } from './rest.js';

export interface DownloadDependencies extends GateDependencies {
  store: Store;
  bytes: ByteStore;
  installation: { signingSecret: string };
}

type Downloader = Caller | 'link';

function keyOrSignedLink(
  installation: DownloadDependencies['installation'],
): AccessRule<Downloader> {
  return {
    ...containerClient,
    description: `${containerClient.description}, or a signed link`,
    takesSignedLinks: true,
    async check(principal, request, dependencies) {
      const { token } = await request.readInput();
      if (token === undefined) return containerClient.check(principal, request, dependencies);
      const key = request.params as Record<keyof ByteKey, string>;
      if (
        typeof token !== 'string' ||
        !isValidDownloadToken(installation.signingSecret, key, token)
      ) {
        throw new StowageError('FORBIDDEN', 'This download link is invalid or has expired');
      }
      const container = await getContainer(dependencies.store.db, key.containerId);
      if (container.trashed_at !== null || hasExpired(container)) throw containerNotFound();
      assertNotPaused(container);
      return 'link';
    },
  };
}

export function downloadOperation({
  store,
  bytes,
  installation,
  ...gate
}: DownloadDependencies): Operation<typeof TOOL_ENDPOINTS.downloadFile> {
  const findFile = defineHandler(TOOL_ENDPOINTS.downloadFile, {
    name: 'download_file',
    permission: 'viewer',
    credits: 1,
    event: 'file.downloaded',
    followsTool: filesListTool.name,
    run: ({ fileId }, { caller }) => getVisibleFile(store.db, caller, fileId),
  });
  return rawOperation<typeof TOOL_ENDPOINTS.downloadFile, Downloader>({
    ...CONTAINER_GUARDS,
    access: keyOrSignedLink(installation),
    async handle(caller, request) {
      const { containerId, fileId } = request.params;
      // A signed link was paid for when it was made.
      const file = await (caller === 'link'
        ? getFile(store.db, containerId, fileId)
        : callHandler(gate, restCall(caller, request), findFile, () => ({ fileId })));
      const content = await openStoredBytes(bytes, {
        containerId: file.container_id,
        fileId: file.id,
      });
      return { name: file.name, mimeType: file.mime_type, size: file.size, content };
    },
  });
}
