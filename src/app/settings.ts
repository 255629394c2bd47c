import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { z } from 'zod';
import { MEGABYTE, type Limits } from '../common/limits.js';

const userFolders = envPaths('stowage', { suffix: '' });

const httpUrl = z.url({ protocol: /^https?$/ }).transform((url) => url.replace(/\/+$/, ''));
const folder = (fallback: string): z.ZodType<string> =>
  z
    .string()
    .default(fallback)
    .transform((path) => resolve(path));
const portNumber = z.coerce.number().int().min(0).max(65_535);
const megabytes = (fallback: number): z.ZodType<number> =>
  z.coerce
    .number()
    .positive()
    .default(fallback)
    .transform((amount) => Math.round(amount * MEGABYTE));

const jsonObject = z.string().transform((text, context) => {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(text));
  } catch {
    context.addIssue('Expected a JSON object');
    return z.NEVER;
  }
});

const environment = z.object({
  STOWAGE_DATA: folder(userFolders.data),
  STOWAGE_CACHE: folder(userFolders.cache),
  STOWAGE_HOST: z.string().default('127.0.0.1'),
  STOWAGE_PORT: portNumber.default(4100),
  STOWAGE_PUBLIC_URL: httpUrl.optional(),
  STOWAGE_ALLOWED_ORIGINS: z
    .string()
    .default('')
    .transform((list) => list.split(/[\s,]+/).filter(Boolean)),
  STOWAGE_LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('warn'),
  STOWAGE_METRICS_HOST: z.string().default('127.0.0.1'),
  STOWAGE_METRICS_PORT: portNumber.optional(),
  STOWAGE_METRICS_TOKEN: z.string().optional(),
  STOWAGE_SECRET_KEY: z.string().optional(),
  STOWAGE_SECRET_KEY_FILE: z.string().optional(),

  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, 'Stowage takes only a postgres:// URL. Unset it to use SQLite')
    .optional(),
  STOWAGE_DATABASE_CONNECTIONS: z.coerce.number().int().min(2).default(10),
  QDRANT_URL: httpUrl.optional(),
  QDRANT_API_KEY: z.string().optional(),
  S3_BUCKET: z.string().optional(),
  S3_FORCE_PATH_STYLE: z.stringbool().optional(),
  AWS_REGION: z.string().optional(),
  AWS_ENDPOINT_URL: z.string().optional(),
  AWS_ENDPOINT_URL_S3: z.string().optional(),
  TEMPORAL_ADDRESS: z.string().optional(),
  TEMPORAL_NAMESPACE: z.string().default('default'),
  TEMPORAL_API_KEY: z.string().optional(),
  TEMPORAL_TLS: z.stringbool().optional(),
  TEMPORAL_TLS_CLIENT_CERT_PATH: z.string().optional(),
  TEMPORAL_TLS_CLIENT_KEY_PATH: z.string().optional(),
  TEMPORAL_TLS_SERVER_CA_CERT_PATH: z.string().optional(),
  TEMPORAL_TLS_SERVER_NAME: z.string().optional(),
  STOWAGE_TEMPORAL_UI_URL: httpUrl.optional(),

  STOWAGE_EMBEDDING_MODEL: z.string().optional(),
  STOWAGE_EMBEDDING_URL: httpUrl.optional(),
  STOWAGE_EMBEDDING_API_KEY: z.string().optional(),
  STOWAGE_EMBEDDING_QUERY_PREFIX: z.string().optional(),
  STOWAGE_EMBEDDING_PASSAGE_PREFIX: z.string().optional(),
  STOWAGE_ENTITY_MODEL: z.string().optional(),
  STOWAGE_INFERENCE_MODEL: z.string().optional(),
  STOWAGE_RERANKING_MODEL: z.string().optional(),
  STOWAGE_RERANKING_URL: httpUrl.optional(),
  STOWAGE_RERANKING_API_KEY: z.string().optional(),
  STOWAGE_RERANKING_FORMAT: z.enum(['cohere', 'tei']).optional(),
  STOWAGE_RERANKING_SCALE: z.enum(['probabilities', 'logits']).optional(),
  STOWAGE_LLM_MODEL: z.string().optional(),
  STOWAGE_LLM_URL: httpUrl.optional(),
  STOWAGE_LLM_API_KEY: z.string().optional(),
  STOWAGE_LLM_TEMPERATURE: z
    .union([z.literal('default'), z.coerce.number().min(0)], 'Expected a number, or "default"')
    .default(0),
  STOWAGE_LLM_TOKEN_LIMIT_FIELD: z
    .enum(['max_completion_tokens', 'max_tokens'])
    .default('max_completion_tokens'),
  STOWAGE_LLM_REASONING_EFFORT: z.string().optional(),
  STOWAGE_LLM_REASONING_TOKENS: z.coerce.number().int().min(0).default(0),
  STOWAGE_LLM_EXTRA_BODY: jsonObject.optional(),
  STOWAGE_LLM_SEARCH_MS: z.coerce.number().int().positive().max(600_000).default(5000),
  STOWAGE_OCR: z.stringbool().default(true),
  STOWAGE_OCR_LANGUAGES: z
    .string()
    .regex(
      /^[a-z]{3}(?:_[a-z]+){0,2}(?:[,+] ?[a-z]{3}(?:_[a-z]+){0,2})*$/,
      "Expected Tesseract's codes of languages, such as eng,deu,chi_sim",
    )
    .default('eng')
    .transform((list) => [...new Set(list.split(/[,+] ?/))]),
  STOWAGE_OCR_URL: httpUrl.optional(),
  STOWAGE_OCR_MODEL: z.string().optional(),
  STOWAGE_OCR_API_KEY: z.string().optional(),
  STOWAGE_SPEECH: z.stringbool().default(true),
  STOWAGE_SPEECH_MODEL: z.string().optional(),
  STOWAGE_SPEECH_LANGUAGE: z
    .string()
    .regex(
      /^(?:[a-z]{2}|haw|yue)$/,
      'Expected one two-letter code, such as de. Unset it to detect the language',
    )
    .optional(),
  STOWAGE_SPEECH_URL: httpUrl.optional(),
  STOWAGE_SPEECH_API_KEY: z.string().optional(),

  STOWAGE_SIGNUP: z.enum(['invitation', 'open']).default('invitation'),
  STOWAGE_EPHEMERAL: z.stringbool().default(false),
  STOWAGE_CREDITS: z.enum(['metered', 'enforced']).default('metered'),
  STOWAGE_CREDIT_FLOOR: z.coerce.number().int().default(0),
  STOWAGE_SMTP_URL: z.url({ protocol: /^smtps?$/ }).optional(),
  STOWAGE_MAIL_FROM: z.string().default('Stowage <stowage@localhost>'),
  STOWAGE_PROXIES: z.coerce.number().int().min(0).default(0),
  STOWAGE_CALLS_PER_MINUTE: z.coerce.number().int().positive().optional(),
  STOWAGE_ATTEMPTS_PER_MINUTE: z.coerce.number().int().positive().default(10),

  STOWAGE_OUTBOUND_DENY: z.string().default(''),
  STOWAGE_OUTBOUND_OVERRIDES: z.string().default(''),

  STOWAGE_MAX_BODY_MB: megabytes(4),
  STOWAGE_MAX_FILE_MB: megabytes(25),
  STOWAGE_MAX_MCP_FILE_MB: megabytes(1),
  STOWAGE_MAX_DASHBOARD_FILE_MB: megabytes(50),
  STOWAGE_MAX_STORAGE_MB: megabytes(5 * 1024),
  STOWAGE_MAX_BACKLOG: z.coerce.number().int().positive().default(100_000),
});

export type Settings = z.output<typeof environment>;

/** A variable that is set but empty counts as unset. */
export function readSettings(variables = process.env): Settings {
  const given = Object.entries(variables).filter(([, value]) => value !== '');
  const parsed = environment.safeParse(Object.fromEntries(given));
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
  throw new Error(problems.join('\n'));
}

export function limitsOf(settings: Settings): Limits {
  return {
    requestBody: settings.STOWAGE_MAX_BODY_MB,
    restFile: settings.STOWAGE_MAX_FILE_MB,
    mcpFile: settings.STOWAGE_MAX_MCP_FILE_MB,
    dashboardFile: settings.STOWAGE_MAX_DASHBOARD_FILE_MB,
    containerStorage: settings.STOWAGE_MAX_STORAGE_MB,
    backlog: settings.STOWAGE_MAX_BACKLOG,
    callsPerMinute: settings.STOWAGE_CALLS_PER_MINUTE,
    attemptsPerMinute: settings.STOWAGE_ATTEMPTS_PER_MINUTE,
  };
}

/** The balance below which calls are refused. Undefined when credits are only counted. */
export function creditFloorOf(settings: Settings): number | undefined {
  return settings.STOWAGE_CREDITS === 'enforced' ? settings.STOWAGE_CREDIT_FLOOR : undefined;
}

export interface ServerAddress {
  /** In every link that is handed out. */
  publicUrl: string;
  /** How this machine reaches the server. */
  localUrl: string;
}

export function addressOf(settings: Settings, port = settings.STOWAGE_PORT): ServerAddress {
  const { STOWAGE_HOST: listening } = settings;
  const host = listening === '0.0.0.0' || listening === '::' ? '127.0.0.1' : listening;
  const localUrl = `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
  return { localUrl, publicUrl: settings.STOWAGE_PUBLIC_URL ?? localUrl };
}

export function largestUploadOf(settings: Settings): number {
  return Math.max(settings.STOWAGE_MAX_FILE_MB, settings.STOWAGE_MAX_DASHBOARD_FILE_MB);
}
