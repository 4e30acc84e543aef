import { Doubles } from "./span";
import { Lanes, Lost } from "./twofold";

// Tables in twice the precision of a double. A row holds `width` leading parts, then what each of them lacks.

/** `product = left · right`, where `right` has `size` rows. This is Dot2 of Ogita, Rump and Oishi (2005). */
export function multiplyTwofold(
  _band: i32,
  first: i32,
  last: i32,
  product: Doubles,
  left: Doubles,
  right: Doubles,
  size: i32,
  width: i32,
): void {
  for (let row = first; row < last; row++) {
    const sums = product.from(2 * width * row);
    const factors = left.from(2 * width * row);
    for (let at = 0; at < 2 * width; at++) sums[at] = 0;
    for (let k = 0; k < size; k++) {
      if (factors[k] === 0) continue;
      const a = f64x2.splat(factors[k]);
      const aLow = f64x2.splat(factors[width + k]);
      const terms = right.from(2 * width * k);
      for (let at = 0; at < width; at += 2) {
        const b = terms.lanes(at);
        const term = f64x2.mul(a, b);
        const before = sums.lanes(at);
        const sum = f64x2.add(before, term);
        const lost = f64x2.add(Lost.inProduct(a, b, term), Lost.inSum(before, term, sum));
        const cross = f64x2.add(f64x2.mul(aLow, b), f64x2.mul(a, terms.lanes(width + at)));
        sums.setLanes(at, sum);
        sums.setLanes(width + at, f64x2.add(sums.lanes(width + at), f64x2.add(lost, cross)));
      }
    }
  }
}

/** Divides each row by its sum `1 + e`, leaving out terms in `e²`, and moves all that fits into the leading parts. */
export function rescaleTwofold(_band: i32, first: i32, last: i32, values: Doubles, width: i32): void {
  for (let row = first; row < last; row++) {
    const entries = values.from(2 * width * row);
    let sums = Lanes.of(-1, 0);
    let lost = f64x2.splat(0);
    for (let at = 0; at < width; at += 2) {
      const next = f64x2.add(sums, entries.lanes(at));
      lost = f64x2.add(lost, f64x2.add(Lost.inSum(sums, entries.lanes(at), next), entries.lanes(width + at)));
      sums = next;
    }
    const excess = f64x2.splat(Lanes.total(sums) + Lanes.total(lost));
    for (let at = 0; at < width; at += 2) {
      const high = entries.lanes(at);
      const low = f64x2.sub(entries.lanes(width + at), f64x2.mul(high, excess));
      const sum = f64x2.add(high, low);
      entries.setLanes(at, sum);
      entries.setLanes(width + at, Lost.inSum(high, low, sum));
    }
  }
}

/** `values = scale · values + diagonal · I`. */
export function shiftTwofold(
  _band: i32,
  first: i32,
  last: i32,
  values: Doubles,
  width: i32,
  scale: f64,
  diagonal: f64,
): void {
  const scales = f64x2.splat(scale);
  for (let row = first; row < last; row++) {
    const entries = values.from(2 * width * row);
    for (let at = 0; at < width; at += 2) {
      const added = Lanes.of(at === row ? diagonal : 0, at + 1 === row ? diagonal : 0);
      const scaled = f64x2.mul(entries.lanes(at), scales);
      const high = f64x2.add(scaled, added);
      const lost = f64x2.add(Lost.inProduct(entries.lanes(at), scales, scaled), Lost.inSum(scaled, added, high));
      const low = f64x2.add(f64x2.mul(entries.lanes(width + at), scales), lost);
      const sum = f64x2.add(high, low);
      entries.setLanes(at, sum);
      entries.setLanes(width + at, Lost.inSum(high, low, sum));
    }
  }
}
