import { followEvents } from '../../client/events.js';
import type { RequestFor } from '../../client/methods.js';
import { describeError } from '../../common/errors.js';
import type { ContainerEvent, StreamMessage } from '../../contract/events.js';
import type { ContainerOptions } from '../connection.js';
import { connectToContainer } from '../container-connection.js';
import { print } from '../output.js';

type Shown = ContainerEvent | Extract<StreamMessage, { type: 'workflow.progress' }>;

function columnsOf(message: Shown): (string | null | undefined)[] {
  if (message.type === 'source.synced') {
    const { sourceId, status, added, changed, renamed, removed, failed, errorCode } = message.data;
    const counts = `${added} added, ${changed} changed, ${renamed} renamed, ${removed} removed, ${failed} failed`;
    return [message.timestamp, message.id, message.type, sourceId, status, counts, errorCode];
  }
  const { workflowId, workflowType, fileIds, errorCode } = message.data;
  const files = fileIds.length > 1 ? `${fileIds.length} files` : fileIds[0];
  const job = [message.type, workflowId, workflowType, files, errorCode];
  if (message.type !== 'workflow.progress') return [message.timestamp, message.id, ...job];
  const { step, progress } = message.data;
  return [' ', ...job, step, progress && `${progress.done} of ${progress.total} ${progress.unit}`];
}

export async function eventsCommand(
  options: ContainerOptions & {
    after?: string;
    type?: RequestFor<'streamEvents'>['types'];
    limit?: number;
  },
): Promise<void> {
  const { client, containerId } = await connectToContainer(options, 'viewer');
  const request = { containerId, after: options.after, types: options.type };
  let [left, isConnected] = [options.limit ?? Infinity, false];
  function onRetry(cause: unknown): void {
    if (isConnected) console.error(`stowage: connecting again (${describeError(cause)})`);
    isConnected = false;
  }
  for await (const message of followEvents(client, request, { onRetry })) {
    if (message.type === 'stream.position') {
      if (!isConnected) console.error(`stowage: listening after ${message.id}`);
      isConnected = true;
    } else if (message.type === 'stream.gap') {
      print(options, message, ({ data }) => data.message);
    } else {
      print(options, message, (shown) => columnsOf(shown).filter(Boolean).join('  '));
      if ('id' in message && --left <= 0) return;
    }
  }
}
