import { type Arena, withArena } from "../../kernels/arena.js";
import { evenBands, runBands } from "../../kernels/bands.js";
import type { Doubles } from "../../kernels/span.js";
import type { Dense } from "../matrix.js";
import { addProductInto, emptyTable, loadTable, strideFor, type Table, window } from "../product.js";
import { blendInto } from "../vectors.js";
import type { Budget } from "./budget.js";

/** A second pass of Gram-Schmidt is made when the first leaves less than this share of the length. */
const KEPT = 0.3;
const NEWEST = 4;
/** Columns that are recombined at a time. */
const COLUMNS = 4096;

/** Room for orthonormal vectors in the kernels' memory. Its work is charged to a budget. */
export class Space {
  readonly size: number;
  readonly budget: Budget;
  private readonly table: Table;
  private seed = 1;

  constructor(arena: Arena, size: number, capacity: number, budget: Budget) {
    arena.require(8 * capacity * strideFor(size), "Finding these eigenvalues");
    this.size = size;
    this.budget = budget;
    this.table = emptyTable(arena, capacity, size);
  }

  at(index: number): Doubles {
    const { values, stride } = this.table;
    return values.part(index * stride, index * stride + this.size);
  }

  /**
   * Takes from `y` its parts along the first `count` vectors. Returns those parts, then the length that is left.
   * A pass that leaves little of the length leaves its own rounding large, and is repeated (Daniel et al. 1976).
   * Most of a new Krylov vector lies along the last few, so a pass over those alone mostly spares the repeat.
   */
  projectInto(y: Doubles, count: number): Float64Array {
    const parts = new Float64Array(count + 1);
    if (count > 2 * NEWEST) this.passInto(parts, y, count - NEWEST);
    if (this.passInto(parts, y, 0) < KEPT) this.passInto(parts, y, 0);
    return parts;
  }

  /** Makes vector `index` orthonormal to those before. If it lay among them, a random one takes its place. */
  extend(index: number): Float64Array {
    const y = this.at(index);
    const parts = this.projectInto(y, index);
    if (parts[index] > 1e-15 * Math.hypot(...parts) && parts[index] > 1e-140) blendInto(y, 1 / parts[index], y);
    else {
      parts[index] = 0;
      if (index < this.size) this.extendRandomly(index);
    }
    return parts;
  }

  extendRandomly(index: number): void {
    this.randomInto(this.at(index));
    this.extend(index);
  }

  /** Entries of mean 0 and variance 1, the same on every run: a counter through the finalizer of MurmurHash3. */
  randomInto(y: Doubles): void {
    const view = y.view();
    let counter = this.seed;
    for (let at = 0; at < view.length; at++) {
      counter = (counter + 0x9e3779b9) | 0;
      let mixed = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
      mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
      view[at] = (mixed ^ (mixed >>> 16)) * (Math.sqrt(3) / 2 ** 31);
    }
    this.seed = counter;
  }

  /** Replaces the vectors from `first` on by the combinations of them that the rows of `weights` give. */
  recombine(first: number, weights: Dense): void {
    this.budget.work -= (weights.values.length * this.size) / 4;
    withArena((arena) => {
      const left = loadTable(arena, weights);
      const sum = emptyTable(arena, weights.rows, Math.min(COLUMNS, this.size));
      for (let column = 0; column < this.size; column += COLUMNS) {
        const part = window(this.table, first, column, weights.columns, Math.min(COLUMNS, this.size - column));
        sum.values.view().fill(0);
        addProductInto(sum, left, part);
        const [from, to] = [sum.values.view(), part.values.view()];
        for (let row = 0; row < sum.rows; row++) {
          to.set(from.subarray(row * sum.stride, row * sum.stride + part.columns), row * part.stride);
        }
      }
    });
  }

  /** One pass of Gram-Schmidt over the vectors from `first` on. Adds to `parts`, and returns the share of length left. */
  private passInto(parts: Float64Array, y: Doubles, first: number): number {
    const count = parts.length - 1 - first;
    const { values, stride } = this.table;
    const bands = evenBands(0, this.size, Math.min(count + 1, 8), 8);
    this.budget.work -= (0.6 * count + 1) * this.size + 5000;
    return withArena((arena) => {
      const [found, basis] = [arena.doubles(count), values.part(first * stride)];
      const [shares, squares] = [count, 1].map((each) => arena.doubles(each * (bands.edges.length - 1)));
      runBands("measureParts", bands, shares, y, basis, stride, count);
      const sums = found.view();
      for (let at = 0, view = shares.view(); at < view.length; at++) sums[at % count] += view[at];
      runBands("removeParts", bands, squares, y, basis, stride, count, found);
      for (let k = 0; k < count; k++) parts[first + k] += sums[k];
      const length = Math.sqrt(squares.view().reduce((sum, square) => sum + square));
      parts[first + count] = length;
      return length / Math.hypot(length, ...sums);
    });
  }
}
