import type { ToolDeclaration } from '../../contract/tools/declaration.js';
import { searchTool } from '../../contract/tools/search.js';
import { writeTool } from '../../contract/tools/write.js';
import { policyOf, type Call } from '../../tools/gate/call.js';
import { isOffered } from '../../tools/gate/gate.js';

/** Each piece of advice, with the tools that it needs. */
const ADVICE: [ToolDeclaration[], string][] = [
  [
    [searchTool],
    'Call wire_search before you answer from memory. A match\'s "later" entries may be on the same subject, or on another: prefer one only if it changes the same fact.',
  ],
  [
    [writeTool],
    'Save one fact per wire_write. When a fact changes, write the new one with supersedes: [old id]; ' +
      'the old one stays as history. To correct an entry, send its id or key with update: true and ' +
      'only what changes.',
  ],
  [
    [writeTool, searchTool],
    'If a write\'s "similar" lists an entry that it outdates, update the new entry with supersedes. ' +
      'If an entry is wrongly shown as superseded, update the later one with rejects: [its id].',
  ],
];

const ADVICE_IN_SCOPE =
  'Entries that show a "scope" are yours. The others are shared: you cannot change or supersede them.';

/** The instructions of a container that no agent manages. They name only tools that the caller has. */
export function defaultInstructions(call: Call): string | undefined {
  const usable = ADVICE.filter(([tools]) => tools.every((tool) => isOffered(call, policyOf(tool))));
  const advice = usable.map(([, text]) => text);
  if (call.caller.scope !== undefined && isOffered(call, policyOf(writeTool)))
    advice.push(ADVICE_IN_SCOPE);
  return advice.join(' ') || undefined;
}
