import type { Watched } from "../../core/progress.js";
import type { Partition } from "../../graph/graph.js";
import type { Scalar, Vector } from "../arithmetic.js";
import type { Matrix } from "../matrix.js";

/**
 * The matrix `A = D - W` on the states in `blocks`, which are called *inside*. `W` is `moves`, with an empty
 * diagonal and no negative entry, and `D` holds its row sums, moves to the outside included. Every inside state
 * must have a path to the outside, and every move between two blocks must lead to the earlier one. The states of a block rise.
 */
export interface System<N extends Scalar = number> {
  moves: Matrix<N>;
  blocks: Partition;
  /** The answer fades along the chain, so that sweeps come second to a cheap elimination. */
  fades?: boolean;
}

/** `A x = b` looks ahead from each state; `x A = b` follows a flow through the states. */
export type Side = "right" | "left";

export const METHODS = ["auto", "eliminate", "iterate"] as const;

export interface SolveOptions extends Watched {
  /** The largest error to accept. Without it a solve aims at 1e-9 and accepts 1e-6. */
  tolerance?: number;
  /** By default the method is chosen from the structure and an estimate of the cost. */
  method?: (typeof METHODS)[number];
}

export const SOLVE_KEYS = ["tolerance", "method", "onProgress"] as const;

export interface Proof {
  /** A proved bound on the error, rounding included; 0 for fractions. */
  errorBound: number;
  /** How the answer was found, in words. */
  method: string;
}

export const BY_GRAPH: Proof = { errorBound: 0, method: "the graph alone" };

export interface Solution<N extends Scalar = number> extends Proof {
  x: Vector<N>;
  /** Even a tiny entry is proved right relative to its own size. */
  entrywise: boolean;
}

/**
 * A `least` effort takes the bound that elimination has for free if it is acceptable, even above the aim.
 * The `most` goes on toward the last digit, for values that will be subtracted from each other.
 */
export type Effort = "least" | "usual" | "most";

/** Solves with one system many times. Every vector covers all states, and none may have a negative entry. */
export interface Solver<N extends Scalar = number> {
  /**
   * `given` is `b` inside and the known values of `x` outside. The bound is the largest relative error, values
   * under 1e-290 aside.
   */
  right(given: Vector<N>, effort?: Effort): Solution<N>;
  /**
   * `given` is where a flow enters. Inside, `x` is the time that it spends in each state; outside, how much of it
   * ends there. The bound is on the latter, in the 1-norm, for a flow of 1 in all.
   */
  left(given: Vector<N>, effort?: Effort): Solution<N>;
}

/** The proof of an answer that rests on several solves: their bounds add up, or with `largest` the largest counts. */
export function jointProof(proofs: readonly Proof[], largest = false): Proof {
  const errorBound = proofs.reduce(
    (joint, each) => (largest ? Math.max(joint, each.errorBound) : joint + each.errorBound),
    0,
  );
  const methods = new Set(proofs.map(({ method }) => method).filter((method) => method !== BY_GRAPH.method));
  return { errorBound, method: [...methods].join("; ") || BY_GRAPH.method };
}

/** Each state's block, or -1 outside. */
export function blockOfStates({ moves, blocks }: System<Scalar>): Int32Array {
  const blockOf = new Int32Array(moves.rows).fill(-1);
  for (let block = 0; block < blocks.starts.length - 1; block++) {
    for (let at = blocks.starts[block]; at < blocks.starts[block + 1]; at++) blockOf[blocks.members[at]] = block;
  }
  return blockOf;
}
