import { Rows } from "./rows";
import { Doubles, Integers } from "./span";

// Eight channels are taken at once, as lanes that share each look at a move or a touch. State 0 is the start.

/**
 * One Gauss-Seidel sweep over all states but the end: down to the start, or up from the one after it. Lane `k` is the
 * channel `first + k`, and the states that it `entered` hold their `fixed` value.
 */
export function sweepChannels(
  x: Doubles,
  rows: Rows,
  totals: Doubles,
  entered: Integers,
  first: i32,
  fixed: Doubles,
  direction: i32,
): void {
  const starts = rows.starts;
  const indices = rows.indices;
  const values = rows.values;
  for (let state = direction > 0 ? 1 : rows.size - 2; state >= 0 && state < rows.size - 1; state += direction) {
    let a = f64x2.splat(0);
    let b = a;
    let c = a;
    let d = a;
    for (let move = starts[state], end = starts[state + 1]; move < end; move++) {
      const next = x.from(8 * indices[move]);
      const count = v128.load64_splat(values.address(move));
      a = f64x2.add(a, f64x2.mul(count, next.lanes(0)));
      b = f64x2.add(b, f64x2.mul(count, next.lanes(2)));
      c = f64x2.add(c, f64x2.mul(count, next.lanes(4)));
      d = f64x2.add(d, f64x2.mul(count, next.lanes(6)));
    }
    const own = x.from(8 * state);
    const share = f64x2.splat(1 / totals[state]);
    own.setLanes(0, f64x2.mul(a, share));
    own.setLanes(2, f64x2.mul(b, share));
    own.setLanes(4, f64x2.mul(c, share));
    own.setLanes(6, f64x2.mul(d, share));
    const lane = entered[state] - first;
    if (lane >= 0 && lane < 8) own[lane] = fixed[state];
  }
}

/**
 * Adds up each channel's squared influences over a band of paths. A state's row of `table` holds its `times` in each
 * lane, and then its chance of converting. `kept` is each lane's share of a conversion.
 */
export function addSquaredInfluences(
  band: i32,
  first: i32,
  last: i32,
  sums: Doubles,
  table: Doubles,
  kept: Doubles,
  chance: f64,
  visited: Integers,
  ends: Integers,
  conversions: Doubles,
  losses: Doubles,
): void {
  const own = sums.from(8 * band);
  for (let path = first, touch = first > 0 ? ends[first - 1] : 0; path < last; path++) {
    let a = f64x2.splat(0);
    let b = a;
    let c = a;
    let d = a;
    let here = table;
    for (const end = ends[path]; touch < end; touch++) {
      const next = table.from(16 * visited[touch]);
      a = f64x2.add(a, f64x2.mul(here.lanes(0), f64x2.sub(next.lanes(8), here.lanes(8))));
      b = f64x2.add(b, f64x2.mul(here.lanes(2), f64x2.sub(next.lanes(10), here.lanes(10))));
      c = f64x2.add(c, f64x2.mul(here.lanes(4), f64x2.sub(next.lanes(12), here.lanes(12))));
      d = f64x2.add(d, f64x2.mul(here.lanes(6), f64x2.sub(next.lanes(14), here.lanes(14))));
      here = next;
    }
    const won = conversions[path];
    const lost = losses[path];
    addSquares(own, a, here, kept, chance, won, lost);
    addSquares(own.from(2), b, here.from(2), kept.from(2), chance, won, lost);
    addSquares(own.from(4), c, here.from(4), kept.from(4), chance, won, lost);
    addSquares(own.from(6), d, here.from(6), kept.from(6), chance, won, lost);
  }
}

/** What one more such journey adds to the chance without the channel, less the kept share of what it adds with it. */
function addSquares(sums: Doubles, way: v128, end: Doubles, kept: Doubles, chance: f64, won: f64, lost: f64): void {
  const base = f64x2.add(way, f64x2.mul(kept.lanes(0), f64x2.splat(chance)));
  const ifLost = f64x2.sub(base, f64x2.mul(end.lanes(0), end.lanes(8)));
  const ifWon = f64x2.add(ifLost, f64x2.sub(end.lanes(0), kept.lanes(0)));
  const squares = f64x2.add(
    f64x2.mul(f64x2.splat(lost), f64x2.mul(ifLost, ifLost)),
    f64x2.mul(f64x2.splat(won), f64x2.mul(ifWon, ifWon)),
  );
  sums.setLanes(0, f64x2.add(sums.lanes(0), squares));
}
