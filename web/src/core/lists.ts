export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** 0 for an empty list. Spreading a long list into Math.max would overflow the stack. */
export function largest(values: readonly number[]): number {
  return values.reduce((most, value) => Math.max(most, value), 0);
}

/** A copy, with the largest first. */
export function descending<Item>(items: readonly Item[], size: (item: Item) => number): Item[] {
  return [...items].sort((a, b) => size(b) - size(a));
}

/** Groups, and the items in each, keep the order of the list. */
export function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function isPresent<Item>(item: Item | null | undefined): item is Item {
  return item !== null && item !== undefined;
}
