import { writeFile } from 'node:fs/promises';
import { z } from 'zod';
import type { ByteStore } from '../../adapters/bytes/byte-store.js';
import type { Outbound } from '../../adapters/outbound/destination.js';
import { StowageError, toolError } from '../../common/errors.js';
import { describeSize, type Limits } from '../../common/limits.js';
import { TOOL_ENDPOINTS } from '../../contract/tools/endpoints.js';
import { filesUploadTool, type UploadReceipt } from '../../contract/tools/files.js';
import { uploadOptions } from '../../contract/tools/upload-options.js';
import { withScratchFile } from '../../domain/content/files/staging.js';
import { fetchUpload } from '../../domain/content/ingestion/fetch-upload.js';
import { uploadFile, type StagedFile } from '../../domain/content/ingestion/upload-file.js';
import type { Store } from '../../domain/core/containers/store.js';
import { hasSession, type Caller } from '../../domain/teams/access/caller.js';
import { policyOf } from '../gate/call.js';
import type { GateDependencies } from '../gate/gate.js';
import { callHandler, defineHandler, defineTool, type Tool } from '../gate/handler.js';
import { rawOperation, type Operation } from '../operations/operation.js';
import { summarizeWhenRead } from './files.js';
import { CONTAINER_GUARDS, restCall } from './rest.js';

export interface UploadDependencies {
  store: Store;
  bytes: ByteStore;
  limits: Limits;
  outbound: Outbound;
  scratchFolder: string;
}

const TOOL_STATUSES = {
  pending: 'processing',
  processing: 'processing',
  skipped: 'stored',
  complete: 'complete',
  failed: 'failed',
} as const;

export function largestFileOf(limits: Limits, caller: Caller): number {
  return limits[hasSession(caller) ? 'dashboardFile' : 'restFile'];
}

/** Holds a receipt for up to so many seconds, and adds how the file has fared. */
async function awaited(
  { store }: UploadDependencies,
  caller: Caller,
  receipt: UploadReceipt,
  seconds: number,
): Promise<UploadReceipt> {
  const [file] = seconds > 0 ? await summarizeWhenRead(store, caller, [receipt.id], seconds) : [];
  if (!file) return receipt;
  const { processingStatus, workflowId, chunkCount, error, warnings } = file;
  return { ...receipt, processingStatus, workflowId, chunkCount, error, warnings };
}

function fetchFor(
  { outbound, limits }: UploadDependencies,
  caller: Caller,
  url: string,
  localPath: string,
): Promise<StagedFile> {
  const maxBytes = largestFileOf(limits, caller);
  return fetchUpload(outbound, caller.container, { url, localPath, maxBytes });
}

function decodeContent(args: { content?: string; contentBase64?: string }): Buffer {
  if (args.content !== undefined) return Buffer.from(args.content);
  const encoded = args.contentBase64!.replace(/\s/g, '');
  // Node skips what is not base64, which would store other bytes in silence.
  if (!/^[\w+/-]*={0,2}$/.test(encoded)) throw toolError('contentBase64 is not valid base64');
  return Buffer.from(encoded, 'base64');
}

/** Saves the bytes that the tool's arguments hold or name. */
async function stageArguments(
  dependencies: UploadDependencies,
  caller: Caller,
  { name, url, mimeType, ...given }: z.output<typeof filesUploadTool.input>,
  localPath: string,
): Promise<StagedFile> {
  if ([given.content, given.contentBase64, url].filter((way) => way !== undefined).length !== 1) {
    throw toolError('Send exactly one of content, contentBase64 and url');
  }
  if (url !== undefined) {
    const fetched = await fetchFor(dependencies, caller, url, localPath);
    return { ...fetched, name: name ?? fetched.name, statedType: mimeType ?? fetched.statedType };
  }
  name ??= given.path;
  if (name === undefined) throw toolError('name is required');
  const content = decodeContent(given);
  const limit = dependencies.limits.mcpFile;
  if (content.length > limit) {
    const message = `This tool takes files of up to ${describeSize(limit)}; post larger ones to /files`;
    throw new StowageError('PAYLOAD_TOO_LARGE', message);
  }
  await writeFile(localPath, content);
  return { localPath, name, statedType: mimeType };
}

export function createFilesUploadTool(dependencies: UploadDependencies): Tool {
  return defineTool(filesUploadTool, {
    run(args, { caller, idempotencyKey }) {
      const {
        content: _text,
        contentBase64: _base64,
        url: _url,
        mimeType: _type,
        wait,
        ...options
      } = args;
      return withScratchFile(dependencies.scratchFolder, async (localPath) => {
        const staged = await stageArguments(dependencies, caller, args, localPath);
        const upload = { ...options, ...staged };
        const receipt = await uploadFile(dependencies, caller, upload, idempotencyKey);
        const {
          size: _,
          uploadedAt: __,
          unchanged,
          processingStatus,
          ...rest
        } = await awaited(dependencies, caller, receipt, wait);
        const isUnchanged = unchanged && processingStatus !== 'failed';
        return {
          ...rest,
          status: isUnchanged ? 'unchanged' : TOOL_STATUSES[processingStatus],
        } as const;
      });
    },
  });
}

/** Only the multipart reader supplies `file`, with bytes that it has saved. */
const stagedUpload = z.object({ file: z.custom<StagedFile>().optional(), ...uploadOptions.shape });

export function uploadOperation(
  dependencies: UploadDependencies & GateDependencies,
): Operation<typeof TOOL_ENDPOINTS.uploadFile> {
  const upload = defineHandler(
    { input: stagedUpload },
    {
      ...policyOf(filesUploadTool),
      name: 'upload_file',
      async run({ file, url, wait, ...options }, { caller, idempotencyKey }) {
        if ((file === undefined) === (url === undefined)) {
          const message = 'Send either a file, in a multipart part named "file", or a url';
          throw new StowageError('BAD_REQUEST', message);
        }
        const store = (staged: StagedFile): Promise<UploadReceipt> =>
          uploadFile(dependencies, caller, { ...options, ...staged }, idempotencyKey);
        const receipt = await (file
          ? store(file)
          : withScratchFile(dependencies.scratchFolder, async (localPath) =>
              store(await fetchFor(dependencies, caller, url!, localPath)),
            ));
        return awaited(dependencies, caller, receipt, wait);
      },
    },
  );
  return rawOperation({
    ...CONTAINER_GUARDS,
    handle(caller, request) {
      const limit = largestFileOf(dependencies.limits, caller);
      return withScratchFile(dependencies.scratchFolder, (path) =>
        callHandler(dependencies, restCall(caller, request), upload, () =>
          request.readUpload(path, limit),
        ),
      );
    },
  });
}
