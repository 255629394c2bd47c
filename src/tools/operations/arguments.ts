import type { z } from 'zod';
import { toolError } from '../../common/errors.js';
import { parseJson } from '../../common/json/parse.js';
import { isJsonObject, type JsonObject } from '../../contract/json.js';
import { stringifyInTimeSlices } from '../../common/json/stream.js';
import { isLargeJson } from '../../common/json/stringify.js';
import { LARGE_INPUT_BYTES } from '../../common/limits.js';
import { offloadable } from '../../common/offload.js';
import { jsonSchemaOf, type JsonSchema } from '../../contract/tools/json-schema.js';
import { refuseStrayScope } from './stray-scopes.js';

const MOST_ISSUES_NAMED = 3;
const MOST_IGNORED_NAMED = 100;
/** A longer string is not parsed as JSON on the event loop. */
const LONGEST_REVIVED = 4 * LARGE_INPUT_BYTES;
/** Arguments that hold the caller's own data, which is never taken for JSON. */
const VERBATIM = ['content', 'value'];

function accepts(schema: JsonSchema, type: string): boolean {
  return schema.type === type || (schema.anyOf?.some((option) => accepts(option, type)) ?? false);
}

/** Parses a string as JSON, as some clients send every argument as one. Where text is valid, only an array is parsed. */
function revive(text: string, schema: JsonSchema): unknown {
  const mayBeText = accepts(schema, 'string');
  if (mayBeText && !(accepts(schema, 'array') && text.trimStart().startsWith('['))) return text;
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

interface Normalizing {
  /** The longest string that is revived. */
  longest: number;
  /** Is told each argument that the schema does not know. `path` leads to its parent. */
  onUnknown?(name: string, value: unknown, path: string): void;
}

/** Recurses only into properties that the schema names, so the caller's own data stays as it was sent. */
function normalize(sent: unknown, schema: JsonSchema, how: Normalizing, path = ''): unknown {
  const value =
    typeof sent === 'string' && sent.length <= how.longest ? revive(sent, schema) : sent;
  const items = schema.items as JsonSchema | undefined;
  if (Array.isArray(value) && items?.properties)
    return value.map((item, index) => normalize(item, items, how, `${path}[${index}]`));
  const properties = schema.properties as Record<string, JsonSchema> | undefined;
  if (!properties || !isJsonObject(value)) return value;
  const prefix = path && `${path}.`;
  return Object.fromEntries(
    Object.entries(value).flatMap(([name, given]) => {
      const isKnown = Object.hasOwn(properties, name);
      if (!isKnown && !schema.additionalProperties) how.onUnknown?.(name, given, prefix);
      const normalized =
        isKnown && !VERBATIM.includes(name)
          ? normalize(given, properties[name]!, how, prefix + name)
          : given;
      // The gate judges the call's own scope. An entry's stays null, for its schema to refuse.
      const isAbsent = normalized === null && !(name === 'scope' && path !== '');
      return isAbsent ? [] : [[name, normalized]];
    }),
  );
}

/** Drops nulls and revives stringified values. Unknown arguments pass, for the schema to judge. */
export function normalizeArguments(schema: z.ZodObject, raw: JsonObject): JsonObject {
  return normalize(raw, jsonSchemaOf(schema), { longest: LONGEST_REVIVED }) as JsonObject;
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const name = issue.path
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`))
    .join('')
    .slice(1);
  if (name === '') return issue.message;
  const isMissing = issue.code !== 'custom' && issue.input === undefined;
  if (isMissing) return `${name} is required`;
  return issue.message.startsWith('must ')
    ? `${name} ${issue.message}`
    : `${name}: ${issue.message}`;
}

export function describeIssues({ issues }: z.ZodError): string {
  return issues.slice(0, MOST_ISSUES_NAMED).map(describeIssue).join('; ');
}

export interface Parsed<Args> {
  args: Args;
  /** The names of the first arguments that the schema does not know. */
  ignored: string[];
}

/** Checks arguments against the schema. A thread gets them as JSON text, and parses strings of any length. */
export function parseArguments<Input extends z.ZodObject>(
  schema: Input,
  sent: JsonObject | string,
): Parsed<z.output<Input>> {
  const ignored: string[] = [];
  const isText = typeof sent === 'string';
  const normalized = normalize(isText ? JSON.parse(sent) : sent, jsonSchemaOf(schema), {
    longest: isText ? Infinity : LONGEST_REVIVED,
    onUnknown(name, value, path) {
      // The gate has judged the call's own scope.
      if (path + name !== 'scope') refuseStrayScope(name, value, path);
      if (value !== null && ignored.length < MOST_IGNORED_NAMED) ignored.push(path + name);
    },
  });
  const parsed = schema.safeParse(normalized, { reportInput: true });
  if (!parsed.success) throw toolError(describeIssues(parsed.error));
  return { args: parsed.data, ignored };
}

/** Wraps a function that parses arguments, so that it runs in a thread when they are large. */
export function offloadedParser<Options, Args>(
  moduleUrl: string,
  parse: (sent: JsonObject | string, options: Options) => Parsed<Args>,
): (containerId: string, sent: JsonObject, options: Options) => Promise<Parsed<Args>> {
  const run = offloadable(moduleUrl, parse);
  return async (containerId, sent, options) => {
    const isLarge = isLargeJson(sent);
    return run(
      { containerId, isLarge },
      isLarge ? await stringifyInTimeSlices(containerId, sent) : sent,
      options,
    );
  };
}
