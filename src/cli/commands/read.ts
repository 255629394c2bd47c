import type { ContainerOptions } from '../connection.js';
import { connectToContainer } from '../container-connection.js';
import { print } from '../output.js';

const TOKENS_PER_CALL = 250_000;

export async function readCommand(
  id: string,
  options: ContainerOptions & {
    page?: number;
    line?: number;
    seconds?: number;
    innerFile?: string;
  },
): Promise<void> {
  const { client, containerId } = await connectToContainer(options);
  const { page, line, seconds, innerFile } = options;
  const request = { containerId, id, page, line, seconds, innerFile, maxTokens: TOKENS_PER_CALL };
  const readFrom = (offset: number): ReturnType<typeof client.explore> =>
    client.explore({ ...request, mode: 'read', offset });
  const whole = (await readFrom(0)).document!;
  while (whole.nextOffset !== undefined) {
    const { text, end, nextOffset } = (await readFrom(whole.nextOffset)).document!;
    Object.assign(whole, { text: whole.text + text, end, nextOffset });
  }
  print(options, whole, ({ text }) => text);
}
