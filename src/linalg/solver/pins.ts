import { groupAt, groupCount, type Partition } from "../../graph/graph.js";
import { arithmeticOf, type Scalar, type Vector } from "../arithmetic.js";
import { forEachInRow, type Matrix, rowStart } from "../matrix.js";
import type { Operator } from "./operator.js";
import type { System } from "./system.js";

/** A walk reads at most this many entries for each state of its class, and this many in all (about a millisecond). */
const READS_A_STATE = 20;
const MOST_READS = 30_000;
/** A pin that is visited this much less often than the busiest state is worth replacing. */
const TOO_LIGHT = 1e-4;

/** The system of closed classes with one state of each taken out. */
export function pinned<N extends Scalar>(moves: Matrix<N>, classes: Partition, pins: Int32Array): System<N> {
  const members = new Int32Array(classes.members.length - pins.length);
  const starts = [0];
  for (let group = 0, count = 0; group < pins.length; group++) {
    for (let at = classes.starts[group]; at < classes.starts[group + 1]; at++) {
      if (classes.members[at] !== pins[group]) members[count++] = classes.members[at];
    }
    if (count > starts[starts.length - 1]) starts.push(count);
  }
  return { moves, blocks: { starts: Int32Array.from(starts), members } };
}

export function firstStates({ starts, members }: Partition): Int32Array {
  return starts.slice(0, -1).map((start) => members[start]);
}

/** What flows from the pins into the other states. */
export function flowFrom<N extends Scalar>(moves: Matrix<N>, pins: Int32Array): Vector<N> {
  const flow = arithmeticOf(moves.values).zeros(moves.rows);
  for (const pin of pins) {
    forEachInRow(moves, pin, (next, rate) => {
      flow[next] = rate;
    });
  }
  return flow;
}

/** Where a short walk in each class ends. It follows any drift, so that state is likely to be visited often. */
export function walkedPins(moves: Matrix, classes: Partition): Int32Array {
  // The walk need only be the same each time: this is the "minimal standard" generator of Park and Miller.
  let seed = 1;
  const uniform = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  return classes.starts.slice(1).map((end, group) => {
    const size = end - classes.starts[group];
    let state = classes.members[classes.starts[group]];
    for (let reads = size > 1 ? Math.min(READS_A_STATE * size, MOST_READS) : 0; reads > 0; ) {
      const first = rowStart(moves, state);
      const last = rowStart(moves, state + 1);
      let left = 0;
      for (let entry = first; entry < last; entry++) left += moves.values[entry];
      let entry = first;
      for (left *= uniform(); entry < last - 1 && left >= moves.values[entry]; entry++) left -= moves.values[entry];
      if (moves.values[entry] > 0) state = moves.kind === "dense" ? entry - first : moves.indices[entry];
      reads -= last - first;
    }
    return state;
  });
}

/** The state of each class that `x` says is left most often, or `undefined` if every pin has `share` of that. */
export function busiestStates(
  operator: Operator,
  classes: Partition,
  x: Float64Array,
  pins: Int32Array,
  share = TOO_LIGHT,
): Int32Array | undefined {
  const total = operator.products().total.view();
  const flow = (state: number) => x[state] * total[state];
  const busiest = Int32Array.from({ length: groupCount(classes) }, (_, group) =>
    groupAt(classes, group).reduce((best, state) => (flow(state) > flow(best) ? state : best)),
  );
  return pins.some((pin, group) => flow(pin) < share * flow(busiest[group])) ? busiest : undefined;
}
