import { labelOf } from "../core/labels.js";
import { counted, grouped } from "../core/words.js";
import type { Budget } from "../linalg/eigen/budget.js";
import { rowSums } from "../linalg/matrix.js";
import { bySquaring, byStarts, type Curve, EVERY_STEP } from "./distance.js";
import type { Chain } from "./model.js";
import { largestOf, rescaled } from "./spectral/part.js";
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
/** In continuous time, the chain is stepped this many times faster than it moves, and the time has as many digits. */
const BINARY_DIGITS = 34;
/** A larger table takes seconds to square, and its powers do not fit in memory. */
const LARGEST_SQUARED = 4000;

/** With `isBrief`, only an exact time is looked for. `notes` gains the reason for a `null`. */
export function mixingTimeOf(
  chain: Chain,
  epsilon: number,
  budget: Budget,
  notes: string[],
  isBrief = false,
): MixingTime {
  const { size } = chain.states;
  const { classes, isClosed } = structureOf(chain);
  const periods = chain.time === "discrete" ? cyclesOf(chain).period : undefined;
  const cyclesIn = (group: number) => isClosed[group] * Math.max(1, periods?.[group] ?? 1);
  // A start in one of these cyclic classes is in just one of them at any time, so it misses the others' share.
  const cycles = isClosed.reduce((sum, _, group) => sum + cyclesIn(group), 0);
  const leastDistance = 1 - 1 / cycles;
  const within = epsilon * (1 + SLACK);
  const never = leastDistance > within;
  const unknown = { mixingTime: never ? Infinity : null, worstStart: null, distances: null, leastDistance };
  const squares = size <= LARGEST_SQUARED && (never ? 50 : 8) * squaringWork(size) <= budget.work;
  if (never && (isBrief || !squares)) return unknown;
  if (!squares && (isBrief || !periods)) {
    const mend = isBrief
      ? "The mixing command tries harder."
      : `In continuous time the limit is ${grouped(LARGEST_SQUARED)}.`;
    notes.push(`The mixing time is left out, as it means following all ${counted(size, "start")}. ${mend}`);
    return unknown;
  }

  // Of all stationary distributions, the one that gives each cyclic class an equal share is the nearest to every start.
  const { x } = sharesWithinClasses(chain, { onProgress: budget.onProgress });
  const target = x.map((share, state) => (share * cyclesIn(classes.componentOf[state])) / cycles);
  const { stepped, unit } = inSteps(chain);
  const approach = { chain: stepped, target, within: never ? -1 : within, budget };
  const isMixed = 1 + largestOf(target.map((share) => -share)) <= within;
  let curve: Curve | undefined;
  if (!squares || (periods && !never && EVERY_STEP * size * stepWork(chain) < 2 * squaringWork(size))) {
    const work = squares ? 4 * squaringWork(size) : budget.work / (size > 20_000 ? 8 : 2);
    curve = byStarts({ ...approach, budget: { ...budget, work } });
  }
  if (!curve?.isComplete && squares) curve = bySquaring(approach, periods ? Infinity : BINARY_DIGITS);
  const { steps, isComplete, starts, worst, distances } = curve as Curve;
  const time = isMixed ? 0 : steps * unit;
  const isListed = (at: number) =>
    periods
      ? at <= EVERY_STEP || at >= steps - 1 || Number.isInteger(Math.log2(at))
      : at === 0 || at === steps || (at > steps / 64 && Number.isInteger(Math.log2(at)));
  const rows = [...distances]
    .filter(([at]) => isListed(at) && at <= Math.max(steps, EVERY_STEP))
    .sort(([a], [b]) => a - b);
  const table =
    starts === size && (isComplete || squares)
      ? rows.map(([at, distance]): [number, number] => [at * unit, distance])
      : null;
  if (never) return { ...unknown, distances: periods ? table : null };
  const found = { worstStart: labelOf(chain.states, worst), distances: table, leastDistance };
  if (isComplete) return { mixingTime: time, ...found };
  const reason = squares
    ? "the chain is too slow and too large to follow that far"
    : `only ${grouped(starts)} of the ${counted(size, "start")} could be followed`;
  notes.push(`The mixing time is left out, as ${reason}.${isBrief ? " The mixing command tries harder." : ""}`);
  return { mixingTime: null, mixingTimeAtLeast: time, ...found };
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
