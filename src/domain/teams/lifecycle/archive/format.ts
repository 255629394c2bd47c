import { z } from 'zod';
import {
  composedText,
  exactLabel,
  isoTimestamp,
  label,
  storableText,
  uuid,
} from '../../../../contract/fields.js';
import { language } from '../../../../contract/management/fields.js';
import { LOOKUP_PREFIX, PROVENANCE_TYPES } from '../../../core/entries/edges.js';
import { fileAttributes } from '../../../../contract/tools/upload-options.js';
import { objectName, VALUE_TYPES } from '../../../../contract/tools/objects.js';
import { locator } from '../../../../contract/tools/locator.js';
import { citation, filePath } from '../../../../contract/tools/paths.js';
import { definitionSchemaOf, newSource } from '../../../../contract/management/sources.js';
import type { SourceDescription } from '../../../content/sources/source-rows.js';
import { syncPrefix } from '../../../../contract/tools/sync.js';
import { scopeName } from '../../../../contract/scope.js';

export const MANIFEST = 'manifest.json';
export const ENTRIES = 'entries.jsonl';
// With these, an import keeps the ids and deletions of chunks, and what connectors have declared.
export const CHUNKS = 'stowage/chunks.jsonl';
export const PROFILES = 'stowage/profiles.jsonl';
export const LOOKUPS = 'stowage/lookups.jsonl';
/** The edges that were confirmed, and the pairs that were rejected. */
export const REVIEWS = 'stowage/reviews.jsonl';
/** The source, tags and metadata of each file, a line for each in the order of the manifest. */
export const FILE_ATTRIBUTES = 'stowage/files.jsonl';
/** The settings of each source, without its credentials. */
export const SOURCES = 'stowage/sources.jsonl';

const archivedFile = z.object({
  id: z.string().regex(/^file_\w{1,64}$/, 'must be a file id'),
  name: storableText.min(1).max(255),
  scope: scopeName.optional(),
  mimeType: z.string().regex(/^[\w.+-]+\/[\w.+-]+$/, 'must be a media type'),
  uploadedBy: label.nullish(),
  uploadedAt: isoTimestamp,
  /** Of its bytes in the archive. */
  path: z.string(),
  filePath: filePath.optional(),
  citation: citation.optional(),
  /** The `owner` of the claim under which a sync stored it. */
  storedBy: label.optional(),
  /** The version that it had not yet replaced, which is listed before it. */
  replaces: label.optional(),
  /** The id of the entry that stands for the file. */
  entryId: uuid.optional(),
  /** Present when its chunks are in the archive. Otherwise the import extracts the file again. */
  extraction: z
    .object({
      totalChunks: z.int().min(0),
      warnings: z.array(z.string()),
      readerVersion: storableText.max(1000).optional(),
      tables: z.array(z.object({ sheet: exactLabel, object: objectName })),
    })
    .optional(),
});

export const manifestSchema = z.object({
  /** 2 if it holds scopes, which a reader of version 1 would drop, and so show everyone everything. */
  version: z.literal([1, 2], 'must be 1 or 2: another version needs a newer Stowage'),
  container: z.object({
    name: composedText.min(1).max(100),
    description: storableText.max(2000).nullish(),
    language: language.optional(),
  }),
  files: z.array(archivedFile),
  /** The prefixes that folders are synced to. */
  claims: z
    .array(z.object({ scope: scopeName.optional(), prefix: syncPrefix, owner: label, label }))
    .default([]),
});

export type Manifest = z.output<typeof manifestSchema>;
export type ArchivedFile = z.output<typeof archivedFile>;

export const fileAttributesSchema = fileAttributes.extend({ id: label });

export const chunkSchema = z.object({
  id: uuid,
  parentId: uuid,
  position: z.int().min(0),
  totalChunks: z.int().min(1),
  content: storableText,
  contentType: z.enum(['text/plain', 'text/markdown', 'application/json']),
  sectionHeader: z.string().optional(),
  ...locator.shape,
  /** For a table's row, the sheet that it belongs to. */
  sheet: exactLabel.optional(),
});

export const profileSchema = z
  .object({
    object: objectName,
    scope: scopeName.optional(),
    source: exactLabel,
    idSource: exactLabel.optional(),
    key: exactLabel.optional(),
    fields: z.array(
      z.object({ name: exactLabel, type: z.enum(VALUE_TYPES), lookup: label.optional() }),
    ),
    geo: z.object({ lat: exactLabel, lng: exactLabel }).optional(),
  })
  .transform(({ source, ...profile }) => ({
    ...(source !== source.normalize() && { idSource: source }),
    ...profile,
    source: source.normalize(),
  }));

export const lookupSchema = z.object({
  from: uuid,
  type: exactLabel.startsWith(LOOKUP_PREFIX),
  to: uuid,
});

export const reviewSchema = z.discriminatedUnion('verdict', [
  z.object({ verdict: z.literal('confirm'), from: uuid, to: uuid, type: z.enum(PROVENANCE_TYPES) }),
  z.object({ verdict: z.literal('reject'), from: uuid, to: uuid }),
]);

export const sourceSchema = newSource
  .pick({ kind: true, settings: true, scope: true, tags: true, intervalMinutes: true })
  .extend({
    id: z.string().regex(/^src_[0-9a-f]{12}$/, 'must be a source id'),
    prefix: syncPrefix,
    usesCredentials: z.boolean(),
  })
  .transform((source, context) => {
    const { shape } = definitionSchemaOf(source.kind);
    const { data: settings, error } = shape.settings.safeParse(source.settings);
    if (error) context.addIssue(`has settings that do not fit its kind: ${z.prettifyError(error)}`);
    const needsCredentials = !shape.credentials.safeParse(undefined).success;
    const usesCredentials = source.usesCredentials || needsCredentials;
    return { ...source, settings, usesCredentials } as SourceDescription;
  });

export type ArchivedReview = z.output<typeof reviewSchema>;
export type ArchivedChunk = z.output<typeof chunkSchema>;
