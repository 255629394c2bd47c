import type { Transaction } from '../../../adapters/database/database.js';
import { StowageError } from '../../../common/errors.js';
import type { ContainerWithKey } from '../../../contract/management/container-setup.js';
import { findToolByShortName } from '../../../contract/tools/catalog.js';
import { changeContainer } from '../../core/containers/change.js';
import {
  containerUrls,
  createContainer,
  type ContainerOptions,
  type Owner,
} from '../../core/containers/containers.js';
import type { Store } from '../../core/containers/store.js';
import { createApiKey } from '../access/api-keys.js';
import type { Principal } from '../access/principal.js';
import { addContainer } from '../organizations/container-limit.js';
import { limitToIssuer } from './keys.js';
import { switchTool } from './tool-switches.js';

/** Creates a container, switches built-in tools on and issues an admin key, in one transaction. */
export async function createContainerWithKey(
  store: Store,
  publicUrl: string,
  { principal, organizationId, userId }: Owner & { principal: Principal },
  {
    name,
    enable,
    language,
  }: { name: string; enable: string[] } & Pick<ContainerOptions, 'language'>,
): Promise<ContainerWithKey> {
  const { actor } = principal;
  const owner = { organizationId, userId };
  const tools = enable.map((toolName) => {
    const tool = findToolByShortName(toolName);
    if (!tool) throw new StowageError('BAD_REQUEST', `enable: there is no tool ${toolName}`);
    return tool;
  });
  // On the data folder, the limit on an organization's containers does not apply.
  const create = async (transaction: Transaction): Promise<string> =>
    principal.kind === 'machine'
      ? (await createContainer(transaction, owner, name, { language })).id
      : (await addContainer(transaction, { ...owner, actor }, name, { language })).id;

  return changeContainer(store, create, async (change) => {
    for (const tool of tools) await switchTool(change, tool, { mcp: true, rest: true }, actor);
    const { container } = change;
    const key = limitToIssuer({ name: 'default', level: 'admin' }, principal, 'admin');
    const { secret } = await createApiKey(change, container, key, { userId, actor });
    return { containerId: container.id, apiKey: secret, ...containerUrls(publicUrl, container.id) };
  });
}
