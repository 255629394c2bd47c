import { InvalidArgumentError, Option, type Command } from 'commander';
import { describeError } from '../common/errors.js';
import { parseJson } from '../common/json/parse.js';
import { isJsonObject, type JsonObject } from '../contract/json.js';
import { PERMISSIONS } from '../contract/permissions.js';
import type { FieldFilter } from '../contract/tools/field-filters.js';

export function positiveNumber(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('It must be a number above 0.');
  return Number(text);
}

export function jsonObject(text: string): JsonObject {
  try {
    const value = parseJson(text);
    if (isJsonObject(value)) return value;
  } catch (error) {
    throw new InvalidArgumentError(`It must be a JSON object: ${describeError(error)}`);
  }
  throw new InvalidArgumentError('It must be a JSON object.');
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

const FILTER = /^(.+?)(!=|>=|<=|=|>|<|~)([^]*)$/;
const OPERATORS = {
  '=': 'eq',
  '!=': 'neq',
  '>': 'gt',
  '>=': 'gte',
  '<': 'lt',
  '<=': 'lte',
  '~': 'contains',
} as const;

export function fieldFilters(text: string, earlier: FieldFilter[] = []): FieldFilter[] {
  const [, field, sign, value = ''] = FILTER.exec(text) ?? [];
  if (!field)
    throw new InvalidArgumentError('It must be a field, one of = != > >= < <= ~, and a value.');
  return [...earlier, { field, operator: OPERATORS[sign as keyof typeof OPERATORS], value }];
}

export function formatOption(meaning: string): Option {
  return new Option('--format <format>', meaning).choices(['json', 'compact']);
}

export function languageOption(): Option {
  const meaning = 'its search models; auto turns multilingual once much of it is not English';
  return new Option('--language <language>', meaning).choices(['auto', 'english', 'multilingual']);
}

export function scopeOption(meaning: string): Option {
  return new Option('--scope <scope>', meaning)
    .env('STOWAGE_SCOPE')
    .argParser((scope: string, earlier: string | undefined) => {
      if (scope === (earlier ?? scope)) return scope;
      throw new InvalidArgumentError(`A command has one scope, and ${earlier} was given too.`);
    });
}

export function withOutput(command: Command): Command {
  return command.option('--json', 'print JSON');
}

function withContainer(command: Command): Command {
  const meaning = 'the container, by id or name; needed when there are several';
  return command.addOption(
    new Option('-c, --container <container>', meaning).env('STOWAGE_CONTAINER'),
  );
}

/** For commands that manage the data folder or, with --url, a server. See `chooseServer`. */
export function managing(command: Command): Command {
  return withOutput(command)
    .option('--url <url>', "a server's or a container's URL; default: this machine's data folder")
    .option('--key <key>', 'the API key for --url; default: STOWAGE_API_KEY');
}

export function managingContainer(command: Command): Command {
  return managing(withContainer(command));
}

export function withConnection(command: Command): Command {
  return withContainer(command)
    .addOption(new Option('--url <url>', "a container's or a server's URL").env('STOWAGE_URL'))
    .addOption(new Option('--key <key>', 'the API key for --url').env('STOWAGE_API_KEY'))
    .addOption(scopeOption('act for one user or project: see its entries and shared ones'));
}

/** For commands that call a container on a running server. */
export function callingContainer(command: Command): Command {
  return withOutput(withConnection(command));
}

export function withOrganization(command: Command): Command {
  return command.option(
    '--org <org>',
    "an organization's id or slug; default: the key's, or the operator's",
  );
}

export function withAccessLimits(command: Command): Command {
  return command
    .addOption(new Option('--level <level>').choices(PERMISSIONS).default('editor'))
    .option('--tool <tool>', 'allow only this tool (repeatable)', repeatable);
}

/** Loads a command's module only when it runs, which keeps the others quick to start. */
export function from<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, (...parameters: never[]) => Promise<void>>>,
  name: Name,
): (...parameters: unknown[]) => Promise<void> {
  return async (...parameters) => (await load())[name](...(parameters as never[]));
}

export function withTableOptions(command: Command): Command {
  return command
    .option('--header-row <number>', "a table's header row, from 1; 0 if it has none")
    .option('--header-row-count <count>', 'how many rows the header has; default: 1')
    .option('--header-sheet <name>', 'the sheet that --header-row is for; default: all')
    .option('--separator <name>', 'comma, semicolon, tab, pipe, space, none, or one character')
    .option('--decimal-mark <mark>', 'point or comma, for columns that do not show it')
    .option('--date-order <order>', 'day-first or month-first, for columns that do not show it');
}
