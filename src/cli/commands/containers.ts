import type { Client, RequestFor } from '../../client/methods.js';
import type { ContainerDetails } from '../../contract/management/containers.js';
import {
  withClient,
  withContainer,
  type CommandOptions,
  type ContainerOptions,
} from '../connection.js';
import { chooseOrganization, listAllContainers } from '../lookups.js';
import { print, table } from '../output.js';
import { builtInToolName } from '../tool-names.js';
import { describeNewContainer } from '../welcome.js';

export function createCommand(
  name: string,
  options: CommandOptions & { enable: string[]; org?: string } & Pick<
      RequestFor<'createContainer'>,
      'language'
    >,
): Promise<void> {
  const enable = options.enable.map(builtInToolName);
  return withClient(options, async ({ client }) => {
    const org = await chooseOrganization(client, options.org);
    const { language } = options;
    const created = await client.createContainerWithKey({ org, name, enable, language });
    print(options, created, () => describeNewContainer(name, created));
  });
}

export function listCommand(options: CommandOptions): Promise<void> {
  return withClient(options, async ({ client, remote }) => {
    const found = remote?.containerId
      ? [await client.getContainer({ containerId: remote.containerId })]
      : await listAllContainers(client);
    const containers = found.map(({ id, name, entries, trashedAt, restUrl, mcpUrl }) => ({
      containerId: id,
      name,
      entries,
      trashed: trashedAt !== null,
      restUrl,
      mcpUrl,
    }));
    const rows = containers.map(({ containerId, name, entries, trashed, mcpUrl }) => [
      containerId,
      name,
      entries,
      trashed ? 'in the trash' : mcpUrl,
    ]);
    print(options, containers, () => table(['ID', 'NAME', 'ENTRIES', 'MCP URL'], rows));
  });
}

/** Makes a change to the chosen container, and prints its state. */
function change(
  options: ContainerOptions,
  call: (client: Client, chosen: { containerId: string }) => Promise<ContainerDetails>,
): Promise<void> {
  return withContainer(options, async ({ id: containerId }, { client }) => {
    const { name, visibility, pausedAt, trashedAt } = await call(client, { containerId });
    const [paused, trashed] = [pausedAt !== null, trashedAt !== null];
    const state = trashed ? 'in the trash' : `${visibility} and ${paused ? 'paused' : 'running'}`;
    print(options, { containerId, name, visibility, paused, trashed }, () => `${name} is ${state}`);
  });
}

export function pauseCommand(options: ContainerOptions): Promise<void> {
  return change(options, (client, chosen) => client.pauseContainer(chosen));
}

export function resumeCommand(options: ContainerOptions): Promise<void> {
  return change(options, (client, chosen) => client.resumeContainer(chosen));
}

export function trashCommand(options: ContainerOptions): Promise<void> {
  return change(options, (client, chosen) => client.trashContainer(chosen));
}

export function restoreCommand(options: ContainerOptions): Promise<void> {
  return change(options, (client, chosen) => client.restoreContainer(chosen));
}

export function setCommand(
  options: ContainerOptions &
    Pick<
      RequestFor<'updateContainer'>,
      'name' | 'description' | 'visibility' | 'format' | 'language'
    >,
): Promise<void> {
  const { name, description, visibility, format, language } = options;
  return change(options, (client, chosen) =>
    client.updateContainer({ ...chosen, name, description, visibility, format, language }),
  );
}

export function deleteCommand(options: ContainerOptions & { yes?: boolean }): Promise<void> {
  return withContainer(options, async ({ id: containerId, name }, { client }) => {
    if (!options.yes) throw new Error(`Pass --yes to destroy ${name} (${containerId}) for good`);
    const { workflowId } = await client.deleteContainer({ containerId });
    print(options, { containerId, workflowId }, () => `${name} is deleted`);
  });
}
