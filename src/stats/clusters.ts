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
  const attract = (cluster: number) => {
    for (let row = 0; row < rows; row++) {
      let square = 0;
      for (let k = 0; k < columns; k++) square += (values[row * columns + k] - centres[cluster * columns + k]) ** 2;
      if (square >= distances[row]) continue;
      distances[row] = square;
      labels[row] = cluster;
    }
  };
  for (let cluster = 0; cluster < count; cluster++) {
    const row = cluster === 0 ? random.below(rows) : random.pick(distances);
    centres.set(values.subarray(row * columns, (row + 1) * columns), cluster * columns);
    attract(cluster);
  }
  let scatter = Infinity;
  for (let round = 0, before = Number.NaN; round < rounds && scatter !== before; round++) {
    centreInto(centres, points, labels);
    distances.fill(Infinity);
    for (let cluster = 0; cluster < count; cluster++) attract(cluster);
    [before, scatter] = [scatter, distances.reduce((sum, square) => sum + square, 0)];
  }
  return { centres: { ...points, rows: count, values: centres }, labels, scatter };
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
