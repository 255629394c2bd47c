import type { IndexDocument, IndexFilter, ScopeFilter } from '../search-index.js';

/** An inverted index from each source, tag, object and scope to the slots of its documents. */
export type Labels = Map<string, number[]>;

/** Only scoped documents have labels for it, so a container without scopes pays nothing. */
const SCOPED = 'scoped';

export function buildLabels(documents: IndexDocument[]): Labels {
  const labels: Labels = new Map();
  documents.forEach(({ source, tags, objectId, scope }, slot) => {
    const objectIds = objectId === undefined ? [] : [objectId];
    for (const label of labelGroups({ source, tags, objectIds }).flat()) add(labels, label, slot);
    if (scope) for (const label of [SCOPED, `scope ${scope}`]) add(labels, label, slot);
  });
  return labels;
}

/** Merges segments' labels, renumbering slots by `newSlots`. A slot that maps to -1 is dropped. */
export function mergeLabels(sources: readonly { labels: Labels; newSlots: Int32Array }[]): Labels {
  const merged: Labels = new Map();
  for (const { labels, newSlots } of sources) {
    for (const [label, slots] of labels) {
      for (const slot of slots) if (newSlots[slot]! >= 0) add(merged, label, newSlots[slot]!);
    }
  }
  return merged;
}

/** Turns a filter into groups of labels. A document passes if it has a label from every group. */
export function labelGroups({ source, tags = [], objectIds }: IndexFilter): string[][] {
  const groups = tags.map((tag) => [`tag ${tag}`]);
  if (source !== undefined) groups.push([`source ${source}`]);
  if (objectIds) groups.push(objectIds.map((id) => `object ${id}`));
  return groups;
}

/** Has a 1 at each of a segment's slots that the scope excludes. Undefined if there is none. */
export function hiddenSlots(
  labels: Labels,
  slots: number,
  { scope, withoutShared }: ScopeFilter,
): Uint8Array | undefined {
  const hidesShared = withoutShared && scope;
  if (scope === undefined || !(hidesShared || labels.has(SCOPED))) return undefined;
  const hidden = new Uint8Array(slots);
  if (hidesShared) hidden.fill(1);
  else for (const slot of labels.get(SCOPED)!) hidden[slot] = 1;
  for (const slot of labels.get(`scope ${scope}`) ?? []) hidden[slot] = 0;
  return hidden;
}

function add(labels: Labels, label: string, slot: number): void {
  const slots = labels.get(label);
  if (slots) slots.push(slot);
  else labels.set(label, [slot]);
}
