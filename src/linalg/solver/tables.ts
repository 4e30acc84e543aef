import { progress, type Watched } from "../../core/progress.js";
import { type Arena, withArena } from "../../kernels/arena.js";
import { doubles } from "../arithmetic.js";
import { type Dense, dense, forEachInRow, type Matrix } from "../matrix.js";
import { addProductInto, emptyTable, loadTable, readTable, strideFor, type Table, window } from "../product.js";
import { placesOf } from "../rearrange.js";
import { eliminationError, judgeRange } from "./factors.js";
import { eliminatePanels } from "./panels.js";
import type { Proof } from "./system.js";

// Answers that are whole matrices, by elimination without subtraction on one dense table, at the speed of the matrix
// product. Each gives `undefined` where doubles would leave their range; the general solver then goes column by column.

const METHOD = "elimination without subtraction";

/** `A⁻¹` for the given states, with a bound on the relative error of each entry. */
export function invert(moves: Matrix, states: Int32Array, options: Watched): (Proof & { inverse: Dense }) | undefined {
  const size = states.length;
  const sides = strideFor(size + 1);
  const places = placesOf(moves.rows, states);
  return withArena((arena) => {
    const table = emptyTable(arena, size, sides + size);
    const view = table.values.view();
    states.forEach((state, row) => {
      const leaving: number[] = [];
      forEachInRow(moves, state, (next, weight) => {
        if (places[next] < 0) leaving.push(weight);
        else view[row * table.stride + places[next]] = weight;
      });
      view[row * table.stride + size] = doubles.sum(leaving);
      view[row * table.stride + sides + row] = 1;
    });
    const inverse = window(table, 0, sides, size, size);
    progress(options, "eliminating", 0, 2);
    let isSafe = eliminateLeading(table, size, size + 1);
    progress(options, "eliminating", 1, 2);
    substituteBackInto(inverse, table);
    isSafe &&= !judgeRange(table.values).underflowed;
    return isSafe ? { inverse: readTable(inverse), ...proofFor(size) } : undefined;
  });
}

/**
 * The mean times between all pairs of states of an irreducible chain, in `O(n³)`. To find the times into one half of
 * the states, the other half is eliminated once for all of them, and the rest is the same problem at half the size.
 * `durations` is 1 for a state that takes time, else 0.
 */
export function passageMatrix(
  moves: Dense,
  durations: Float64Array,
  options: Watched,
): (Proof & { times: Dense }) | undefined {
  let [isSafe, done] = [true, 0];

  const solve = (rates: Dense, stays: Float64Array): Dense => {
    const size = rates.rows;
    const times = dense(size, size, new Float64Array(size * size));
    if (size === 1) progress(options, "passage times", ++done, moves.rows);
    for (const shift of size > 1 ? [0, size >> 1] : []) {
      const dropped = shift === 0 ? size >> 1 : size - shift;
      const kept = size - dropped;
      const original = (place: number) => (place + shift) % size;
      withArena((arena) => {
        const table = rotated(arena, rates, stays, shift);
        isSafe &&= eliminateLeading(table, dropped, size);
        const column = (first: number, rows: number) => readTable(window(table, first, size, rows, 1)).values;
        const inner = isSafe
          ? solve(readTable(window(table, dropped, dropped, kept, kept)), column(dropped, kept))
          : undefined;
        if (!inner) return;
        const [outer, direct] = [emptyTable(arena, dropped, kept), column(0, dropped)];
        for (let row = 0, view = outer.values.view(); row < dropped; row++)
          view.fill(direct[row], row * outer.stride, row * outer.stride + kept);
        addProductInto(outer, window(table, 0, dropped, dropped, kept), loadTable(arena, inner));
        substituteBackInto(outer, table);
        const view = outer.values.view();
        for (let row = 0; row < size; row++) {
          const from =
            row < dropped ? view.subarray(row * outer.stride) : inner.values.subarray((row - dropped) * kept);
          times.values.set(from.subarray(0, kept), original(row) * size + original(dropped));
        }
      });
    }
    return times;
  };
  const times = solve(moves, durations);
  return isSafe && times.values.every((time) => time < 1e300) ? { times, ...proofFor(moves.rows) } : undefined;
}

/** The table of `rates` with state `shift` first, and `stays` as one more column. */
function rotated(arena: Arena, { rows: size, values }: Dense, stays: Float64Array, shift: number): Table {
  const table = emptyTable(arena, size, size + 1);
  const view = table.values.view();
  for (let row = 0; row < size; row++) {
    const start = ((row + shift) % size) * size;
    view.set(values.subarray(start + shift, start + size), row * table.stride);
    view.set(values.subarray(start, start + shift), row * table.stride + size - shift);
    view[row * table.stride + size] = stays[(row + shift) % size];
  }
  return table;
}

/** Eliminates the first `pivots` states of a table. False if something may have underflowed. */
function eliminateLeading({ values, rows, stride }: Table, pivots: number, summed: number): boolean {
  const before = judgeRange(values);
  eliminatePanels({
    table: values,
    pivots,
    below: values.part(pivots * stride),
    rowsBelow: rows - pivots,
    stride,
    summed,
  });
  return !before.underflowed && !judgeRange(values).underflowed;
}

/** `x ← x + U x` from the last row up, where `U` lies above the diagonal of `factors`. */
function substituteBackInto(x: Table, factors: Table, first = 0, last = x.rows): void {
  if (last - first < 2) return;
  const middle = (first + last) >> 1;
  const rows = (from: number, to: number) => window(x, from, 0, to - from, x.columns);
  substituteBackInto(x, factors, middle, last);
  addProductInto(
    rows(first, middle),
    window(factors, first, middle, middle - first, last - middle),
    rows(middle, last),
  );
  substituteBackInto(x, factors, first, middle);
}

function proofFor(size: number): Proof {
  return { errorBound: eliminationError((size * size) / 2, size), method: METHOD };
}
