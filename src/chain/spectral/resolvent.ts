import { withArena } from "../../kernels/arena.js";
import { doubles, largestOf } from "../../linalg/arithmetic.js";
import { type Budget, spend } from "../../linalg/eigen/budget.js";
import { type Dominant, dominantEigenvalues } from "../../linalg/eigen/dominant.js";
import type { LinearMap } from "../../linalg/eigen/map.js";
import { modulus } from "../../linalg/eigen/schur.js";
import { countEntries, dense, forEachInRow, type Matrix, sparseFromRows } from "../../linalg/matrix.js";
import { load } from "../../linalg/solver/attempts.js";
import { FEW_MOVES } from "../../linalg/solver/choose.js";
import { elimination } from "../../linalg/solver/elimination.js";
import { loadOperator } from "../../linalg/solver/operator.js";
import { planElimination } from "../../linalg/solver/plan.js";
import { LIGHTEST, type Part, type Scaling } from "./part.js";
import type { Wanted } from "./stepping.js";

// Shift and invert. `σ (σ I - G)⁻¹` is where the chain is after a random time of mean 1/σ. Elimination without
// subtraction finds it to full precision however small σ is, and it spreads out the eigenvalues of `G` near 0.

export interface Inverse {
  /** The slowest eigenvalues by the shift σ; `undefined` if the budget runs out. None beyond `reach` is wanted. */
  slowest(shift: number, wanted: Wanted, reach?: number): Dominant | undefined;
  /** About how long that takes for `count` of them. */
  work(count: number): number;
}

/** Ordering the states costs about this many nanoseconds a move. */
const ORDERING_WORK = 250;
/** Multiply-adds of elimination in a nanosecond. */
const ELIMINATION_SPEED = 4;
/** A search takes about this many solves for each eigenvalue. */
const SOLVES = 20;

/**
 * Plans the elimination of a part, or gives `undefined` if it costs too much. With `mirrored`, it finds the
 * eigenvalues of `-P - I`: those of a chain on two copies of the states, which changes copy at every step, whose
 * eigenvectors are opposite on the two.
 */
export function inverseOf(part: Part, scaling: Scaling, budget: Budget, mirrored = false): Inverse | undefined {
  const { size } = part;
  const inside = mirrored ? 2 * size : size;
  const ordering = (part.moves.kind === "dense" ? 20 : ORDERING_WORK) * part.moves.values.length * (inside / size);
  if (part.restart || !spend(budget, ordering)) return undefined;
  const moves = withWayOut(part, mirrored);
  const blocks = { starts: Int32Array.of(0, inside), members: new Int32Array(inside).map((_, state) => state) };
  const plan = planElimination(
    { moves, blocks },
    (budget.work * ELIMINATION_SPEED) / 2,
    moves.values.length <= FEW_MOVES,
  );
  if (!plan) return undefined;
  const weights = scaling.weights?.map((weight) => Math.max(weight, LIGHTEST)) ?? new Float64Array(size).fill(1);
  const symmetric = scaling.symmetric && !weights.includes(LIGHTEST);

  const [factorWork, solveWork] = [plan.work / ELIMINATION_SPEED, 2 * plan.factorLength + 200 * inside];
  const slowest: Inverse["slowest"] = (shift, wanted, reach = Infinity) =>
    withArena((arena) => {
      if (16 * plan.length > arena.available() || !spend(budget, factorWork)) return undefined;
      for (let state = 0, exit = part.exit(); state < inside; state++) {
        const last = moves.kind === "dense" ? (state + 1) * moves.columns : moves.starts[state + 1];
        moves.values[last - 1] = exit[state % size] + shift;
      }
      const factors = elimination(
        arena,
        load(arena, { moves, blocks }, loadOperator(arena, moves)),
        plan,
        false,
        budget,
      );
      const vector = arena.doubles(inside + 1);
      const map: LinearMap = {
        size,
        symmetric,
        work: solveWork,
        fixed: part.closed && !mirrored ? weights : undefined,
        applyInto(y, x) {
          const [from, to, both] = [x.view(), y.view(), vector.view().fill(0)];
          for (let at = 0; at < size; at++) both[at] = from[at] / weights[at];
          for (let at = size; at < inside; at++) both[at] = -both[at - size];
          for (let at = 0; at < inside; at++) both[at] *= shift;
          factors.solveInto(vector, "right");
          for (let at = 0; at < size; at++)
            to[at] = (mirrored ? (both[at] - both[size + at]) / 2 : both[at]) * weights[at];
        },
      };
      const search = { ...wanted, rank: modulus, floor: shift / (shift + reach), power: 1 };
      const found = dominantEigenvalues(map, search, budget);
      const values = found?.values.map((value) => {
        const length = modulus(value);
        const error = (shift * value.error) / (length * Math.max(0, length - value.error));
        return { re: shift * (1 - value.re / length ** 2), im: (shift * value.im) / length ** 2, error };
      });
      return values && { ...found, values };
    });
  return { slowest, work: (count) => factorWork + SOLVES * count * solveWork };
}

/** A shift below the gap of any chain that is slow only by its size, and not so small that faster modes are lost. */
export function usualShift(part: Part): number {
  return 1e-8 * largestOf(part.leaving());
}

/** The moves, with one more state, to which each of the others has a last entry that is set later. */
function withWayOut({ moves, size, stay }: Part, mirrored: boolean): Matrix {
  if (moves.kind === "dense" && !mirrored) {
    const values = new Float64Array((size + 1) ** 2);
    for (let row = 0; row < size; row++)
      values.set(moves.values.subarray(row * size, (row + 1) * size), row * (size + 1));
    return dense(size + 1, size + 1, values);
  }
  const copies = mirrored ? 2 : 1;
  const inside = copies * size;
  return sparseFromRows(doubles, inside + 1, inside + 1, copies * (countEntries(moves) + 2 * size), (row, put) => {
    if (row === inside) return;
    const [state, offset] = [row % size, mirrored && row < size ? size : 0];
    let loop = mirrored ? (stay as Float64Array)[state] : 0;
    forEachInRow(moves, state, (to, value) => {
      if (to > state) {
        put(offset + state, loop);
        loop = 0;
      }
      put(offset + to, value);
    });
    put(offset + state, loop);
    put(inside, 1);
  });
}
