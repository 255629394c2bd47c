import type { RequestFor } from '../../client/methods.js';
import { toBatches } from '../../common/collections.js';
import { MOST_REPROCESSED, type ReprocessedFile } from '../../contract/tools/reprocess.js';
import { type TableOptions, tableOptionsOf } from '../../contract/tools/table-options.js';
import type { ContainerOptions } from '../connection.js';
import { connectToContainer, type ContainerConnection } from '../container-connection.js';
import { createProgressPrinter, PROGRESS_SECONDS } from '../file-progress.js';
import { print, table } from '../output.js';

type Request = Omit<RequestFor<'reprocessFiles'>, 'containerId'>;

type Options = ContainerOptions &
  TableOptions &
  Pick<Request, 'select' | 'dryRun'> & { prefix?: string; wait: boolean };

/** Once its job has ended, `result` is the file's status, or `failed`. */
type Outcome = Omit<ReprocessedFile, 'result'> & { result: string; warnings?: string[] };

async function startAll(
  { client, containerId }: ContainerConnection,
  request: Request,
): Promise<ReprocessedFile[]> {
  const files: ReprocessedFile[] = [];
  for (let cursor: string | undefined; ;) {
    const page = await client.reprocessFiles({ containerId, ...request, cursor });
    files.push(...page.files);
    if (page.nextCursor === null) return files;
    cursor = page.nextCursor;
  }
}

async function awaitOutcome(
  { client, containerId }: ContainerConnection,
  started: ReprocessedFile,
): Promise<Outcome> {
  const { id: fileId, workflowId } = started;
  if (!workflowId) return started;
  const printProgress = createProgressPrinter();
  for (;;) {
    const job = await client.getWorkflow({ containerId, workflowId, wait: PROGRESS_SECONDS });
    if (job.finishedAt === null) {
      // The new reading loses its own id when it ends, which may be just now.
      await client.getFile({ containerId, fileId: job.fileId! }).then(printProgress, () => {});
    } else if (job.error !== null) {
      return { ...started, result: 'failed', error: job.error };
    } else {
      const { processingStatus, warnings } = await client.getFile({ containerId, fileId });
      return { ...started, result: processingStatus, warnings };
    }
  }
}

function describeOutcomes(outcomes: Outcome[]): string {
  if (outcomes.length === 0) return 'No file needs to be read again.';
  return table(
    ['FILE', 'RESULT', 'ID', 'NOTES'],
    outcomes.map(({ name, path, result, id, error, warnings }) => [
      path ?? name,
      result,
      id,
      error ?? warnings?.join(' ') ?? '',
    ]),
  );
}

export async function reprocessCommand(ids: string[], options: Options): Promise<void> {
  const connection = await connectToContainer(options);
  const { select, prefix: pathPrefix, dryRun } = options;
  const request = { select, pathPrefix, dryRun, ...tableOptionsOf(options) };
  const started: ReprocessedFile[] = [];
  for (const fileIds of ids.length > 0 ? toBatches(ids, MOST_REPROCESSED) : [undefined])
    started.push(...(await startAll(connection, { ...request, fileIds })));
  const outcomes: Outcome[] = [];
  for (const file of started)
    outcomes.push(options.wait ? await awaitOutcome(connection, file) : file);
  print(options, outcomes, describeOutcomes);
  if (outcomes.some(({ result }) => result === 'failed' || result === 'refused'))
    process.exitCode = 1;
}
