import { type Arena, withArena } from "../../kernels/arena.js";
import type { Doubles } from "../../kernels/span.js";
import type { Dense } from "../matrix.js";
import { addProductInto, emptyTable, loadTable, strideFor, type Table, window } from "../product.js";
import { blendInto, orthogonalizeInto } from "../vectors.js";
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
   * Most of a new Krylov vector lies along the last few, so a pass over those alone mostly spares a second one.
   */
  projectInto(y: Doubles, count: number): Float64Array {
    const { values, stride } = this.table;
    const newest = count > 2 * NEWEST ? NEWEST : 0;
    const first =
      newest && orthogonalizeInto(y, { values: values.part((count - newest) * stride), length: stride }, newest, 0);
    const parts = orthogonalizeInto(y, { values, length: stride }, count, KEPT);
    for (let k = 0; first && k < newest; k++) parts[count - newest + k] += first[k];
    this.budget.work -= (0.7 * (count + newest) + 2) * this.size + 10_000;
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
}
