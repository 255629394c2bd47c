import { openAsBlob } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { SingleBar } from 'cli-progress';
import pLimit from 'p-limit';
import type { RequestFor } from '../../client/methods.js';
import { type TableOptions, tableOptionsOf } from '../../contract/tools/table-options.js';
import { describeError } from '../../common/errors.js';
import type { FileSummary } from '../../contract/tools/files.js';
import { awaitWorkflow } from '../await-workflow.js';
import type { ContainerOptions } from '../connection.js';
import { connectToContainer, type ContainerConnection } from '../container-connection.js';
import { print, table } from '../output.js';
import { matchByName } from '../replaced-files.js';

const CONCURRENT_FILES = 4;

type UploadFields = Omit<RequestFor<'uploadFile'>, 'containerId' | 'file'>;

type Options = ContainerOptions &
  Pick<UploadFields, 'scope' | 'source' | 'metadata'> &
  TableOptions & {
    wait: boolean;
    replace?: boolean;
    replaceFile?: string;
    tag?: string[];
  };

type Outcome = Partial<FileSummary> & Pick<FileSummary, 'processingStatus'> & { path: string };

/** Inside a folder, hidden files and links are left out. */
async function filesUnder(path: string): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return [path];
  const children = (await readdir(path, { withFileTypes: true })).filter(
    (child) => !child.name.startsWith('.') && (child.isFile() || child.isDirectory()),
  );
  const found = await Promise.all(children.map((child) => filesUnder(join(path, child.name))));
  return found.flat().toSorted();
}

async function send(
  { client, containerId }: ContainerConnection,
  path: string,
  fields: UploadFields,
): Promise<Outcome> {
  const file = new File([await openAsBlob(path)], basename(path));
  return { path, ...(await client.uploadFile({ containerId, file, ...fields })) };
}

async function awaitIngestion(connection: ContainerConnection, sent: Outcome): Promise<Outcome> {
  const { client, containerId } = connection;
  if (!sent.workflowId) return sent;
  await awaitWorkflow(connection, sent.workflowId);
  return { path: sent.path, ...(await client.getFile({ containerId, fileId: sent.id! })) };
}

/** For each path that replaces a stored file, that file's id. */
async function replacedFiles(
  { client, containerId }: ContainerConnection,
  paths: string[],
  { replace, replaceFile, scope }: Options,
): Promise<Map<string, string>> {
  if (replace) {
    // A name stands for a file only within its scope.
    const visible = await client.listFiles({ containerId, scope });
    return matchByName(
      paths,
      visible.filter((file) => file.scope === scope?.normalize()),
    );
  }
  if (replaceFile === undefined) return new Map();
  if (paths.length > 1) throw new Error(`--replace-file takes one file, not ${paths.length}`);
  return new Map([[paths[0]!, replaceFile]]);
}

function describeOutcomes(outcomes: Outcome[]): string {
  return table(
    ['FILE', 'STATUS', 'ID', 'ENTRIES', 'NOTES'],
    outcomes.map(({ path, processingStatus, id, chunkCount, error, warnings }) => [
      path,
      processingStatus,
      id ?? '',
      chunkCount ?? '',
      error ?? warnings?.join(' ') ?? '',
    ]),
  );
}

export async function uploadCommand(given: string[], options: Options): Promise<void> {
  const paths = (await Promise.all(given.map(filesUnder))).flat();
  if (paths.length === 0) throw new Error('There are no files to upload');
  const connection = await connectToContainer(options);
  const replaced = await replacedFiles(connection, paths, options);

  const bar = new SingleBar({
    format: '{stage} [{bar}] {value}/{total} files',
    clearOnComplete: true,
  });
  async function forAll<Item extends { path: string }>(
    stage: string,
    items: Item[],
    work: (item: Item) => Promise<Outcome>,
  ): Promise<Outcome[]> {
    bar.start(items.length, 0, { stage });
    const outcomes = await pLimit(CONCURRENT_FILES).map(items, (item) =>
      work(item)
        .catch((error: unknown): Outcome => ({
          ...item,
          processingStatus: 'failed',
          error: describeError(error),
        }))
        .finally(() => bar.increment()),
    );
    bar.stop();
    return outcomes;
  }

  const { scope, tag, source, metadata } = options;
  const fields = { scope, source, tags: tag, metadata, ...tableOptionsOf(options) };
  const files = paths.map((path) => ({ path }));
  const sent = await forAll('Uploading', files, ({ path }) =>
    send(connection, path, { ...fields, replaces: replaced.get(path) }),
  );
  const outcomes = options.wait
    ? await forAll('Indexing', sent, (file) => awaitIngestion(connection, file))
    : sent;
  print(options, outcomes, describeOutcomes);
  if (outcomes.some((outcome) => outcome.processingStatus === 'failed')) process.exitCode = 1;
}
