import { goalOf, ROUNDOFF } from "../../core/accuracy.js";
import { lazy } from "../../core/cache.js";
import { numberBetween } from "../../core/options.js";
import { listed } from "../../core/words.js";
import { dot, doubles, vectorOf } from "../../linalg/arithmetic.js";
import { forEachInRow } from "../../linalg/matrix.js";
import { farQuantiles, meanOfArrivals, type Trip } from "../far-quantiles.js";
import { accuracyOf, type Moved } from "../forward.js";
import type { Passage } from "../passage.js";
import { EVER_TIE, type LawOptions, levelsOf, type PassageLaw, USUAL_SHARE } from "../passage-law.js";
import { isWorthSquaring } from "../quantiles.js";
import { flow } from "./flow.js";
import { multiplesBelow, roundTime, timeOf } from "./time.js";
import { stoppedChain } from "./within.js";

/** The chance of having arrived by a time, and its slope there. */
interface Point {
  time: number;
  arrived: number;
  density: number;
}

type Curve = (times: number[], mayEstimate?: boolean) => { points: Point[]; moved: Moved };

/** The table has at most this many gaps. */
const GAPS = 25;
/** The first times tried lie a factor of √2 apart, over these powers of √2 around the mean. */
const [EARLIEST, LATEST] = [-16, 6];
/** Newton's method squares its error, so a step that is this small leaves none to speak of. */
const LAST_STEP = 1e-6;
/** A bracket this narrow is an answer, where the density is too rough for that method. */
const NARROW = 1e-10;
const MOST_ROUNDS = 120;
/** A level must be this many errors away from 0 and from the chance of ever arriving, or its time is not known. */
const LEAST_RATIO = 1000;

/** The distribution of the time from the start to the target. */
export function lawInTime(trip: Trip, options: LawOptions): PassageLaw {
  const { passage, start, chances } = trip;
  const { chain, target } = passage;
  const given =
    options.horizon === undefined
      ? undefined
      : numberBetween(timeOf(chain, options.horizon, "horizon"), "horizon", 0, Infinity);
  const [ever, atOnce] = [dot<number>(start, chances), dot<number>(start, Float64Array.from(target))];
  const curve = curveOf(passage, start, options);
  const levels = levelsOf(options);
  const isOpen = (level: number) => level > atOnce && level < ever * (1 - EVER_TIE);
  const end = atOnce + USUAL_SHARE * (ever - atOnce);
  const sought = [...levels, ...(given === undefined ? [end] : [])].filter(isOpen);
  const mean = lazy(() => timeOf(chain, meanOfArrivals(trip, options) / (ever - atOnce), "horizon"));
  const isLarge = sought.length > 0 && !isWorthSquaring(start.length);
  const far = isLarge ? farQuantiles(trip, sought, options) : new Map<number, number>();
  const rest = sought.filter((level) => !far.has(level));
  const found = new Map([...far, ...(rest.length > 0 ? timesOfLevels(curve, rest, mean(), ever) : [])]);
  const quantiles = levels.map((level) => ({
    level,
    time: isOpen(level) ? (found.get(level) ?? null) : level <= atOnce ? 0 : Infinity,
  }));

  const reach = given ?? found.get(end) ?? (isOpen(end) ? mean() : 1);
  const gap = roundTime(reach / GAPS);
  const times = given === undefined ? multiplesBelow(gap, reach + gap) : [...multiplesBelow(gap, given), given];
  const { points, moved } = curve(times);
  // Rounding must not make the curve fall, or pass its end.
  let highest = 0;
  const cumulative = Float64Array.from(points, ({ arrived }) => {
    highest = Math.min(ever, Math.max(highest, arrived));
    return highest;
  });
  const missing = quantiles.filter(({ time }) => time === null).map(({ level }) => String(level));
  const estimated = levels.filter((level) => far.has(level)).map(String);
  return {
    times,
    probability: cumulative.map((chance, at) => chance - (cumulative[at - 1] ?? 0)),
    cumulative,
    density: Float64Array.from(points, ({ density }) => density),
    later: ever - highest,
    never: Math.max(0, 1 - ever),
    quantiles,
    ...accuracyOf(moved),
    notes: [
      estimated.length > 0 && `The quantiles for ${listed(estimated)} are estimates, to a part in a million.`,
      missing.length > 0 && `No quantile is given for ${listed(missing)}: it is lost in the error of the distribution.`,
    ].filter((note) => note !== false),
  };
}

function curveOf(passage: Passage<number>, start: Float64Array, options: LawOptions): Curve {
  const chain = stoppedChain(passage);
  const inside = Float64Array.from(passage.target);
  const entering = vectorOf(doubles, start.length, (state) => {
    let rate = 0;
    forEachInRow(chain.moves, state, (next, each) => {
      rate += inside[next] * each;
    });
    return rate;
  });
  const [goal, watched] = [goalOf(options.tolerance), { onProgress: options.onProgress }];
  return (times, mayEstimate) => {
    const points: Point[] = [];
    const visit = (at: number, x: Float64Array) => {
      points[at] = { time: times[at], arrived: dot<number>(x, inside), density: dot<number>(x, entering) };
    };
    return { points, moved: flow({ chain, start, times, goal, watched, visit }, mayEstimate) };
  };
}

/** Newton's method within a bracket for each level. A round follows the chain once, for all the levels. */
function timesOfLevels(curve: Curve, levels: number[], mean: number, ever: number): Map<number, number | null> {
  const [found, points]: [Map<number, number | null>, Point[]] = [new Map(), []];
  let times = [0, ...Array.from({ length: LATEST - EARLIEST + 1 }, (_, at) => mean * Math.SQRT2 ** (EARLIEST + at))];
  for (let round = 0; times.length > 0 && round < MOST_ROUNDS; round++) {
    const { points: more, moved } = curve(
      [...new Set(times)].sort((a, b) => a - b),
      true,
    );
    points.push(...more);
    points.sort((a, b) => a.time - b.time);
    times = [];
    for (const level of levels.filter((each) => !found.has(each))) {
      const above = points.findIndex(({ arrived }) => arrived >= level);
      const [low, high] = above < 0 ? [points[points.length - 1]] : [points[above - 1], points[above]];
      // A series or a squaring without a negative term keeps the digits of a small chance.
      const doubt = moved.method.includes("squaring") || moved.entrywise ? moved.error * level : moved.error;
      if (LEAST_RATIO * doubt > Math.min(level, ever - level) || !low) found.set(level, null);
      else if (!high) times.push(2 * low.time, 8 * low.time, 64 * low.time);
      else {
        const near = level - low.arrived < high.arrived - level && low.time > 0 ? low : high;
        const guess = near.time + (level - near.arrived) / near.density;
        const isInside = guess >= low.time && guess <= high.time;
        if (isInside && Math.abs(guess - near.time) <= LAST_STEP * guess) found.set(level, guess);
        else if (high.time - low.time <= NARROW * high.time) found.set(level, (low.time + high.time) / 2);
        else times.push(crossingOf(low, high, level), low.time > 0 ? (low.time + high.time) / 2 : high.time / 64);
      }
    }
  }
  return found;
}

/** Where the cubic with the values and the slopes of two points passes `level`. */
function crossingOf(low: Point, high: Point, level: number): number {
  const [width, rise] = [high.time - low.time, high.arrived - low.arrived];
  const cubic = (s: number) =>
    low.arrived + s * rise + s * (1 - s) * ((1 - s) * (low.density * width - rise) - s * (high.density * width - rise));
  let share = 1 / 2;
  for (let step = 1 / 4; step > ROUNDOFF; step /= 2) share += cubic(share) < level ? step : -step;
  return low.time + share * width;
}
