import { lazy } from "../../core/cache.js";
import { type Arena, withArena } from "../../kernels/arena.js";
import { evenBands, expectWork, runBands, threadCount } from "../../kernels/bands.js";
import type { Doubles, Integers } from "../../kernels/span.js";
import type { Matrix, Sparse } from "../matrix.js";
import { columnBands, loadMatrix, multiplyDenseLeftInto, multiplyInto, type Resident } from "../resident.js";
import { loadTiles, multiplyTiledInto, type Tiled } from "../tiles.js";
import type { Side } from "./system.js";
import { strongMoves } from "./thin.js";

/** `A = D - W` on all the states. Each form is loaded when it is first asked for, which must be in its own arena. */
export interface Operator {
  matrix: Matrix;
  /** By rows, for elimination. */
  rows(): Resident;
  products(): Products;
  /** Of a dense matrix; see `strongMoves`. */
  strong(): Sparse | undefined;
}

/** What products and residuals need. A dense matrix is read by `rows`, and a sparse one by `tiles`. */
export type Products = ({ rows: Resident; tiles?: undefined } | { tiles: Tiled }) & {
  moveStarts: Integers;
  /** The diagonal of `D`, and what its rounding dropped. */
  total: Doubles;
  totalLow: Doubles;
  /** Never written to. */
  zeros: Doubles;
};

/** A vector to twice the precision of doubles: `x + low`. */
export interface Twofold {
  x: Doubles;
  low: Doubles;
  /** False while `low` is all zeros. */
  refined: boolean;
  /** Until it is refined, it is right to fewer digits than doubles have, so a cheaper residual serves as well. */
  rough?: boolean;
}

/** What is left of each equation, and a proved bound on the error of that figure. */
export interface Residual {
  residual: Doubles;
  slack: Doubles;
}

export function loadOperator(arena: Arena, matrix: Matrix): Operator {
  // Workers start while the pins and the plan are chosen.
  expectWork(20 * matrix.values.length);
  const rows = lazy(() => loadMatrix(arena, matrix));
  const products = lazy((): Products => {
    const [total, totalLow, zeros] = Array.from({ length: 3 }, () => arena.doubles(matrix.rows));
    if (matrix.kind === "sparse") {
      const tiles = loadTiles(arena, matrix, { sums: { total, totalLow } });
      return { tiles, moveStarts: tiles.rowStarts, total, totalLow, zeros };
    }
    runBands("sumRows", rows().bands, rows().record, total, totalLow);
    return { rows: rows(), moveStarts: rows().starts, total, totalLow, zeros };
  });
  return { matrix, rows, products, strong: lazy(() => strongMoves(rows())) };
}

/** `y = W x + diagonal · x`, or on the left `x W + diagonal · x`. */
export function multiplyMovesInto(y: Doubles, products: Products, side: Side, diagonal: Doubles, x: Doubles): void {
  if (products.tiles) multiplyTiledInto(y, products.tiles, side === "left", diagonal, x);
  else (side === "left" ? multiplyDenseLeftInto : multiplyInto)(y, products.rows, diagonal, x);
}

/** `source - A x` or `source - x A`, on all the states, as if in twice the precision. */
export function residualInto(out: Residual, products: Products, side: Side, source: Doubles, at: Twofold): void {
  const { moveStarts, total, totalLow, zeros } = products;
  withArena((arena) => {
    const low = at.refined ? at.low : zeros;
    const job = arena.record("Residual", {
      moveStarts,
      total,
      totalLow,
      source,
      x: at.x,
      low,
      refined: Number(at.refined),
      rough: Number(at.rough === true && !at.refined && side === "left"),
      residual: out.residual,
      slack: out.slack,
    });
    if (products.tiles) {
      const { bands, record, side: width } = products.tiles;
      runBands(
        "residualByTiles",
        bands,
        job,
        record,
        Number(side === "left"),
        arena.doubles(threadCount() * 4 * width),
      );
    } else if (side === "right")
      runBands("residualByRows", products.rows.bands, job, products.rows.values, total.length);
    else {
      const bands = columnBands(products.rows);
      const count = bands.edges.length - 1;
      const tallies = arena.doubles(count * 2 * (total.length + 1));
      runBands("sumDownColumns", bands, job, products.rows.values, total.length, tallies);
      runBands("residualByColumns", evenBands(0, total.length, 10 * count), job, total.length, tallies, count);
    }
  });
}
