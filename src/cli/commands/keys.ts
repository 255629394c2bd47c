import { DAY, isoTime } from '../../common/time.js';
import type { ApiKey } from '../../contract/management/keys.js';
import type { Permission } from '../../contract/permissions.js';
import { withClient, withContainer, withServer, type ContainerOptions } from '../connection.js';
import { chooseContainer } from '../lookups.js';
import { print, table } from '../output.js';
import { chooseServer } from '../server-choice.js';

type Options = ContainerOptions & { operator?: boolean };

export function createCommand(
  options: Options & {
    name: string;
    level: Permission;
    days?: number;
    tool?: string[];
    scope?: string;
  },
): Promise<void> {
  const { name, level, days, tool: tools, scope } = options;
  const expiresAt = days === undefined ? undefined : isoTime(Date.now() + days * DAY);
  if (options.operator) {
    return withClient(options, async ({ client }) => {
      const { id, secret } = await client.createOperatorKey({ name, expiresAt });
      print(options, { keyId: id, apiKey: secret }, () => secret);
    });
  }
  return withContainer(options, async ({ id: containerId, restUrl, mcpUrl }, { client }) => {
    const request = { containerId, name, level, tools, scope, expiresAt };
    const { id, secret } = await client.createContainerKey(request);
    print(options, { keyId: id, apiKey: secret, containerId, restUrl, mcpUrl }, () => secret);
  });
}

function printKeys(options: Options, keys: ApiKey[]): void {
  const listed = keys.map((key) => ({
    keyId: key.id,
    name: key.name,
    prefix: key.prefix,
    level: key.level,
    tools: key.tools,
    scope: key.scope,
    createdAt: key.createdAt,
    expiresAt: key.expiresAt,
    lastUsedAt: key.lastUsedAt,
    revokedAt: key.revokedAt,
  }));
  const rows = keys.map((key) => {
    const ends = key.revokedAt ? 'revoked' : (key.expiresAt ?? 'never');
    const level = key.tools ? `${key.level} (${key.tools.join(', ')})` : key.level;
    return [key.id, key.name, key.prefix, level, key.scope ?? '', ends, key.lastUsedAt ?? 'never'];
  });
  print(options, listed, () =>
    table(['ID', 'NAME', 'STARTS WITH', 'LEVEL', 'SCOPE', 'EXPIRES', 'LAST USED'], rows),
  );
}

export function listCommand(options: Options): Promise<void> {
  return options.operator
    ? withClient(options, async ({ client }) => printKeys(options, await client.listOperatorKeys()))
    : withContainer(options, async ({ id: containerId }, { client }) =>
        printKeys(options, await client.listContainerKeys({ containerId })),
      );
}

/** The operator revokes any key by its id alone. Anyone else names the key's container. */
export async function revokeCommand(keyId: string, options: ContainerOptions): Promise<void> {
  const server = await chooseServer(options, { takesContainer: true });
  await withServer(server, async ({ client }) => {
    if (!server || !(server.containerId ?? options.container))
      return client.revokeAnyKey({ keyId });
    const { id } = await chooseContainer(client, options.container, server.containerId);
    return client.revokeContainerKey({ containerId: id, keyId });
  });
  print(options, { keyId, revoked: true }, () => `Revoked ${keyId}`);
}
