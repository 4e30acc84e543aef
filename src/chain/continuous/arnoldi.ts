import { withArena } from "../../kernels/arena.js";
import { Space } from "../../linalg/eigen/space.js";
import { inverseOf, shifted, squareOf } from "../../linalg/functions.js";
import type { Dense } from "../../linalg/matrix.js";
import { type Course, type Resolvent, withResolvent } from "./resolvent.js";

// Arnoldi's method on the resolvent (van den Eshof and Hochbruck 2006): a chain's rates, as seen from a few vectors.

export const MOST_VECTORS = 40;

/** An orthonormal basis that starts with `x / length`. */
export interface Arnoldi {
  length: number;
  resolvent: Resolvent;
  /** Adds a vector, and returns how much of the resolvent's image of the last one lies along it. */
  grow(): number;
  /** How many times it has grown. */
  count(): number;
  /** Good until the next `grow`. */
  vector(index: number): Float64Array;
  /** The rates on the first `count` vectors, in units of the resolvent's. */
  rates(count: number): Dense;
}

export function withArnoldi<T>(course: Course, rate: number, x: Float64Array, work: (arnoldi: Arnoldi) => T): T {
  return withArena((arena) => {
    const space = new Space(arena, x.length, MOST_VECTORS + 1, { work: Infinity });
    const vector = (index: number) => space.at(index).view();
    vector(0).set(x);
    const [length] = space.extend(0);
    const columns: Float64Array[] = [];
    return withResolvent(course, rate, (resolvent) =>
      work({
        length,
        resolvent,
        vector,
        count: () => columns.length,
        grow() {
          const next = columns.length + 1;
          const image = resolvent.apply(vector(next - 1));
          vector(next).set(image);
          columns.push(space.extend(next));
          return columns[next - 1][next];
        },
        rates: (count) => shifted(inverseOf(squareOf(count, (i, j) => columns[j][i] ?? 0)), -1, 1),
      }),
    );
  });
}
