import { goalOf } from "../core/accuracy.js";
import { labelOf } from "../core/labels.js";
import { counted, grouped } from "../core/words.js";
import { largestOf, type Scalar, toDoubles } from "../linalg/arithmetic.js";
import { type Budget, withinBudget } from "../linalg/eigen/budget.js";
import { rescaled, rowSums } from "../linalg/matrix.js";
import type { Solution } from "../linalg/solver/system.js";
import { bySquaring, byStarts, type Curve, EVERY_STEP, stepByStep } from "./distance.js";
import type { Chain } from "./model.js";
import { squaringWork } from "./squaring.js";
import { sharesWithinClasses } from "./stationary.js";
import { stepWork } from "./step.js";
import { cyclesOf, structureOf } from "./structure.js";

export interface MixingTime {
  /**
   * The least time at which every start is within `epsilon` of the stationary distribution, in total variation.
   * It is infinite if there is none, and `null` if the chain is too large to try every start.
   */
  mixingTime: number | null;
  /** Only where `mixingTime` is `null`: the time that the slowest of the starts tried needs at least. */
  mixingTimeAtLeast?: number;
  /** The start that is the last to come within `epsilon`, of those tried. */
  worstStart: string | null;
  /** `[time, distance]` from the worst start, by rising time; `null` if not every start was tried. */
  distances: [number, number][] | null;
  /** What the distance falls to: above 0 for a periodic chain, or one with several closed classes. */
  leastDistance: number;
}

/** Rounding may leave a distance that is exactly `epsilon` this far above it, relatively. */
const SLACK = 1e-13;
/** In continuous time, the chain takes 2 to this power short steps for each move, and the time has as many digits. */
const BINARY_DIGITS = 34;
/** A larger table takes seconds to square, and its powers do not fit in memory. */
const LARGEST_SQUARED = 4000;
/** Nanoseconds for filling in the table at every step, and for a lower bound where not all starts can be followed. */
const [TABLE_WORK, SAMPLE_WORK] = [2e8, 1e10];
/** The table goes at least this far, where that is cheap, and twice as far for a chain that never mixes. */
const LEAST_ROWS = 5;

interface Asking {
  /** Only an exact time is looked for. */
  isBrief?: boolean;
  /** `sharesWithinClasses`, if they have been found already. */
  shares?: Solution<Scalar>;
}

/** `notes` gains the reason for a `null`. */
export function mixingTimeOf(
  chain: Chain,
  epsilon: number,
  budget: Budget,
  notes: string[],
  { isBrief = false, shares }: Asking = {},
): MixingTime {
  const { size } = chain.states;
  const isDiscrete = chain.time === "discrete";
  const { leastDistance, target } = targetOf(chain, budget, shares);
  const within = epsilon * (1 + SLACK);
  const canList = (steps: number) =>
    isDiscrete && !isBrief && steps <= EVERY_STEP && steps * squaringWork(size) <= TABLE_WORK;
  if (leastDistance > within) {
    const table = canList(2 * LEAST_ROWS) && stepByStep({ chain, target: target(), within, budget }, 2 * LEAST_ROWS);
    return { mixingTime: Infinity, worstStart: null, distances: table ? [...table] : null, leastDistance };
  }
  const squares = size <= LARGEST_SQUARED && (isDiscrete ? 3 : 2 * BINARY_DIGITS) * squaringWork(size) <= budget.work;
  const mend = isBrief ? " The mixing command tries harder." : "";
  if (!squares && (isBrief || !isDiscrete)) {
    notes.push(`The mixing time is left out, as it means following all ${counted(size, "start")}.${mend}`);
    return { mixingTime: null, worstStart: null, distances: null, leastDistance };
  }

  const { stepped, unit } = inSteps(chain);
  const approach = { chain: stepped, target: target(), within, budget };
  // A sparse chain that mixes in a few steps is followed from every start for less than squaring costs.
  const tried =
    isDiscrete && (!squares || size * stepWork(chain) < squaringWork(size))
      ? withinBudget(budget, squares ? 8 * squaringWork(size) : SAMPLE_WORK, (share) =>
          byStarts({ ...approach, budget: share }),
        )
      : undefined;
  const curve = tried && (tried.isComplete || !squares) ? tried : bySquaring(approach, isDiscrete ? 52 : BINARY_DIGITS);
  const { steps, isComplete, starts } = curve;
  const rows = Math.max(steps, LEAST_ROWS);
  const distances =
    isComplete && canList(rows)
      ? [...stepByStep(approach, rows)]
      : starts === size && (isComplete || squares)
        ? tableOf(curve, unit, isDiscrete)
        : null;
  const found = { worstStart: labelOf(chain.states, curve.worst), distances, leastDistance };
  if (isComplete) return { mixingTime: steps * unit, ...found };
  const reason = squares
    ? "the chain is too slow, for its size, to be followed that far"
    : `only ${grouped(starts)} of the ${counted(size, "start")} could be followed`;
  notes.push(`The mixing time is left out, as ${reason}.${mend}`);
  return { mixingTime: null, mixingTimeAtLeast: steps * unit, ...found };
}

/**
 * A start in one cyclic class of a closed class is in just one of them at any time, and misses the others' share. So of
 * all stationary distributions, the one that gives each an equal share is the nearest to every start.
 */
function targetOf(chain: Chain, { onProgress }: Budget, known?: Solution<Scalar>) {
  const { classes, isClosed } = structureOf(chain);
  const periods = chain.time === "discrete" ? cyclesOf(chain).period : undefined;
  const cyclesIn = (group: number) => isClosed[group] * Math.max(1, periods?.[group] ?? 1);
  const cycles = isClosed.reduce((sum, _, group) => sum + cyclesIn(group), 0);
  const weigh = (share: number, state: number) => (share * cyclesIn(classes.componentOf[state])) / cycles;
  const shares = () =>
    known && known.errorBound <= goalOf(undefined).aim ? known : sharesWithinClasses(chain, { onProgress });
  return { leastDistance: 1 - 1 / cycles, target: () => toDoubles(shares().x).map(weigh) };
}

/** The start, the doublings, and the end. Of a short curve, all that is known. */
function tableOf({ distances, steps }: Curve, unit: number, isDiscrete: boolean): [number, number][] {
  const isListed = (at: number) =>
    at === 0 ||
    at === steps ||
    steps <= EVERY_STEP ||
    (isDiscrete && at === steps - 1) ||
    (Number.isInteger(Math.log2(at)) && (isDiscrete || at > steps / 64));
  const rows = [...distances].filter(([at]) => at <= steps && isListed(at)).sort(([a], [b]) => a - b);
  return rows.map(([at, distance]) => [at * unit, distance]);
}

/** A chain in continuous time as one that takes very short steps, each of `unit`. */
function inSteps(chain: Chain): { stepped: Chain; unit: number } {
  if (chain.time === "discrete") return { stepped: chain, unit: 1 };
  const leaving = rowSums(chain.moves);
  const unit = 2 ** (-BINARY_DIGITS - Math.ceil(Math.log2(largestOf(leaving) || 1)));
  const moves = rescaled(chain.moves, (_row, _column, rate) => rate * unit);
  return {
    stepped: { time: "discrete", states: chain.states, moves, stay: leaving.map((rate) => 1 - rate * unit) },
    unit,
  };
}
