/** The least whole number from `low` at which `holds`, which then stays true; `high` if there is none before it. */
export function fewestWhere(low: number, high: number, holds: (count: number) => boolean): number {
  let [from, to] = [low, low];
  for (let stride = 1; to < high && !holds(to); stride *= 2) [from, to] = [to + 1, Math.min(high, to + stride)];
  while (from < to) {
    const middle = from + Math.floor((to - from) / 2);
    if (holds(middle)) to = middle;
    else from = middle + 1;
  }
  return to;
}
