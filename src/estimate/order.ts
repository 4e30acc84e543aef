/** Up to this length, a run is sorted by insertion. */
const SHORT_RUN = 24;

/**
 * A stable counting sort of `items` by `keys[item]`, each below `size`. The items of key `k` end at `ends[k]`.
 */
export function groupedBy(keys: Int32Array, size: number, items: Int32Array): { order: Int32Array; ends: Int32Array } {
  const ends = new Int32Array(size + 1);
  for (let at = 0; at < items.length; at++) ends[keys[items[at]] + 1]++;
  for (let key = 0; key < size; key++) ends[key + 1] += ends[key];
  const order = new Int32Array(items.length);
  for (let at = 0; at < items.length; at++) order[ends[keys[items[at]]]++] = items[at];
  return { order, ends: ends.subarray(0, size) };
}

/** Sorts the rising items from `first` to `end` by time. Equal times keep their order. */
export function sortByTime(items: Int32Array, first: number, end: number, times: Float64Array): void {
  let at = first + 1;
  while (at < end && times[items[at - 1]] <= times[items[at]]) at++;
  if (at < end && end - first > SHORT_RUN) {
    items.subarray(first, end).sort((a, b) => times[a] - times[b] || a - b);
    return;
  }
  for (; at < end; at++) {
    const item = items[at];
    let place = at;
    for (; place > first && times[items[place - 1]] > times[item]; place--) items[place] = items[place - 1];
    items[place] = item;
  }
}

const NUMBER = /^-?\d+(\.\d+)?$/;

/** Labels as people would list them, whatever the order of the data: numbers by value, and `s2` before `s10`. */
export function naturalOrder(labels: readonly string[]): number[] {
  const values = labels.map((label) => (NUMBER.test(label) ? Number(label) : Number.NaN));
  const areNumbers = !values.some(Number.isNaN);
  const keys = areNumbers ? values : labels.map((label) => label.replace(/\d+/g, (run) => run.padStart(16, "0")));
  const compare = <T>(a: T, b: T) => Number(a > b) - Number(a < b);
  return [...labels.keys()].sort((a, b) => compare(keys[a], keys[b]) || compare(labels[a], labels[b]));
}

/** The values at `places`. */
export function gathered<T extends Int32Array | Float64Array>(column: T, places: Int32Array): T {
  const values = new (column.constructor as new (length: number) => T)(places.length);
  for (let at = 0; at < places.length; at++) values[at] = column[places[at]];
  return values;
}
