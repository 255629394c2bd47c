import { groupBy } from '../../../common/collections.js';
import type { JsonObject } from '../../../contract/json.js';
import type { EntrySummary } from '../../../contract/tools/entries.js';
import { dayOf, facts, quote } from './lines.js';

export interface ShownEntry {
  id: string;
  time?: string | number;
  content: string;
  source?: string;
  scope?: string;
  facts?: object;
  /** Further entries, each under the name of its relation to this one. */
  related?: (readonly [string, ShownEntry])[];
}

export function related(name: string, summaries: EntrySummary[] = []): [string, ShownEntry][] {
  return summaries.map(({ id, occurredAt, content }) => [name, { id, time: occurredAt, content }]);
}

/** An entry's properties as facts, without a record's fields where they are its content. */
export function propertyFacts(content: string, properties: JsonObject = {}): object {
  const { _object: object, _fields: fields, ...others } = properties;
  return {
    object,
    fields: JSON.stringify(fields) === content ? undefined : fields,
    properties: others,
  };
}

/** An entry that comes up more than once gets a number, and is shown in full only once. */
export function entryLines(entries: ShownEntry[]): string[] {
  const others = entries.flatMap((entry) => entry.related ?? []).map(([, other]) => other);
  const repeated = [...groupBy([...entries, ...others], ({ id }) => id)].filter(
    ([, all]) => all.length > 1,
  );
  const numbers = new Map(repeated.map(([id], at) => [id, `#${at + 1}`]));
  const shown = new Set(entries.map(({ id }) => id));
  // What all entries have in common is said once.
  const common = (name: 'source' | 'scope'): string | undefined =>
    entries.length > 1 && entries.every((entry) => entry[name] === entries[0]![name])
      ? entries[0]![name]
      : undefined;
  const shared = { source: common('source'), scope: common('scope') };

  function linesOf(entry: ShownEntry, relation?: string): string[] {
    const source = entry.source === shared.source ? undefined : entry.source;
    const scope = entry.scope === shared.scope ? undefined : entry.scope;
    const day = entry.time === undefined ? undefined : dayOf(entry.time);
    const head = [relation, numbers.get(entry.id), entry.id, day].filter(Boolean);
    const line = [...head, ...facts({ source, scope, ...entry.facts })].join(' ');
    const text = quote(entry.content);
    return [
      // Several lines begin below each other, so that a table or a list keeps its shape.
      ...(text.includes('\n') ? [line, text] : [`${line} ${text}`]),
      ...(entry.related ?? []).flatMap(([name, other]) => {
        if (shown.has(other.id)) return `${name} ${numbers.get(other.id)}`;
        shown.add(other.id);
        return linesOf(other, name);
      }),
    ];
  }

  return [...facts(shared), ...entries.flatMap((entry) => linesOf(entry))];
}
