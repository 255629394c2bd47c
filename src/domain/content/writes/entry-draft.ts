import { toolError } from '../../../common/errors.js';
import { newEntryId } from '../../../common/ids.js';
import { isJsonObject } from '../../../contract/json.js';
import { SECOND } from '../../../common/time.js';
import { SHARED } from '../../core/containers/scopes.js';
import { chunkText, looksLikeMarkdown } from '../extraction/chunker.js';
import { SYSTEM_KEYS } from '../../../contract/tools/entries.js';
import type { WriteArguments } from '../../../contract/tools/write.js';
import { isBuiltInEdgeType } from '../../core/entries/edges.js';
import { namedId } from '../../core/entries/entry-keys.js';
import { tagsForChunk } from '../../core/entries/entry-lookup.js';
import type { NewEntry } from '../../core/entries/entry-rows.js';

const MAX_UNCHUNKED_LENGTH = 2000;
const ALLOWED_CLOCK_SKEW = 60 * SECOND;

/** A write that has been validated and chunked, before any lock is taken. */
export interface EntryDraft {
  id: string;
  /** The caller chose the id, so an entry may already have it. */
  mayExist: boolean;
  /** The caller sent the id itself, and not a key. */
  isNamedById?: boolean;
  /** A note, or the composite of the chunks. */
  entry: NewEntry & { scope: string };
  chunks: NewEntry[];
  /** Makes the entry a record of the object with this name. */
  object?: string;
  /** With their properties as JSON. */
  links: { to: string; type: string; properties: string }[];
  /** Replaces the entry's declared edges. Without it, a rewrite keeps them. */
  supersedes?: string[];
  rejects?: string[];
  /** Set for a partial update. Until `completeUpdates` has run, only what was `sent` is valid. */
  update?: { sent: EntryArgument[]; fields?: string; key?: string };
}

/** The arguments that are stored with the entry, so that changing one makes a new version of it. */
const ENTRY_ARGUMENTS = [
  'content',
  'tags',
  'metadata',
  'source',
  'occurredAt',
  'object',
  'fields',
  'links',
] as const;
export type EntryArgument = (typeof ENTRY_ARGUMENTS)[number];

function checkUpdate({ update, content, id, key }: WriteArguments): void {
  if (!update && content === undefined) throw toolError('content is required');
  if (update && (id ?? key) === undefined) throw toolError('update needs an id or a key');
}

function distinctIds(ids: string[] | undefined): string[] | undefined {
  return ids && [...new Set(ids.map((id) => id.toLowerCase()))];
}

function updateOf(write: WriteArguments): EntryDraft['update'] {
  if (!write.update) return undefined;
  const sent = ENTRY_ARGUMENTS.filter((name) => write[name] !== undefined);
  return { sent, key: write.key, fields: write.fields && JSON.stringify(write.fields) };
}

function check({ content, metadata = {}, occurredAt, links = [] }: WriteArguments): void {
  if (typeof content === 'string' && content.trim() === '') {
    throw toolError('content must not be blank');
  }
  const systemKey = SYSTEM_KEYS.find((key) => Object.hasOwn(metadata, key));
  if (systemKey) throw toolError(`metadata must not use the system key ${systemKey}`);
  if (occurredAt && occurredAt.time > Date.now() + ALLOWED_CLOCK_SKEW) {
    throw toolError('occurredAt must not be in the future');
  }
  const reserved = links.find((link) => isBuiltInEdgeType(link.type));
  if (reserved) throw toolError(`links: the type ${reserved.type} is reserved`);
}

/** A record's values, or null when its content holds just those. */
function fieldsBeside({ object, content, fields }: WriteArguments, stored: string): string | null {
  if (object === undefined) return null;
  if (!isJsonObject(content)) return JSON.stringify(fields ?? {});
  const json = fields ? JSON.stringify(fields) : stored;
  return json === stored ? null : json;
}

export function draftEntry(write: WriteArguments, defaultSource: string): EntryDraft {
  checkUpdate(write);
  check(write);
  const { content = '', object } = write;
  const chosenId = namedId(write)?.toLowerCase();
  const id = chosenId ?? newEntryId();
  const isText = typeof content === 'string';
  const markdown = isText && looksLikeMarkdown(content);
  const inherited = {
    content_type: isText ? (markdown ? 'text/markdown' : 'text/plain') : 'application/json',
    scope: write.scope ?? SHARED,
    source: write.source || defaultSource.normalize(),
    tags: JSON.stringify(write.tags ?? []),
    created_at: write.occurredAt?.time ?? Date.now(),
    utc_offset: write.occurredAt?.utcOffset,
  };

  const stored = isText ? content : JSON.stringify(content);
  const isSplit = isText && object === undefined && content.length > MAX_UNCHUNKED_LENGTH;
  const pieces = isSplit ? chunkText(content, { markdown }) : [];
  const chunks = pieces.map(({ content: text, sectionHeader }, position): NewEntry => ({
    ...inherited,
    kind: 'chunk',
    tags: tagsForChunk(inherited.tags),
    content: text,
    properties: JSON.stringify({ sectionHeader }),
    parent_id: id,
    position,
  }));
  const entry: EntryDraft['entry'] = {
    ...inherited,
    id,
    kind: 'note',
    content: stored,
    fields: fieldsBeside(write, stored),
    properties: JSON.stringify(write.metadata ?? {}),
    ...(chunks.length > 0 && {
      kind: 'composite',
      chunk_count: chunks.length,
      total_chunks: chunks.length,
    }),
  };
  const links = new Map(
    write.links?.map((link) => {
      const to = link.to.toLowerCase();
      return [
        `${link.type} ${to}`,
        { to, type: link.type, properties: JSON.stringify(link.properties ?? {}) },
      ];
    }),
  );
  return {
    id,
    mayExist: chosenId !== undefined,
    isNamedById: write.id !== undefined,
    entry,
    chunks,
    object,
    links: [...links.values()],
    supersedes: distinctIds(write.supersedes),
    rejects: distinctIds(write.rejects),
    update: updateOf(write),
  };
}
