import type { Dense } from "../linalg/matrix.js";
import type { Random } from "../random/generator.js";

export interface Clusters {
  /** A row for each cluster. */
  centres: Dense;
  /** The cluster of each point. */
  labels: Int32Array;
  /** The sum of squared distances to the centres. */
  scatter: number;
}

/**
 * Groups the rows of `points` by Lloyd's method, from centres drawn as in k-means++ (Arthur and Vassilvitskii 2007).
 * With fewer distinct points than `count`, some clusters are empty and repeat a centre.
 */
export function kMeans(points: Dense, count: number, random: Random, rounds = 30): Clusters {
  const { rows, columns, values } = points;
  const centres = new Float64Array(count * columns);
  const labels = new Int32Array(rows);
  const distances = new Float64Array(rows).fill(Infinity);
  for (let cluster = 0; cluster < count; cluster++) {
    const drawn = cluster === 0 ? random.below(rows) : random.pick(distances);
    centres.set(values.subarray(drawn * columns, (drawn + 1) * columns), cluster * columns);
    for (let row = 0; row < rows; row++) {
      const square = squareDistance(values, row, centres, cluster, columns);
      if (square >= distances[row]) continue;
      distances[row] = square;
      labels[row] = cluster;
    }
  }
  let scatter = Infinity;
  for (let round = 0, before = Number.NaN; round < rounds && scatter !== before; round++) {
    centreInto(centres, points, labels);
    [before, scatter] = [scatter, assignInto(labels, points, centres)];
  }
  return { centres: { ...points, rows: count, values: centres }, labels, scatter };
}

/** Between row `i` of `a` and row `j` of `b`. */
export function squareDistance(a: ArrayLike<number>, i: number, b: Float64Array, j: number, columns: number): number {
  let square = 0;
  for (let k = 0; k < columns; k++) square += (a[i * columns + k] - b[j * columns + k]) ** 2;
  return square;
}

/**
 * Gives each point its nearest centre, and returns the scatter. A centre that is over twice as far from the point's
 * last centre as the point is cannot be nearer (Phillips 2002).
 */
export function assignInto(
  labels: Int32Array | Uint8Array,
  { rows, columns, values }: { rows: number; columns: number; values: ArrayLike<number> },
  centres: Float64Array,
): number {
  const count = centres.length / columns;
  const gaps = new Float64Array(count * count).map((_, at) =>
    squareDistance(centres, Math.floor(at / count), centres, at % count, columns),
  );
  let scatter = 0;
  for (let row = 0; row < rows; row++) {
    const last = labels[row];
    let least = squareDistance(values, row, centres, last, columns);
    for (let other = 0, reach = 4 * least; other < count; other++) {
      if (gaps[last * count + other] > reach) continue;
      const square = squareDistance(values, row, centres, other, columns);
      if (square > least || (square === least && other >= labels[row])) continue;
      least = square;
      labels[row] = other;
    }
    scatter += least;
  }
  return scatter;
}

function centreInto(centres: Float64Array, { rows, columns, values }: Dense, labels: Int32Array): void {
  const sizes = new Int32Array(centres.length / columns);
  for (let row = 0; row < rows; row++) {
    const size = ++sizes[labels[row]];
    for (let k = 0, at = labels[row] * columns; k < columns; k++, at++) {
      centres[at] =
        size === 1 ? values[row * columns + k] : centres[at] + (values[row * columns + k] - centres[at]) / size;
    }
  }
}
