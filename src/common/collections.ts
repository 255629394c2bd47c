export function groupBy<Item, Key>(
  items: Iterable<Item>,
  keyOf: (item: Item) => Key,
): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function indexBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item> {
  return new Map(items.map((item) => [keyOf(item), item]));
}

export function sumBy<Item>(items: readonly Item[], amountOf: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + amountOf(item), 0);
}

export function toBatches<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, batch) =>
    items.slice(batch * size, (batch + 1) * size),
  );
}

/**
 * Splits items into consecutive batches that fit the budget. A larger item is a batch by itself.
 */
export function* toSizedBatches<Item>(
  items: Item[],
  budget: number,
  sizeOf: (item: Item) => number,
): Iterable<Item[]> {
  let [batch, used] = [[] as Item[], 0];
  for (const item of items) {
    const size = sizeOf(item);
    if (batch.length > 0 && used + size > budget) {
      yield batch;
      [batch, used] = [[], 0];
    }
    batch.push(item);
    used += size;
  }
  if (batch.length > 0) yield batch;
}

/** Takes the leading items whose sizes fit the budget, but at least one. */
export function takeWithin<Item extends { size: number }>(items: Item[], budget: number): Item[] {
  let used = 0;
  const end = items.findIndex((item, position) => (used += item.size) > budget && position > 0);
  return end === -1 ? items : items.slice(0, end);
}
