import { lazy } from "../../core/cache.js";
import type { Arena } from "../../kernels/arena.js";
import { evenBands, runBands } from "../../kernels/bands.js";
import type { Doubles } from "../../kernels/span.js";
import type { Matrix } from "../matrix.js";
import { loadMatrix, type Resident, transposeResident } from "../resident.js";
import type { Side } from "./system.js";

/** `A = D - W` on all the states, in the kernels' memory. Its lazy parts must first be asked for in its own arena. */
export interface Operator {
  matrix: Matrix;
  moves: Resident;
  /** The diagonal of `D`, and what its rounding dropped. */
  totals(): { total: Doubles; totalLow: Doubles };
  /** What an equation of this side reads: the moves out of a state, or those into it. A dense matrix serves both. */
  rows(side: Side): Resident;
}

/** A vector to twice the precision of doubles: `x + low`. */
export interface Twofold {
  x: Doubles;
  low: Doubles;
  /** False while `low` is all zeros. */
  refined: boolean;
}

/** What is left of each equation, and a proved bound on the error of that figure. */
export interface Residual {
  residual: Doubles;
  slack: Doubles;
}

export function loadOperator(arena: Arena, matrix: Matrix): Operator {
  const moves = loadMatrix(arena, matrix);
  const transposed = lazy(() => transposeResident(arena, moves));
  const totals = lazy(() => {
    const [total, totalLow] = [arena.doubles(moves.size), arena.doubles(moves.size)];
    runBands("sumRows", moves.bands, moves.record, total, totalLow);
    return { total, totalLow };
  });
  return { matrix, moves, totals, rows: (side) => (side === "left" && !moves.dense ? transposed() : moves) };
}

/** Makes the lazy parts that `side` needs, so that it can be used within a nested arena. */
export function prepare(operator: Operator, side: Side): void {
  operator.totals();
  operator.rows(side);
}

/** `source - A x` or `source - x A`, on all the states, as if in twice the precision. */
export function residualInto(
  out: Residual,
  arena: Arena,
  operator: Operator,
  side: Side,
  source: Doubles,
  at: Twofold,
): void {
  const rows = operator.rows(side);
  const fields = {
    rows: rows.record,
    moveStarts: operator.moves.starts,
    ...operator.totals(),
    source,
    x: at.x,
    low: at.low,
  };
  const job = arena.record("Residual", { ...fields, ...out });
  if (side === "left" && rows.dense) runBands("residualByColumns", evenBands(0, rows.size, 2 * rows.size, 256), job);
  else runBands("residualByRows", rows.bands, job, Number(at.refined));
}
