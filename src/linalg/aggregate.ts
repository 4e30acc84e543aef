import { forEachEntry, type Sparse } from "./matrix.js";
import { collect } from "./rearrange.js";

/** States in groups, and the flows between the groups. The last row and column of `flows` stand for all other states. */
export interface Aggregation {
  /** -1 for a state in no group. */
  groupOf: Int32Array;
  flows: Sparse;
}

/** A move is strong if it has this share of the largest from its state. */
const STRONG = 0.1;

/**
 * Joins the states that have a positive weight along strong moves, into ever fewer groups
 * (after Vaněk, Mandel and Brezina 1996). A weak link is crossed only when a group has no other way out, so
 * the clusters of a nearly uncoupled chain stay apart. The flow along a move is its state's weight times its rate.
 */
export function* aggregations(moves: Sparse, weights: Float64Array): Generator<Aggregation> {
  let level = coarsen(moves, weights, neighbourhoods(moves, weights));
  for (let before = Infinity; level.flows.rows < 0.9 * before; ) {
    yield level;
    before = level.flows.rows;
    const active = new Float64Array(before).fill(1, 0, -1);
    const next = coarsen(level.flows, active, neighbourhoods(level.flows, active));
    level = { groupOf: level.groupOf.map((group) => (group < 0 ? -1 : next.groupOf[group])), flows: next.flows };
  }
}

/** A free state takes its strong successors if most are free; the states left over join their strongest successor. */
function neighbourhoods(
  { starts, indices, values }: Sparse,
  active: Float64Array,
): { groupOf: Int32Array; groups: number } {
  const groupOf = new Int32Array(active.length).fill(-1);
  let groups = 0;
  for (const isFirstPass of [true, false]) {
    for (let state = 0; state < active.length; state++) {
      if (!active[state] || groupOf[state] >= 0) continue;
      let [largest, host, hostRate, free, taken] = [0, -1, 0, 0, 0];
      for (let move = starts[state]; move < starts[state + 1]; move++) largest = Math.max(largest, values[move]);
      const isStrong = (move: number) => active[indices[move]] > 0 && values[move] >= STRONG * largest;
      for (let move = starts[state]; move < starts[state + 1]; move++) {
        if (!isStrong(move)) continue;
        if (groupOf[indices[move]] < 0) free++;
        else {
          taken++;
          if (values[move] > hostRate) [host, hostRate] = [groupOf[indices[move]], values[move]];
        }
      }
      if (isFirstPass && free < 4 * taken) continue;
      groupOf[state] = isFirstPass || host < 0 ? groups++ : host;
      if (groupOf[state] === host) continue;
      for (let move = starts[state]; move < starts[state + 1]; move++) {
        if (isStrong(move) && groupOf[indices[move]] < 0) groupOf[indices[move]] = groupOf[state];
      }
    }
  }
  return { groupOf, groups };
}

function coarsen(
  moves: Sparse,
  weights: Float64Array,
  { groupOf, groups }: { groupOf: Int32Array; groups: number },
): Aggregation {
  const flows = collect(moves.values, groups + 1, groups + 1, (put) =>
    forEachEntry(moves, (from, to, rate) => {
      if (groupOf[from] >= 0 && groupOf[to] !== groupOf[from])
        put(groupOf[from], groupOf[to] < 0 ? groups : groupOf[to], weights[from] * rate);
    }),
  );
  return { groupOf, flows };
}
