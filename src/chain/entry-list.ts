import { type Arithmetic, arithmeticOf, type Scalar, type Vector } from "../linalg/arithmetic.js";
import { countEntries, dense, forEachEntry, type Matrix } from "../linalg/matrix.js";
import { bucketed, DENSE_SHARE } from "../linalg/rearrange.js";
import { exactAmount, readAmount, type Written } from "./amount.js";
import { badEntry, MOST_ENTRIES, MOST_EXACT_ENTRIES, type Rounding, requireSize } from "./draft.js";
import { tidy } from "./tidy.js";

/** How an entry was written, in a byte. One with an exponent has `EXPONENT` plus its decimal places. */
const [NUMBER, FRACTION, DECIMAL, EXPONENT] = [0, 1, 2, 128];

/** A number with this many decimal places was computed, not rounded for print. */
const FULL_PLACES = 15;

/** The nonzero entries of a matrix as they are read, in any order, with what is known of their rounding. */
export class EntryList<N extends Scalar> {
  count = 0;
  rows: Int32Array;
  columns: Int32Array;
  values: Vector<N>;
  private styles: Uint8Array;
  private finest = 0;

  constructor(
    readonly field: Arithmetic<N>,
    expected = 8,
  ) {
    const capacity = Math.min(expected, this.limit());
    this.rows = new Int32Array(capacity);
    this.columns = new Int32Array(capacity);
    this.values = field.zeros(capacity);
    this.styles = new Uint8Array(capacity);
  }

  static of<N extends Scalar>(matrix: Matrix<N>): EntryList<N> {
    const entries = new EntryList(arithmeticOf(matrix.values), countEntries(matrix));
    forEachEntry(matrix, (row, column, value) => entries.add(row, column, value));
    return entries;
  }

  /** Reads a cell as `readAmount` does, and returns its value as a double. */
  add(row: number, column: number, cell: unknown): number {
    const written = readAmount(cell);
    const style = this.styleOf(written);
    if (written.value === 0) return 0;
    if (this.count === this.rows.length) this.grow();
    const at = this.count++;
    this.rows[at] = row;
    this.columns[at] = column;
    this.values[at] = (this.field.exact ? exactAmount(cell) : written.value) as N;
    if (style !== NUMBER) this.styles[at] = style;
    return written.value;
  }

  /** The same where rows and columns are numbered alike. A negative move is refused before a repeat can hide it. */
  addMove(from: number, to: number, cell: unknown): number {
    const value = this.add(from, to, cell);
    if (value < 0 && from !== to) throw badEntry(value);
    return value;
  }

  /** Gives each row and column a new index. An entry is dropped where one of them is -1. */
  renumber(newRow: ArrayLike<number>, newColumn: ArrayLike<number> = newRow): void {
    const { rows, columns, values, styles } = this;
    let kept = 0;
    for (let at = 0; at < this.count; at++) {
      rows[kept] = newRow[rows[at]];
      columns[kept] = newColumn[columns[at]];
      if (rows[kept] < 0 || columns[kept] < 0) continue;
      if (kept < at) {
        values[kept] = values[at];
        styles[kept] = styles[at];
      }
      kept++;
    }
    this.count = kept;
  }

  /** The square matrix in which repeated entries add up, and its rounding. */
  finish(size: number): { matrix: Matrix<N>; rounding(): Rounding } {
    requireSize(size);
    return { matrix: this.matrix(size), rounding: () => this.rounding(size) };
  }

  /** Half a unit of the finest decimal place for each decimal, and of its own last digit for one with an exponent. */
  rounding(size: number): Rounding {
    const rounding = { rows: new Float64Array(size), columns: new Float64Array(size) };
    const { styles } = this;
    for (let at = 0; at < this.count && this.finest < FULL_PLACES; at++) {
      if (styles[at] === NUMBER) styles[at] = this.styleOf(readAmount(String(this.field.toNumber(this.values[at]))));
    }
    for (let at = 0; at < this.count; at++) {
      if (styles[at] < DECIMAL) continue;
      const half = 0.5 * 10 ** -(styles[at] === DECIMAL ? this.finest : styles[at] - EXPONENT);
      rounding.rows[this.rows[at]] += half;
      rounding.columns[this.columns[at]] += half;
    }
    return rounding;
  }

  private matrix(size: number): Matrix<N> {
    const { field, count, rows, columns, values } = this;
    if (count < DENSE_SHARE * size * size) {
      const used = values instanceof Float64Array ? values.subarray(0, count) : values.slice(0, count);
      return tidy(bucketed(size, size, rows, columns, used as Vector<N>));
    }
    const cells = field.zeros(size * size);
    for (let at = 0; at < count; at++) {
      const place = rows[at] * size + columns[at];
      cells[place] = field.add(cells[place], values[at]);
    }
    return dense(size, size, cells);
  }

  private styleOf({ style, places }: Written): number {
    if (style === "number") return NUMBER;
    if (style === "fraction") return FRACTION;
    if (style === "exponent") return EXPONENT + Math.max(-100, Math.min(places, 100));
    if (places > this.finest) this.finest = places;
    return DECIMAL;
  }

  private limit(): number {
    return this.field.exact ? MOST_EXACT_ENTRIES : MOST_ENTRIES;
  }

  private grow(): void {
    const { exact } = this.field;
    requireSize(1, this.count + 1, exact);
    const capacity = Math.min(2 * this.count + 8, this.limit());
    this.rows = widened(this.rows, capacity);
    this.columns = widened(this.columns, capacity);
    this.styles = widened(this.styles, capacity);
    if (!exact) this.values = widened(this.values as Float64Array, capacity) as Vector<Scalar> as Vector<N>;
  }
}

/** A longer copy, with zeros at the end. */
export function widened<T extends Uint8Array | Uint16Array | Int32Array | Float64Array>(array: T, length: number): T {
  const longer = new (array.constructor as new (length: number) => T)(length);
  longer.set(array);
  return longer;
}
