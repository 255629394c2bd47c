import { createInterface } from 'node:readline/promises';

/** Resolves to the answer in lower case, or to undefined if no person is at the terminal. */
export async function ask(question: string): Promise<string | undefined> {
  if (!process.stdin.isTTY) return undefined;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} `).finally(() => terminal.close());
  return answer.trim().toLowerCase();
}
