// Large chains whose answers are known in closed form.
import { chain } from "ergodic";
import { uniforms } from "./support.js";

/** The continuous-time chain whose rates `emit` puts, stored sparse however full it is. */
export function sparseChain(size, emit) {
  const rows = Array.from({ length: size }, () => new Map());
  emit((from, to, rate) => from !== to && rate > 0 && rows[from].set(to, (rows[from].get(to) ?? 0) + rate));
  const sorted = rows.map((row) => [...row].sort(([a], [b]) => a - b));
  const starts = new Int32Array(size + 1);
  for (const [at, row] of sorted.entries()) starts[at + 1] = starts[at] + row.length;
  const entries = sorted.flat();
  const [indices, values] = [Int32Array.from(entries, ([to]) => to), Float64Array.from(entries, ([, rate]) => rate)];
  return {
    time: "continuous",
    states: { size },
    moves: { kind: "sparse", rows: size, columns: size, starts, indices, values },
  };
}

/**
 * A chain made of flows round the cycles that `emit` puts, so that it is stationary at weights chosen beforehand.
 * Flows are small whole numbers times powers of two, and weights are powers of two, so no rate is rounded.
 */
export function chainOfCycles(size, emit, seed = 1) {
  const random = uniforms(seed);
  const weights = Array.from({ length: size }, () => 2 ** Math.floor(3 * random()));
  const model = sparseChain(size, (put) =>
    emit((cycle, scale = 1) => {
      const flow = scale * (1 + Math.floor(8 * random()));
      for (const [at, from] of cycle.entries()) put(from, cycle[(at + 1) % cycle.length], flow / weights[from]);
    }, random),
  );
  const sum = weights.reduce((a, b) => a + b);
  return { model, shares: weights.map((weight) => weight / sum) };
}

/**
 * Up to 8 moves that each permute the states, for a `size` without small factors. So rates that depend on the state
 * alone give shares in inverse proportion to them.
 */
export function permuting(size, moves, speed) {
  const factors = [40_009, 1009, 48_271, 69_621, 16_807, 39_373, 7919, 31_337];
  const [starts, row] = [new Int32Array(size + 1).map((_, at) => moves * at), (at) => Math.floor(at / moves)];
  const indices = new Int32Array(moves * size).map((_, at) => (row(at) * factors[at % moves] + 1) % size);
  const values = new Float64Array(moves * size).map((_, at) => (indices[at] === row(at) ? 0 : speed(row(at))));
  const matrix = { kind: "sparse", rows: size, columns: size, starts, indices, values };
  const times = new Float64Array(size).map((_, state) => 1 / speed(state));
  const sum = times.toSorted().reduce((a, b) => a + b);
  return { model: chain(matrix, { continuous: true }), shares: times.map((time) => time / sum) };
}

export function shuffled(items, random) {
  const order = [...items];
  for (let at = order.length - 1; at > 0; at--) {
    const other = Math.floor(random() * (at + 1));
    [order[at], order[other]] = [order[other], order[at]];
  }
  return order;
}

const range = (first, length) => Array.from({ length }, (_, at) => first + at);

/** Each gives the number of states, and the cycles. */
export const SHAPES = {
  path: (size) => [size, (cycle) => range(0, size - 1).map((at) => cycle([at, at + 1]))],
  star: (size) => [size, (cycle) => range(1, size - 1).map((at) => cycle([0, at]))],
  tree: (size) => [size, (cycle) => range(1, size - 1).map((at) => cycle([(at - 1) >> 1, at]))],
  random: (size) => [size, (cycle, random) => range(0, 5).map(() => cycle(shuffled(range(0, size), random)))],
  grid: (size) => lattice(Math.round(Math.sqrt(size)), 2),
  cube: (size) => lattice(Math.round(Math.cbrt(size)), 3),
  clusters(size, coupling = 2 ** -36) {
    const each = Math.floor(size / 6);
    const emit = (cycle, random) => {
      for (const at of range(0, 24)) cycle(shuffled(range((at % 6) * each, each), random));
      for (const at of range(0, each))
        cycle(
          range(0, 6).map((cluster) => cluster * each + at),
          coupling,
        );
    };
    return [6 * each, emit];
  },
};

function lattice(side, dimensions) {
  const size = side ** dimensions;
  const emit = (cycle) => {
    for (let at = 0; at < size; at++) {
      const steps = range(0, dimensions)
        .map((axis) => side ** axis)
        .filter((step) => Math.floor(at / step) % side < side - 1);
      for (const step of steps) cycle([at, at + step]);
      if (steps.length > 1) cycle([at, at + steps[0], at + steps[0] + steps[1], at + steps[1]], 1 / 4);
    }
  };
  return [size, emit];
}

export const shape = (name, size, ...more) => chainOfCycles(...SHAPES[name](size, ...more));
