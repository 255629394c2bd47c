// Many files in one request, and the claims and listings that a sync needs.
import { z } from 'zod';
import type { FileRow } from '../../adapters/database/tables.js';
import { indexBy } from '../../common/collections.js';
import { StowageError, toolError } from '../../common/errors.js';
import { sha256 } from '../../common/ids.js';
import {
  BATCH_ENDPOINTS,
  type BatchArguments,
  type BatchOutcome,
} from '../../contract/tools/batches.js';
import { filesDeleteTool, filesListTool, filesUploadTool } from '../../contract/tools/files.js';
import { listPaths } from '../../domain/content/files/file-paths.js';
import {
  assertClaimed,
  claimPrefix,
  folderOwner,
  isFolderOwner,
  isHeld,
  rivalClaims,
  type Claim,
} from '../../domain/content/files/prefix-claims.js';
import { withScratchFile } from '../../domain/content/files/staging.js';
import {
  storeFiles,
  type FileOperation,
  type FileOutcome,
} from '../../domain/content/ingestion/store-files.js';
import { changeContainer } from '../../domain/core/containers/change.js';
import { SHARED } from '../../domain/core/containers/scopes.js';
import { assertNotBeingErased } from '../../domain/core/jobs/job-scopes.js';
import { hasPermission, type Caller } from '../../domain/teams/access/caller.js';
import { policyOf, type Call } from '../gate/call.js';
import { assertOffered, type GateDependencies } from '../gate/gate.js';
import { callHandler, defineHandler } from '../gate/handler.js';
import { rawOperation, type Operations, type StagedPart } from '../operations/operation.js';
import { summarizeWhenRead } from './files.js';
import { CONTAINER_GUARDS, overRest, restCall } from './rest.js';
import { largestFileOf, type UploadDependencies } from './uploads.js';

/** Only the multipart reader supplies `file`, with bytes that it has saved. */
const stagedBatch = BATCH_ENDPOINTS.storeFiles.input.extend({ file: z.custom<StagedPart[]>() });

function claimOf(
  { scope = SHARED }: Caller,
  { prefix, folderId = '' }: { prefix: string; folderId?: string },
): Omit<Claim, 'label'> {
  return { scope, prefix, owner: folderOwner(scope, folderId) };
}

function presentClaim({ prefix, label }: Claim): Pick<Claim, 'prefix' | 'label'> {
  return { prefix, label };
}

/** The puts, then the renames, then the deletions. */
function operationsOf(
  {
    file: parts,
    files,
    renames = [],
    deletions = [],
    ...attributes
  }: Omit<z.output<typeof stagedBatch>, 'sync' | 'wait' | 'scope'>,
  { idempotencyKey }: Call,
): FileOperation[] {
  if (files && files.length !== parts.length) {
    throw toolError(`files must have one item for each of the ${parts.length} parts named "file"`);
  }
  return [
    ...parts.map(({ refusal: _, ...part }, position) => ({
      type: 'put' as const,
      ...part,
      ...files?.[position],
      attributes,
      idempotencyKey: idempotencyKey && `${sha256(idempotencyKey)}\n${position}`,
    })),
    ...renames.map(({ from, to }) => ({ type: 'rename' as const, from, path: to })),
    ...deletions.map((path) => ({ type: 'delete' as const, path })),
  ];
}

function assertUnderPrefix(
  operations: FileOperation[],
  { prefix }: NonNullable<BatchArguments['sync']>,
): void {
  const paths = operations.flatMap((each) =>
    'from' in each ? [each.from, each.path] : [each.path],
  );
  if (paths.every((path) => path?.startsWith(prefix))) return;
  throw toolError(`With sync, each file needs a path that starts with "${prefix}"`);
}

async function storeBatch(
  dependencies: UploadDependencies,
  { sync, wait, scope: _, ...sent }: z.output<typeof stagedBatch>,
  call: Call,
): Promise<Record<'files' | 'renames' | 'deletions', BatchOutcome[]>> {
  const { caller } = call;
  const operations = operationsOf(sent, call);
  if (sent.deletions?.length) assertOffered(call, policyOf(filesDeleteTool));
  if (sync) assertUnderPrefix(operations, sync);
  const claim = sync && claimOf(caller, sync);
  const stored = await storeFiles(
    dependencies,
    caller,
    operations.filter((_each, position) => !sent.file[position]?.refusal),
    claim && {
      storedBy: claim.owner,
      guard: ({ db, container }) => assertClaimed(db, container.id, claim),
    },
  );
  const outcomes = operations.map((_each, position): FileOutcome => {
    const error = sent.file[position]?.refusal;
    return error ? { result: 'refused', error } : stored.shift()!;
  });

  const fileOf = (outcome: FileOutcome): FileRow[] => ('file' in outcome ? [outcome.file] : []);
  const ids = outcomes.flatMap(fileOf).map(({ id }) => id);
  const summaries = indexBy(
    await summarizeWhenRead(dependencies.store, caller, ids, wait),
    ({ id }) => id,
  );
  const presented = outcomes.map((outcome) => ({
    result: outcome.result as BatchOutcome['result'],
    ...('file' in outcome && { file: summaries.get(outcome.file.id) }),
    ...('error' in outcome && {
      error: { code: outcome.error.code, message: outcome.error.message },
    }),
  }));
  return {
    files: presented.splice(0, sent.file.length),
    renames: presented.splice(0, sent.renames?.length ?? 0),
    deletions: presented,
  };
}

export function batchOperations(
  dependencies: UploadDependencies & GateDependencies,
): Operations<typeof BATCH_ENDPOINTS> {
  const { store, limits, scratchFolder } = dependencies;

  const batch = defineHandler(
    { input: stagedBatch },
    {
      ...policyOf(filesUploadTool),
      name: 'store_files',
      run: (sent, call) => storeBatch(dependencies, sent, call),
    },
  );

  const wait = defineHandler(BATCH_ENDPOINTS.awaitFiles, {
    ...policyOf(filesListTool),
    name: 'await_files',
    run: async ({ fileIds, wait: seconds }, { caller }) => ({
      files: await summarizeWhenRead(store, caller, fileIds, seconds),
    }),
  });

  const list = defineHandler(BATCH_ENDPOINTS.listPaths, {
    ...policyOf(filesListTool),
    name: 'list_paths',
    async run({ takeOver, ...folder }, { caller }) {
      const [containerId, claim] = [caller.container.id, claimOf(caller, folder)];
      const rivals = await rivalClaims(store.db, containerId, claim);
      const owners = [claim, ...(takeOver ? rivals : [])].map(({ owner }) => owner);
      const paths = await listPaths(store.db, containerId, claim);
      return {
        prefix: claim.prefix,
        isClaimed: await isHeld(store.db, containerId, claim),
        rivals: rivals.map(presentClaim),
        largestFile: largestFileOf(limits, caller),
        files: paths.map(({ path, fileId, size, contentHash, status, storedBy }) => ({
          path,
          fileId,
          size,
          sha256: contentHash,
          processingStatus: status,
          isSynced: storedBy !== null && owners.includes(storedBy),
        })),
      };
    },
  });

  const reserve = defineHandler(BATCH_ENDPOINTS.claimPrefix, {
    ...policyOf(filesUploadTool),
    name: 'claim_prefix',
    event: 'prefix.claimed',
    run: ({ label, takeOver, ...folder }, { caller }) =>
      changeContainer(store, caller.container.id, async (change) => {
        const claim = { ...claimOf(caller, folder), label };
        await assertNotBeingErased(change, [claim.scope]);
        const ended = await claimPrefix(change, claim, { takeOver });
        const source = ended.find(({ owner }) => !isFolderOwner(owner));
        if (source && !hasPermission(caller, 'admin')) {
          throw new StowageError('FORBIDDEN', `Only an admin can take over from ${source.label}`);
        }
        return { ...presentClaim(claim), takenOver: ended.map(presentClaim) };
      }),
  });

  return {
    storeFiles: rawOperation({
      ...CONTAINER_GUARDS,
      handle: (caller, request) =>
        withScratchFile(scratchFolder, (folder) =>
          callHandler(dependencies, restCall(caller, request), batch, () =>
            request.readUploads(folder, largestFileOf(limits, caller)),
          ),
        ),
    }),
    awaitFiles: overRest(dependencies, wait),
    listPaths: overRest(dependencies, list),
    claimPrefix: overRest(dependencies, reserve),
  };
}
