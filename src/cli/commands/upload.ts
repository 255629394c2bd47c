import { readdir, stat } from 'node:fs/promises';
import { basename, join, relative, sep } from 'node:path';
import {
  sendBatch,
  toUploadBatches,
  type BatchFields,
  type Upload,
} from '../../client/upload-batches.js';
import { type TableOptions, tableOptionsOf } from '../../contract/tools/table-options.js';
import { describeError } from '../../common/errors.js';
import type { BatchOutcome } from '../../contract/tools/batches.js';
import type { FileSummary } from '../../contract/tools/files.js';
import { syncPrefix } from '../../contract/tools/sync.js';
import type { ContainerOptions } from '../connection.js';
import { connectToContainer, type ContainerConnection } from '../container-connection.js';
import { awaitFiles, isUnfinished, localUpload, withProgressBar } from '../local-files.js';
import { print, table } from '../output.js';
import { matchByName } from '../replaced-files.js';

type Options = ContainerOptions &
  Pick<BatchFields, 'scope' | 'source' | 'metadata'> &
  TableOptions & {
    wait: boolean;
    prefix?: string;
    replace?: boolean;
    replaceFile?: string;
    tag?: string[];
  };

/** Its `path` is the local one, or the URL. */
type Outcome = Partial<FileSummary> &
  Pick<FileSummary, 'processingStatus'> & { path: string; storedPath?: string };

interface LocalFile {
  location: string;
  size: number;
  /** From the folder that was named or, for a file that was named, its name. */
  route: string;
}

/** Inside a folder, hidden files and links are left out. */
async function filesUnder(top: string, location = top): Promise<LocalFile[]> {
  const stats = await stat(location);
  if (!stats.isDirectory()) {
    const route = relative(top, location).replaceAll(sep, '/') || basename(location);
    return [{ location, size: stats.size, route }];
  }
  const children = (await readdir(location, { withFileTypes: true })).filter(
    (child) => !child.name.startsWith('.') && (child.isFile() || child.isDirectory()),
  );
  const found = await Promise.all(
    children.map(({ name }) => filesUnder(top, join(location, name))),
  );
  return found.flat().toSorted((a, b) => (a.location < b.location ? -1 : 1));
}

function outcomeOf(path: string, { file, error }: Pick<BatchOutcome, 'file' | 'error'>): Outcome {
  if (file) return { ...file, path, storedPath: file.path };
  return {
    path,
    processingStatus: 'failed',
    error: error?.message ?? 'It was deleted or replaced meanwhile',
  };
}

function send(
  { client }: ContainerConnection,
  fields: BatchFields,
  uploads: (Upload & LocalFile)[],
): Promise<Outcome[]> {
  return withProgressBar('Uploading', uploads.length, async (advance) => {
    const outcomes: Outcome[] = [];
    for (const batch of toUploadBatches(uploads)) {
      const answers = await sendBatch(client, fields, batch).catch((error: unknown) =>
        batch.map(() => ({ error: { code: '', message: describeError(error) } })),
      );
      outcomes.push(...batch.map(({ location }, at) => outcomeOf(location, answers[at]!)));
      advance(batch.length);
    }
    return outcomes;
  });
}

async function sendUrls(
  { client }: ContainerConnection,
  fields: BatchFields,
  urls: string[],
  replaced: Map<string, string>,
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const url of urls) {
    const outcome = await client.uploadFile({ ...fields, url, replaces: replaced.get(url) }).then(
      (receipt): Outcome => ({ ...receipt, path: url }),
      (error: unknown) => outcomeOf(url, { error: { code: '', message: describeError(error) } }),
    );
    outcomes.push(outcome);
  }
  return outcomes;
}

async function awaitIngestion(
  connection: ContainerConnection,
  sent: Outcome[],
): Promise<Outcome[]> {
  const ids = sent.filter(isUnfinished).map(({ id }) => id!);
  const ended = await awaitFiles(connection, ids, withProgressBar);
  return sent.map((each) =>
    isUnfinished(each) ? outcomeOf(each.path, { file: ended.get(each.id!) }) : each,
  );
}

/** Gives each file its stored path. */
function withPaths(files: LocalFile[], given: string): (LocalFile & { path: string })[] {
  const { data: prefix, error } = syncPrefix.safeParse(given);
  if (error) throw new Error(`--prefix ${error.issues[0]!.message}`);
  const routes = new Set<string>();
  const repeated = files.find(({ route }) => routes.size === routes.add(route).size);
  if (repeated)
    throw new Error(
      `Two files would have the path ${prefix}${repeated.route}. Nothing was uploaded`,
    );
  return files.map((file) => ({ ...file, path: prefix + file.route }));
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
  const urls = given.filter((each) => /^https?:\/\//i.test(each));
  if (urls.length > 0 && (options.replace || options.prefix !== undefined)) {
    throw new Error(
      '--prefix and --replace take only local files. To keep a URL current: stowage source add url',
    );
  }
  const local = given.filter((each) => !urls.includes(each));
  const found = (await Promise.all(local.map((top) => filesUnder(top)))).flat();
  if (found.length + urls.length === 0) throw new Error('There are no files to upload');
  const files = options.prefix === undefined ? found : withPaths(found, options.prefix);
  const connection = await connectToContainer(options);
  const replaced = await replacedFiles(
    connection,
    [...files.map(({ location }) => location), ...urls],
    options,
  );

  const { scope, tag, source, metadata } = options;
  const { containerId } = connection;
  const fields = { containerId, scope, source, tags: tag, metadata, ...tableOptionsOf(options) };
  const sent = await send(
    connection,
    fields,
    files.map((file) => ({ ...file, ...localUpload(file), replaces: replaced.get(file.location) })),
  );
  sent.push(...(await sendUrls(connection, fields, urls, replaced)));
  const outcomes = options.wait ? await awaitIngestion(connection, sent) : sent;
  print(options, outcomes, describeOutcomes);
  if (outcomes.some((outcome) => outcome.processingStatus === 'failed')) process.exitCode = 1;
}
