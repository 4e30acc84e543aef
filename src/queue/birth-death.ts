import { InputError } from "../core/errors.js";
import { fewestWhere } from "../core/search.js";
import { doubles } from "../linalg/arithmetic.js";
import { isUnlimited, type Station, spareOf } from "./station.js";

/** The long-run distribution of the number in the system, over the numbers that a double can tell from impossible. */
export interface Census {
  first: number;
  /** Of `first`, `first + 1`, ... */
  probabilities: Float64Array;
  /** In an unlimited queue the list ends at the number of servers, and this is the chance of more. They fall geometrically. */
  beyond: number;
}

/** Beside a likeliest number of weight 1. */
const NEGLIGIBLE = 1e-305;
const MOST_NUMBERS = 10_000_000;

/** The rate of arrivals, admitted or not, with `count` in the system. */
export function arrivalRate({ arrival, population }: Station, count: number): number {
  return population === Infinity ? arrival : arrival * (population - count);
}

export function departureRate({ service, servers, abandon }: Station, count: number): number {
  return count <= servers ? count * service : servers * service + (count - servers) * abandon;
}

/** Multiplies ratios outward from the mode, so that nothing overflows or cancels, and the work grows as a square root. */
export function censusOf(station: Station, negligible = NEGLIGIBLE): Census {
  const { servers, capacity, population } = station;
  const top = isUnlimited(station) ? servers : Math.min(capacity, population);
  const rise = (count: number) => arrivalRate(station, count - 1) / departureRate(station, count);
  // The ratios never grow, so the mode is the last number that is likelier than the one before.
  const mode = fewestWhere(0, Math.min(top, 2 ** 52), (count) => rise(count + 1) < 1);
  requireFew(mode - servers);
  const [below, above] = [[1], [1]];
  for (let count = mode, weight = 1; count > 0 && weight > negligible; count--) {
    weight /= rise(count);
    requireFew(below.push(weight));
  }
  for (let count = mode + 1, weight = 1; count <= top && weight > negligible; count++) {
    weight *= rise(count);
    requireFew(above.push(weight));
  }
  const probabilities = new Float64Array(below.length + above.length - 1);
  probabilities.set(below.reverse());
  probabilities.set(above, below.length - 1);
  const hasTail = isUnlimited(station) && mode + above.length - 1 === servers;
  const tail = hasTail ? ((above.at(-1) as number) * station.arrival) / station.service / spareOf(station) : 0;
  const total = doubles.sum(probabilities) + tail;
  for (let at = 0; at < probabilities.length; at++) probabilities[at] /= total;
  return { first: mode - below.length + 1, probabilities, beyond: tail / total };
}

/** `Σ value(count) · probability` over the listed numbers. */
export function expectation({ first, probabilities }: Census, value: (count: number) => number): number {
  let sum = 0;
  for (let at = 0; at < probabilities.length; at++) sum += probabilities[at] * value(first + at);
  return sum;
}

function requireFew(count: number): void {
  if (count <= MOST_NUMBERS) return;
  const problem = "The queue can grow past the limit of 10 million customers.";
  throw new InputError("too-large", problem, "Give more `servers`, or a smaller `capacity` or `patience`.");
}
