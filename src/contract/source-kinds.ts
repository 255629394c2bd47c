// What each kind of source is told: its settings, which are shown, and its credentials, which are not.
import { z } from 'zod';
import { storableText } from './fields.js';

const MAX_WILDCARDS = 4;

export const webUrl = storableText.max(2048).superRefine((text, context) => {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) context.addIssue('must be an http or https URL');
  else if (url.username || url.password) {
    context.addIssue('must not contain a user name or password; give them as credentials');
  }
});

const plainUrl = webUrl.refine((text) => !/[?#]/.test(text), 'must have no query or fragment');

/** Printable ASCII, which is safe in a header. */
const secret = z.string().regex(/^[ -~]{1,4096}$/, 'must be 1 to 4,096 printable ASCII characters');

const patterns = z
  .array(
    storableText
      .min(1)
      .max(200)
      .refine(
        (pattern) => (pattern.match(/\*+/g) ?? []).length <= MAX_WILDCARDS,
        `must have at most ${MAX_WILDCARDS} wildcards`,
      ),
  )
  .max(50)
  .optional();

const filters = {
  include: patterns.describe('Reads only paths that match one of these `.gitignore` patterns.'),
  exclude: patterns.describe('Leaves out paths that match one of these `.gitignore` patterns.'),
};

const webCredentials = z.strictObject({
  authorization: secret.describe("The Authorization header, sent only to the URL's own origin."),
});

const urlSource = z.object({
  kind: z.literal('url'),
  settings: z.strictObject({ url: webUrl.describe('One page or file.') }),
  credentials: webCredentials.optional(),
});

const siteSource = z.object({
  kind: z.literal('site'),
  settings: z.strictObject({
    url: webUrl.describe('A sitemap, or the page from which links are followed.'),
    under: plainUrl
      .optional()
      .describe("Reads only URLs that start with this. Default: the URL's folder."),
    maxPages: z.int().min(1).max(20_000).default(1000),
    requestsPerSecond: z.number().min(0.01).max(50).default(2),
    ...filters,
  }),
  credentials: webCredentials.optional(),
});

const gitSource = z.object({
  kind: z.literal('git'),
  settings: z.strictObject({
    url: plainUrl.describe('The HTTPS address that `git clone` takes.'),
    branch: storableText.min(1).max(255).optional().describe('Default: the default branch.'),
    folder: storableText.max(1024).optional().describe('Default: the whole repository.'),
    ...filters,
  }),
  credentials: z
    .strictObject({
      token: secret,
      username: secret.optional().describe('Default: x-access-token.'),
    })
    .optional(),
});

const s3Source = z.object({
  kind: z.literal('s3'),
  settings: z.strictObject({
    bucket: z.string().regex(/^[a-z0-9][\w.-]{1,253}[a-z0-9]$/i, "must be a bucket's name"),
    prefix: storableText.max(1024).optional().describe('A folder in the bucket.'),
    region: z
      .string()
      .regex(/^[a-z0-9-]{1,40}$/i, 'must be a region, such as eu-west-1')
      .default('us-east-1'),
    endpoint: plainUrl.optional().describe("For a server other than Amazon's."),
    ...filters,
  }),
  credentials: z.strictObject({
    accessKeyId: secret,
    secretAccessKey: secret,
    sessionToken: secret.optional(),
  }),
});

const folderSource = z.object({
  kind: z.literal('folder'),
  settings: z.strictObject({
    path: storableText.min(1).max(4096).describe('An absolute path, under a granted root.'),
    ...filters,
  }),
  credentials: z.strictObject({}).optional(),
});

export const sourceDefinition = z.discriminatedUnion('kind', [
  urlSource,
  siteSource,
  gitSource,
  s3Source,
  folderSource,
]);

export type SourceDefinition = z.output<typeof sourceDefinition>;
export type SourceKind = SourceDefinition['kind'];
export type DefinitionOf<Kind extends SourceKind> = Extract<SourceDefinition, { kind: Kind }>;
