import type { Doubles } from "../../kernels/span.js";
import type { Side } from "./system.js";

/** A way to solve one system. Nothing that it finds is trusted, unless it comes with a relative error. */
export interface Method {
  name: string;
  /** With this, it gives up on an answer that fades by many orders of magnitude, and calls this to say so. */
  onFading?(): void;

  /**
   * Replaces a right-hand side of any sign, which is 0 outside, by a solution with about `reduction` times its
   * error. What it leaves outside means nothing. `sizes` tells how large each entry is, where all of them matter.
   * It may write over the `idle` vectors. False if it gave up.
   */
  improveInto(x: Doubles, side: Side, reduction: number, sizes?: Doubles, idle?: Doubles[]): boolean;
  /** Elimination can also solve outright, for a given vector without negative entries; see `Substitution`. */
  direct?: {
    relativeError: number;
    solveInto(x: Doubles, side: Side): Float64Array | undefined;
  };
}

/** What a solution says of the method that found it. */
export function creditOf({ name, direct }: Method): { method: string; entrywise: boolean } {
  return { method: name, entrywise: direct !== undefined };
}
