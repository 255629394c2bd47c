import type { Client } from '../../client/methods.js';
import type { Source, SourceRunDetails } from '../../contract/management/sources.js';
import type { SourceKind } from '../../contract/source-kinds.js';
import { ask } from '../ask.js';
import { awaitWorkflow, WAIT_SECONDS } from '../await-workflow.js';
import { withContainer, type Connection, type ContainerOptions } from '../connection.js';
import { describeRun, describeSource, describeSources } from '../describe-sources.js';
import { print } from '../output.js';
import { scopeOf } from '../server-choice.js';
import {
  credentialsOf,
  givenSettings,
  intervalOf,
  locationSettings,
  serverPath,
  type SettingOptions,
} from '../source-settings.js';

type RunOptions = ContainerOptions & { wait: boolean };
type Named = { containerId: string; sourceId: string };

/** `wanted` is an id, or a prefix that only one source has. */
function withSource(
  wanted: string,
  options: ContainerOptions,
  work: (named: Named, connection: Connection, source: Source) => Promise<void>,
): Promise<void> {
  return withContainer(options, async ({ id: containerId }, connection) => {
    const [source, other] = (await connection.client.listSources({ containerId })).filter(
      ({ id, prefix }) => [id, prefix, prefix.slice(0, -1)].includes(wanted),
    );
    if (!source) throw new Error(`There is no source ${wanted}; see \`stowage source list\``);
    if (other) throw new Error(`Sources in several scopes have the prefix ${wanted}; give an id`);
    await work({ containerId, sourceId: source.id }, connection, source);
  });
}

/** Sets the exit code unless the run has done all that there was to do. */
async function awaitRun(
  client: Client,
  request: Named & { workflowId: string },
  { wait }: RunOptions,
): Promise<SourceRunDetails> {
  let run = await client.getSourceRun({ ...request, wait: wait ? WAIT_SECONDS : 0 });
  if (!wait) return run;
  if (run.finishedAt === null) console.error(`Waiting for a server to finish ${run.workflowId}`);
  while (run.finishedAt === null)
    run = await client.getSourceRun({ ...request, wait: WAIT_SECONDS });
  if (run.status !== 'completed' || run.failed > 0) process.exitCode = 1;
  return run;
}

async function printRun(
  client: Client,
  named: Named,
  { workflowId }: { workflowId: string },
  options: RunOptions,
): Promise<void> {
  const run = await awaitRun(client, { ...named, workflowId }, options);
  print(options, run, () => describeRun(named.sourceId, run));
}

export function addCommand(
  kind: SourceKind,
  location: string,
  options: RunOptions &
    SettingOptions & { prefix?: string; tag?: string[]; paused?: boolean; takeOver?: boolean },
): Promise<void> {
  return withContainer(options, async ({ id: containerId }, connection) => {
    const { client, remote } = connection;
    const { prefix, tag: tags, paused, takeOver } = options;
    const { id: sourceId, lastRun } = await client.createSource({
      containerId,
      kind,
      settings: { ...locationSettings(kind, location, connection), ...givenSettings(options) },
      credentials: await credentialsOf(options),
      intervalMinutes: intervalOf(options),
      scope: scopeOf(options.scope, remote),
      prefix,
      tags,
      paused,
      takeOver,
    });
    const named = { containerId, sourceId };
    const run =
      lastRun && (await awaitRun(client, { ...named, workflowId: lastRun.workflowId }, options));
    const source = await client.getSource(named);
    print(
      options,
      source,
      () => describeSource(source) + (run ? `\n${describeRun(sourceId, run)}` : ''),
    );
  });
}

export function listCommand(options: ContainerOptions): Promise<void> {
  return withContainer(options, async ({ id: containerId }, { client }) => {
    print(options, await client.listSources({ containerId }), describeSources);
  });
}

export function showCommand(
  wanted: string,
  workflowId: string | undefined,
  options: ContainerOptions,
): Promise<void> {
  return withSource(wanted, options, async (named, { client }, source) => {
    if (workflowId === undefined) {
      const runs = await client.listSourceRuns(named);
      return print(options, { ...source, runs }, () => describeSource(source, runs));
    }
    const run = await client.getSourceRun({ ...named, workflowId });
    print(options, run, () => describeRun(source.id, run, true));
  });
}

export function updateCommand(
  wanted: string,
  options: ContainerOptions & SettingOptions & { location?: string },
): Promise<void> {
  return withSource(wanted, options, async (named, connection, { kind, settings }) => {
    const { location } = options;
    const changes = {
      ...(location !== undefined && locationSettings(kind, location, connection)),
      ...givenSettings(options),
    };
    const updated = await connection.client.updateSource({
      ...named,
      settings: Object.keys(changes).length > 0 ? { ...settings, ...changes } : undefined,
      credentials: options.credentials === false ? null : await credentialsOf(options),
      intervalMinutes: intervalOf(options),
    });
    print(options, updated, describeSource);
  });
}

export function runCommand(wanted: string, options: RunOptions): Promise<void> {
  return withSource(wanted, options, async (named, { client }) =>
    printRun(client, named, await client.runSource(named), options),
  );
}

export function pauseCommand(wanted: string, options: ContainerOptions): Promise<void> {
  return withSource(wanted, options, async (named, { client }) =>
    print(options, await client.pauseSource(named), ({ id }) => `${id} is paused`),
  );
}

export function resumeCommand(
  wanted: string,
  options: RunOptions & { takeOver?: boolean },
): Promise<void> {
  return withSource(wanted, options, async (named, { client }) => {
    const { lastRun } = await client.resumeSource({ ...named, takeOver: options.takeOver });
    await printRun(client, named, lastRun!, options);
  });
}

export function approveCommand(
  wanted: string,
  workflowId: string | undefined,
  options: RunOptions,
): Promise<void> {
  return withSource(wanted, options, async (named, { client }) =>
    printRun(client, named, await client.approveSourceRemovals({ ...named, workflowId }), options),
  );
}

async function askAboutFiles({ fileCount }: Source): Promise<'keep' | 'delete'> {
  const answer = await ask(`Keep or delete its ${fileCount} files? [keep/delete]`);
  if (answer === 'keep' || answer === 'delete') return answer;
  throw new Error(`Say what becomes of its ${fileCount} files: --keep-files or --delete-files`);
}

export function removeCommand(
  wanted: string,
  options: RunOptions & { keepFiles?: boolean; deleteFiles?: boolean },
): Promise<void> {
  return withSource(wanted, options, async (named, { client }, source) => {
    const { keepFiles, deleteFiles, wait } = options;
    const files = deleteFiles ? 'delete' : keepFiles ? 'keep' : await askAboutFiles(source);
    const { workflowId } = await client.deleteSource({ ...named, files });
    if (wait && files === 'delete') {
      const { error } = await awaitWorkflow({ client, containerId: named.containerId }, workflowId);
      if (error) throw new Error(`Not all of its files are deleted yet: ${error}`);
    }
    const fate = files === 'keep' ? 'stay' : wait ? 'are deleted' : 'are being deleted';
    print(
      options,
      { id: source.id, files, workflowId },
      () => `${source.id} is removed; its files ${fate}`,
    );
  });
}

function printFolders(options: ContainerOptions, result: { folders: string[] }): void {
  print(options, result, ({ folders }) => folders.join('\n') || 'No folder is granted');
}

export function foldersCommand(options: ContainerOptions): Promise<void> {
  return withContainer(options, async ({ id: containerId }, { client }) =>
    printFolders(options, await client.listSourceFolders({ containerId })),
  );
}

function folderCommand(
  operation: 'grantSourceFolder' | 'revokeSourceFolder',
): (folder: string, options: ContainerOptions) => Promise<void> {
  return (folder, options) =>
    withContainer(options, async ({ id: containerId }, connection) => {
      const path = serverPath(folder, connection);
      printFolders(options, await connection.client[operation]({ containerId, path }));
    });
}

export const grantCommand = folderCommand('grantSourceFolder');
export const revokeCommand = folderCommand('revokeSourceFolder');
