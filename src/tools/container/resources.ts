// Uploaded files as MCP resources.
import { z } from 'zod';
import { label } from '../../contract/fields.js';
import { filesListTool } from '../../contract/tools/files.js';
import { signedDownloadUrl } from '../../domain/content/files/file-links.js';
import { fileNotFound, getVisibleFile, listFiles } from '../../domain/content/files/file-rows.js';
import type { Store } from '../../domain/core/containers/store.js';
import { defineHandler, type Handler } from '../gate/handler.js';
import { pageOf } from '../operations/paging.js';
import { parseFileUri, presentFileResource } from '../presenters/files.js';
import { scopeArgument } from '../../contract/scope.js';

const PAGE_SIZE = 100;

export interface ResourceDependencies {
  store: Store;
  installation: { signingSecret: string };
  publicUrl: string;
}

export interface FileResources {
  list: Handler<{ resources: ReturnType<typeof presentFileResource>[]; nextCursor?: string }>;
  /** Gives a signed link, never the bytes. */
  read: Handler<{ contents: { uri: string; mimeType: string; text: string }[] }>;
}

export function createFileResources({
  store,
  installation,
  publicUrl,
}: ResourceDependencies): FileResources {
  const policy = { permission: 'viewer', listedAs: filesListTool.name } as const;
  return {
    list: defineHandler(
      { input: z.object({ cursor: label.optional(), scope: scopeArgument }) },
      {
        ...policy,
        name: 'list_resources',
        credits: 0,
        async run({ cursor }, { caller }) {
          const { page, nextCursor } = await pageOf({ cursor, limit: PAGE_SIZE }, (more) =>
            listFiles(store.db, caller.container.id, { ...more, scope: caller.scope }),
          );
          return { resources: page.map(presentFileResource), nextCursor: nextCursor ?? undefined };
        },
      },
    ),
    read: defineHandler(
      { input: z.object({ uri: z.string(), scope: scopeArgument }) },
      {
        ...policy,
        name: 'read_resource',
        credits: 1,
        event: 'file.downloaded',
        async run({ uri }, { caller }) {
          const key = parseFileUri(uri);
          if (key?.containerId !== caller.container.id) throw fileNotFound(uri);
          await getVisibleFile(store.db, caller, key.fileId);
          const text = signedDownloadUrl(installation.signingSecret, publicUrl, key);
          return { contents: [{ uri, mimeType: 'text/uri-list', text }] };
        },
      },
    ),
  };
}
