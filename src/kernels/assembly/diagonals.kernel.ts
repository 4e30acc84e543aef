import { Doubles, Integers } from "./span";

/**
 * `y = diagonal · x` plus `count` further diagonals, an even number: the `d`th adds `values[d · size + at]` times
 * `x[at + offsets[d]]`. A value is 0 where that place lies outside `x`.
 */
export function multiplyDiagonals(
  _band: i32,
  first: i32,
  last: i32,
  y: Doubles,
  size: i32,
  count: i32,
  offsets: Integers,
  values: Doubles,
  diagonal: Doubles,
  x: Doubles,
): void {
  // The offsets rise, so between these two no place lies outside.
  const inner = min(last, max(first, -offsets[0]));
  const pairs = max(0, min(last, size - max(0, offsets[count - 1])) - inner) & ~1;
  const edge = inner + pairs;
  for (let at = first; at < last; at++) {
    if (at === inner) at = edge;
    if (at === last) break;
    let sum = diagonal[at] * x[at];
    for (let d = 0; d < count; d++)
      if (<u32>(at + offsets[d]) < <u32>size) sum += values[d * size + at] * x[at + offsets[d]];
    y[at] = sum;
  }
  // A stretch of `y` stays in the first cache while the diagonals pass over it, two at a time.
  for (let start = inner; start < edge; start += 1024) {
    const end = min(edge, start + 1024);
    for (let at = start; at < end; at += 2) y.setLanes(at, f64x2.mul(diagonal.lanes(at), x.lanes(at)));
    for (let d = 0; d < count; d += 2) {
      const former = values.from(d * size);
      const latter = former.from(size);
      const formerX = x.from(offsets[d]);
      const latterX = x.from(offsets[d + 1]);
      for (let at = start; at < end; at += 2) {
        const terms = f64x2.add(
          f64x2.mul(former.lanes(at), formerX.lanes(at)),
          f64x2.mul(latter.lanes(at), latterX.lanes(at)),
        );
        y.setLanes(at, f64x2.add(y.lanes(at), terms));
      }
    }
  }
}
