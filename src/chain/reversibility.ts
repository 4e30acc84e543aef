import { cached } from "../core/cache.js";
import { groupCount } from "../graph/graph.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { forEachEntry, forEachInRow } from "../linalg/matrix.js";
import { type Chain, fieldOf, stepProbability } from "./model.js";
import { structureOf } from "./structure.js";

/** The mismatch, for each move of a cycle, that is put down to the rounding of entries written to 15 digits. */
const ROUNDING = 2e-14;
/** Weights are kept between this and its inverse, with a count of such steps beside them. */
const STEP = 2 ** 200;

/**
 * For each class of `structureOf`, how far the moves within it are from detailed balance: the largest relative
 * mismatch between the two ways round a cycle, for each move of that cycle (Kolmogorov's criterion). It is 1 where
 * a move has no way straight back, and for fractions 0 or 1. No stationary probability is needed, so none can underflow.
 */
const imbalanceOf = cached((chain: Chain<Scalar>): Float64Array => {
  const { classes } = structureOf(chain);
  const field = fieldOf(chain);
  const { size } = chain.states;
  const imbalance = new Float64Array(groupCount(classes));
  const [weights, steps, depths] = [field.zeros(size), new Int32Array(size), new Int32Array(size)];
  const queue: number[] = [];

  /** Gives `to` the weight that balances it with `from`, or compares that with the one it has. */
  const follow = (from: number, to: number) => {
    const group = classes.componentOf[from];
    if (to === from || classes.componentOf[to] !== group || imbalance[group] === 1) return;
    const back = stepProbability(chain, to, from);
    if (field.sign(back) === 0) {
      imbalance[group] = 1;
      return;
    }
    let [weight, step] = [weights[from], steps[from]];
    for (const [factor, power] of [
      [stepProbability(chain, from, to), 1],
      [back, -1],
    ] as const) {
      const [part, partStep] = inRange(factor, 0);
      [weight, step] = inRange(
        power > 0 ? field.multiply(weight, part) : field.divide(weight, part),
        step + power * partStep,
      );
    }
    if (depths[to] === 0) {
      [weights[to], steps[to], depths[to]] = [weight, step, depths[from] + 1];
      queue.push(to);
      return;
    }
    const ratio = field.divide(weight, weights[to]);
    const mismatch =
      typeof ratio === "number"
        ? Math.abs(Math.log(ratio * STEP ** (step - steps[to]))) / (depths[from] + depths[to])
        : Number(ratio.n !== ratio.d);
    imbalance[group] = Math.max(imbalance[group], Math.min(mismatch, 1));
  };

  const everyState = (from: number) => {
    for (let to = 0; to < size; to++) follow(from, to);
  };
  const first = chain.restart ? leastJoined(chain) : 0;
  for (let at = 0; at < size; at++) {
    const root = (first + at) % size;
    if (depths[root] > 0 || imbalance[classes.componentOf[root]] === 1) continue;
    [weights[root], depths[root]] = [field.one, 1];
    queue.push(root);
    if (chain.restart) everyState(root);
    for (const from of queue) {
      if (imbalance[classes.componentOf[from]] === 1) break;
      forEachInRow(chain.moves, from, (to) => follow(from, to));
    }
    queue.length = 0;
  }
  // A restart joins all pairs. Two states that only it joins to the root balance each other by construction.
  if (chain.restart)
    forEachEntry(chain.moves, (from, to) => (from === first || to === first) && everyState(from + to - first));
  return imbalance;
});

/** For each class of `structureOf`, 1 if the moves within it are in detailed balance, up to rounding. */
export function isReversibleWithin(chain: Chain<Scalar>): Uint8Array {
  return Uint8Array.from(imbalanceOf(chain), (imbalance) => Number(imbalance <= ROUNDING));
}

/** Whether some distribution that is positive everywhere is in detailed balance. */
export function isReversible(chain: Chain<Scalar>): boolean {
  return !structureOf(chain).isClosed.includes(0) && !isReversibleWithin(chain).includes(0);
}

function inRange(value: Scalar, step: number): [Scalar, number] {
  if (typeof value !== "number" || value === 0) return [value, step];
  if (value > STEP) return inRange(value / STEP, step + 1);
  return value < 1 / STEP ? inRange(value * STEP, step - 1) : [value, step];
}

function leastJoined({ moves }: Chain<Scalar>): number {
  const degrees = new Int32Array(moves.rows);
  forEachEntry(moves, (from, to) => {
    degrees[from]++;
    degrees[to]++;
  });
  return degrees.reduce((least, degree, state) => (degree < degrees[least] ? state : least), 0);
}
