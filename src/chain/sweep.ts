import { goalOf, unlessOutOfReach } from "../core/accuracy.js";
import { InputError } from "../core/errors.js";
import type { Labels } from "../core/labels.js";
import { badValue, checkKeys, numberBetween, numberFrom } from "../core/options.js";
import { progress } from "../core/progress.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { listOf } from "../linalg/eigen/small.js";
import { type Dense, dense } from "../linalg/matrix.js";
import { jointProof, type Proof, SOLVE_KEYS, type SolveOptions } from "../linalg/solver/system.js";
import { asChain, type Model } from "./build.js";
import { damp } from "./damp.js";
import { briefMixingTime, epsilonOf } from "./mixing.js";
import { inDoubles, MOST_DENSE_ENTRIES, requireDiscrete } from "./model.js";
import { gapOf, UNKNOWN_GAP } from "./spectral/gap.js";
import { damped, eigenvaluesOf } from "./spectral/leading.js";
import { distributionsOf, sharesWithinClasses } from "./stationary.js";

export interface SweepOptions extends SolveOptions {
  /** The damping factors: `[first, last]` in ten steps, or `[first, last, step]`. By default, 0 to 1. */
  range?: readonly number[];
  /** For the mixing times; by default 0.25. */
  epsilon?: number;
}

/** Each list has an entry for each damping factor. `errorBound` is on the sum of a distribution's absolute errors. */
export interface Sweep extends Proof {
  states: Labels;
  damping: number[];
  /** A row for each factor. It is all NaN at 1 if the chain has several closed classes. */
  distributions: Dense;
  slem: (number | null)[];
  spectralGap: (number | null)[];
  mixingTime: (number | null)[];
  notes: string[];
}

const MOST_FACTORS = 1001;
/** Nanoseconds for the second eigenvalue, and as many for all the mixing times together. */
const SIDE_WORK = 5e9;

/**
 * How the stationary distribution and the speed of settling change with the damping factor `L`, in
 * `L P + (1 - L) / n`. Damping multiplies every eigenvalue but the first by `L`, so they are found only once.
 *
 * @example
 * sweep([[0, 1], [1, 0]], { range: [0, 1, 0.5] }).spectralGap; // => [1, 0.5, 0]
 *
 * @throws {AccuracyError} if a distribution cannot be proved to be within `tolerance`.
 */
export function sweep(model: Model<Scalar>, options: SweepOptions = {}): Sweep {
  checkKeys("sweep", options, ["range", "epsilon", ...SOLVE_KEYS]);
  const { range = [0, 1], epsilon, ...solving } = options;
  const chain = inDoubles(asChain(model));
  requireDiscrete(chain, "A sweep over the damping factor");
  const { size } = chain.states;
  const damping = factorsOf(range, size);
  const within = epsilonOf(epsilon);
  const { onProgress } = options;
  const goal = goalOf(undefined);
  const eigenvalues = unlessOutOfReach(() =>
    eigenvaluesOf(chain, Math.min(2, size), goal, { onProgress, work: SIDE_WORK }),
  );
  const notes = eigenvalues
    ? []
    : ["The spectral gaps are left out, as finding them takes long. Each is at least 1 - L."];

  const values = new Float64Array(damping.length * size).fill(Number.NaN);
  const rows = damping.map((factor, row) => {
    progress(options, "sweeping", row, damping.length);
    const each = damp(chain, factor);
    const shares = sharesWithinClasses(each, solving);
    const { distribution } = distributionsOf(each, shares.x);
    if (distribution) values.set(distribution, row * size);
    else notes.push("Without damping the chain has several closed classes, and so no one stationary distribution.");
    const gap = eigenvalues
      ? gapOf(factor < 1 ? damped(eigenvalues, 1 - factor) : eigenvalues, chain.time, goal.limit, [])
      : UNKNOWN_GAP;
    const { mixingTime } = briefMixingTime(each, within, { onProgress, work: SIDE_WORK / damping.length }, [], shares);
    return { mixingTime, errorBound: shares.errorBound, method: shares.method, ...gap };
  });
  if (eigenvalues && rows.some(({ spectralGap }) => spectralGap === null)) {
    notes.push("Some spectral gaps are left out, as rounding blurs the second eigenvalue. Each is at least 1 - L.");
  }
  if (rows.some(({ mixingTime }) => mixingTime === null)) {
    notes.push("Mixing times that take long to find are left out. The mixing command with `damping` tries harder.");
  }
  return {
    states: chain.states,
    damping,
    distributions: dense(damping.length, size, values),
    slem: rows.map(({ slem }) => slem),
    spectralGap: rows.map(({ spectralGap }) => spectralGap),
    mixingTime: rows.map(({ mixingTime }) => mixingTime),
    ...jointProof(rows, true),
    notes,
  };
}

function factorsOf(range: readonly number[], size: number): number[] {
  if (!Array.isArray(range) || range.length < 2 || range.length > 3) {
    throw badValue(range, "range", "the first factor, the last, and perhaps a step");
  }
  const first = numberFrom(range[0], "range", 0, 1);
  const last = numberFrom(range[1], "range", first, 1);
  const step = range.length > 2 ? numberBetween(range[2], "range", 0, Infinity) : (last - first) / 10 || 1;
  const count = Math.floor((last - first) / step + 1e-9) + 1;
  const most = Math.min(MOST_FACTORS, Math.floor((4 * MOST_DENSE_ENTRIES) / size));
  if (count > most) {
    throw new InputError(
      "too-large",
      `\`range\` gives ${count} factors, and the limit for this chain is ${most}.`,
      "Take a larger step.",
    );
  }
  // Rounding to 15 digits makes the third tenth 0.3.
  return listOf(count, (at) => Math.min(last, Number((first + at * step).toPrecision(15))));
}
