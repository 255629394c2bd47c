// Checks a write's arguments and chunks its content. For a large write this runs in a thread.
import { StowageError, toolError } from '../../common/errors.js';
import { sha256 } from '../../common/ids.js';
import type { JsonObject } from '../../contract/json.js';
import {
  batchArguments,
  singleWriteArguments,
  type WriteArguments,
} from '../../contract/tools/write.js';
import { draftEntry, type EntryDraft } from '../../domain/content/writes/entry-draft.js';
import { offloadedParser, parseArguments, type Parsed } from '../operations/arguments.js';
import { scopeLeft } from '../operations/scopes.js';

export type Drafted = {
  drafts: EntryDraft[];
  /** Only where the call has an idempotency key. */
  requestHash?: string;
};

export interface DraftOptions {
  defaultSource: string;
  /** The call's. Without one, each entry of a batch may name its own. */
  scope: string | undefined;
  isIdempotent: boolean;
}

function hashOf(args: unknown, { isIdempotent }: DraftOptions): string | undefined {
  return isIdempotent ? sha256(JSON.stringify(args)) : undefined;
}

/** @offloaded */
export function draftWrite(
  sent: JsonObject | string,
  options: DraftOptions,
): Parsed<Drafted & { hasLinks: boolean; similar?: boolean }> {
  const {
    args: { similar, ...args },
    ignored,
  } = parseArguments(singleWriteArguments, sent);
  const drafts = [draftEntry({ ...args, scope: options.scope }, options.defaultSource)];
  const hasLinks = args.links !== undefined;
  return { args: { drafts, requestHash: hashOf(args, options), hasLinks, similar }, ignored };
}

/** @offloaded */
export function draftBatch(sent: JsonObject | string, options: DraftOptions): Parsed<Drafted> {
  function draftAt(entry: WriteArguments, position: number): EntryDraft {
    const scope = entry.scope ?? options.scope;
    if (scope !== (options.scope ?? scope)) throw scopeLeft(`entries[${position}].scope`);
    try {
      return draftEntry({ ...entry, scope }, options.defaultSource);
    } catch (error) {
      throw error instanceof StowageError
        ? toolError(`entries[${position}].${error.message}`)
        : error;
    }
  }

  const { args, ignored } = parseArguments(batchArguments, sent);
  const drafts = args.entries.map(draftAt);
  return { args: { drafts, requestHash: hashOf(args, options) }, ignored };
}

export const parseWrite = offloadedParser(import.meta.url, draftWrite);
export const parseBatch = offloadedParser(import.meta.url, draftBatch);
