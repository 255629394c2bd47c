import type { ScopeSummary } from '../../contract/tools/scopes.js';
import { awaitWorkflow } from '../await-workflow.js';
import type { ContainerOptions } from '../connection.js';
import { connectToContainer } from '../container-connection.js';
import { print, table } from '../output.js';

export async function listCommand(options: ContainerOptions): Promise<void> {
  const { client, containerId } = await connectToContainer(options);
  const scopes: ScopeSummary[] = [];
  let cursor: string | undefined;
  do {
    const page = await client.listScopes({ containerId, cursor, limit: 1000 });
    scopes.push(...page.scopes);
    cursor = page.nextCursor ?? undefined;
  } while (cursor !== undefined);
  const rows = scopes.map(({ scope, entries, files }) => [scope, entries, files]);
  print(options, scopes, () => table(['SCOPE', 'ENTRIES', 'FILES'], rows));
}

export async function eraseCommand(
  scope: string,
  options: ContainerOptions & { yes?: boolean; wait: boolean },
): Promise<void> {
  if (!options.yes) throw new Error(`This deletes all that ${scope} holds, for good. Add --yes.`);
  const connection = await connectToContainer(options);
  const erasure = await connection.client.eraseScope({
    containerId: connection.containerId,
    scope,
  });
  const { workflowId, entries, files } = erasure;
  const found = `(entries: ${entries}, files: ${files})`;
  if (!options.wait)
    return print(options, erasure, () => `Workflow ${workflowId} is erasing ${scope} ${found}`);
  const job = await awaitWorkflow(connection, workflowId);
  if (job.status !== 'completed') throw new Error(`The erasure failed: ${job.error ?? job.status}`);
  print(options, erasure, () =>
    entries + files > 0
      ? `${scope} is erased ${found}`
      : `${scope} held no entries or files. Letter case counts: see \`stowage scope list\``,
  );
}
