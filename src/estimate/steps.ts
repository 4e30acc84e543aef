// A log as a list of its moves, for tests and for likelihoods on held-out parts.
import { InputError } from "../core/errors.js";
import type { Labels } from "../core/labels.js";
import { limitOf, sortedBy } from "../stats/contingency.js";
import type { Log } from "./log.js";

/** Each array but `values` has an entry for each move. */
export interface Steps {
  states: Labels;
  values: Int32Array;
  /** Where in `values` the move arrives. */
  places: Int32Array;
  /** How many states of its sequence come before that. */
  histories: Int32Array;
  from: Int32Array;
  to: Int32Array;
  /** How many times the move was seen: a whole number. */
  weights: Float64Array;
  /** The id that it belongs to, or the stretch of a long one. They are held out whole. */
  units: Int32Array;
  total: number;
  notes: string[];
}

/** No unit holds more than this share of the moves. */
const LARGEST_UNIT = 1 / 50;

export function stepsOf({ states, values, ends, weights: given, ids }: Log): Steps {
  const areCounts = !given || given.every(Number.isInteger);
  const [allPlaces, allHistories, allUnits] = [0, 1, 2].map(() => new Int32Array(values.length));
  const longest = Math.ceil(LARGEST_UNIT * values.length);
  let [count, unit, length] = [0, 0, 0];
  for (let sequence = 0, first = 0; sequence < ends.length; first = ends[sequence++]) {
    if (length > 0 && (!ids || ids.codes[sequence] !== ids.codes[sequence - 1])) length = longest;
    for (let at = first + 1; at < ends[sequence]; at++) {
      if (given?.[at - 1] === 0) continue;
      if (length++ === longest) {
        unit++;
        length = 1;
      }
      allPlaces[count] = at;
      allHistories[count] = at - first;
      allUnits[count++] = unit;
    }
  }
  if (count === 0) {
    const mend = "Check `id` and `step`, or give longer sequences.";
    throw new InputError("bad-shape", "There is no move to count: no sequence has 2 events in a row.", mend);
  }
  const [places, histories, units] = [allPlaces, allHistories, allUnits].map((all) => all.subarray(0, count));
  const [from, to, weights] = [new Int32Array(count), new Int32Array(count), new Float64Array(count)];
  let total = 0;
  for (let step = 0; step < count; step++) {
    from[step] = values[places[step] - 1];
    to[step] = values[places[step]];
    weights[step] = given && areCounts ? given[places[step] - 1] : 1;
    total += weights[step];
  }
  const notes = areCounts
    ? []
    : ["The weights are not whole numbers, so they are not counts, and each move counts once."];
  return { states, values, places, histories, from, to, weights, units, total, notes };
}

/** For each move, the state `back` steps before its arrival, or -1 if its sequence does not go back that far. */
export function earlierStates({ values, places, histories }: Steps, back: number): Int32Array {
  const states = new Int32Array(places.length);
  for (let step = 0; step < states.length; step++)
    states[step] = histories[step] >= back ? values[places[step] - back] : -1;
  return states;
}

/** Gives each distinct pair a number of its own, below the number of pairs. A pair with a -1 in it gets -1. */
export function pairCodes(firsts: Int32Array, seconds: Int32Array): Int32Array {
  const codes = new Int32Array(firsts.length).fill(-1);
  const width = limitOf(seconds);
  if (limitOf(firsts) * width <= codes.length) {
    for (let at = 0; at < codes.length; at++)
      if ((firsts[at] | seconds[at]) >= 0) codes[at] = firsts[at] * width + seconds[at];
    return codes;
  }
  const [codeOf, seenWith] = [0, 1].map(() => new Int32Array(width).fill(-1));
  const order = sortedBy(firsts);
  for (let place = 0, count = 0; place < order.length; place++) {
    const at = order[place];
    const second = seconds[at];
    if (second < 0) continue;
    if (seenWith[second] !== firsts[at]) {
      seenWith[second] = firsts[at];
      codeOf[second] = count++;
    }
    codes[at] = codeOf[second];
  }
  return codes;
}
