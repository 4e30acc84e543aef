import type { Goal } from "../core/accuracy.js";
import { groupAt, type Partition } from "../graph/graph.js";
import type { Sparse } from "../linalg/matrix.js";
import type { Proof, SolveOptions } from "../linalg/solver/system.js";

/** The kernels take this many channels at a time. */
export const LANES = 8;

export interface Problem {
  /** Counts, taken as rates. The last state is the end. */
  moves: Sparse;
  entries: Partition;
  /** The conversions, and perhaps their value, that directly follow each state. */
  rewards: Float64Array[];
  goal: Goal;
  options: SolveOptions;
}

/** A value for each state. The bound is on its relative error at the start, at least. */
export type Solved = Proof & { x: Float64Array };

export interface Loss {
  /** For each reward, the part of it that comes after a touch of the channel. */
  parts: Solved[];
  /** The mean visits to each state before that touch, over the count of moves out of the state. */
  times(): Float64Array;
}

/** A way to solve. The channels are asked for in rising order. */
export interface Method {
  /** The mean of each reward from each state on, with a bound on every entry. */
  ahead: Solved[];
  lossOf(channel: number): Loss | undefined;
}

/** The states in which a channel is first touched, and from which one can convert. */
export function doorsOf({ entries }: Problem, [{ x }]: Solved[], channel: number): Int32Array {
  return groupAt(entries, channel).filter((state) => x[state] > 0);
}
