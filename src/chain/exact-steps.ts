import { InputError } from "../core/errors.js";
import { progress, type Watched } from "../core/progress.js";
import { grouped } from "../core/words.js";
import { type Fraction, gcd, ZERO } from "../exact/fraction.js";
import { forEachEntry, type Matrix } from "../linalg/matrix.js";
import type { Side } from "../linalg/solver/system.js";

const MOST_DIGITS = 10_000;
/** Digits handled in all; this many take some ten seconds. */
const MOST_WORK = 4e10;
/** An operation on a short number costs as much as this many digits more. */
const OVERHEAD = 300;

export const BY_FRACTIONS = { errorBound: 0, method: "stepping in fractions" };

/** Whole numbers over one denominator, so that a step needs no common divisors. */
interface Scaled {
  tops: bigint[];
  bottom: bigint;
}

/**
 * Yields `start · matrix^t`, or on the right `matrix^t · start`, for each of the rising `times`. `start` may hold
 * several vectors, one after another. A sequence that comes back to an earlier vector skips its whole rounds.
 */
export function* exactSteps(
  matrix: Matrix<Fraction>,
  side: Side,
  start: Fraction[],
  times: readonly number[],
  watched: Watched,
): Generator<Fraction[]> {
  const size = matrix.rows;
  const unit = commonDenominator(matrix.values);
  const moves: [from: number, to: number, weight: bigint][] = [];
  forEachEntry(matrix, (row, column, { n, d }) =>
    moves.push(side === "left" ? [row, column, n * (unit / d)] : [column, row, n * (unit / d)]),
  );
  const bottom = commonDenominator(start);
  // Every prime of a denominator divides this, so cancelling never needs the common divisor of two long numbers.
  const primes = unit * bottom;
  const advance = ({ tops, bottom }: Scaled): Scaled => {
    const next = tops.map(() => 0n);
    for (let first = 0; first < tops.length; first += size) {
      for (const [from, to, weight] of moves) if (tops[first + from]) next[first + to] += tops[first + from] * weight;
    }
    return cancelled({ tops: next, bottom: bottom * unit }, primes);
  };

  const last = times.at(-1) ?? 0;
  const operations = (moves.length / size + 3) * start.length;
  let now: Scaled = { tops: start.map(({ n, d }) => n * (bottom / d)), bottom };
  let [step, work, mark] = [0, 0, { step: 0, ...now }];
  for (const time of times) {
    while (step < time) {
      progress(watched, "stepping in fractions", step, last);
      now = advance(now);
      step++;
      const digits = now.bottom.toString(16).length * Math.log10(16);
      work += operations * (digits + OVERHEAD);
      if (digits > MOST_DIGITS || work > MOST_WORK) throw tooLong(step, digits > MOST_DIGITS);
      // Brent's (1980) search for a cycle.
      if (now.bottom === mark.bottom && now.tops.every((top, at) => top === mark.tops[at])) {
        step = time - ((time - step) % (step - mark.step));
        mark = { step, ...now };
      } else if (step >= 2 * mark.step) mark = { step, ...now };
    }
    yield now.tops.map((top) => {
      const lowest = top === 0n ? undefined : cancelled({ tops: [top], bottom: now.bottom }, primes);
      return lowest ? { n: lowest.tops[0], d: lowest.bottom } : ZERO;
    });
  }
}

function commonDenominator(values: Fraction[]): bigint {
  return values.reduce((common, { d }) => (common % d === 0n ? common : common * (d / gcd(common, d))), 1n);
}

function cancelled({ tops, bottom }: Scaled, primes: bigint): Scaled {
  for (let common = primes; ; common *= common) {
    common = gcd(common, bottom % common);
    for (let at = 0; at < tops.length && common > 1n; at++) common = gcd(common, tops[at] % common);
    if (common === 1n) return { tops, bottom };
    [tops, bottom] = [tops.map((top) => top / common), bottom / common];
  }
}

function tooLong(step: number, isDigits: boolean): InputError {
  const limit = isDigits ? `${grouped(MOST_DIGITS)} digits` : "about ten seconds of work";
  const problem = `The fractions pass the limit of ${limit} at step ${grouped(step)}.`;
  return new InputError("too-large", problem, "Ask for fewer steps, or leave out `exact`.");
}
