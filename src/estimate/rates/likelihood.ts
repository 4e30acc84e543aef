import { widened } from "../../chain/entry-list.js";
import { canLeave, type Moves } from "./moves.js";
import type { Groups } from "./spells.js";

/** The log likelihood of one group of spells under `rates`. Its gradient in the rates is added to `slopes`. */
export type GroupLikelihood = (group: number, rates: Float64Array, slopes: Float64Array) => number;

/** Each stay is exponential: a move's rate to the power of its count, times `exp(-rate · time)`. */
export function exactLikelihood({ from, ends, to, spans, weights }: Groups, moves: Moves): GroupLikelihood {
  return (group, rates, slopes) => {
    let sum = 0;
    for (let spell = group > 0 ? ends[group - 1] : 0; spell < ends[group]; spell++) {
      for (let move = moves.starts[from[group]]; move < moves.starts[from[group] + 1]; move++) {
        const isMade = moves.to[move] === to[spell];
        sum += weights[spell] * ((isMade ? Math.log(rates[move]) : 0) - rates[move] * spans[spell]);
        slopes[move] += weights[spell] * ((isMade ? 1 / rates[move] : 0) - spans[spell]);
      }
    }
    return sum;
  };
}

/** A series ends at a term this small beside its sum. */
const NEGLIGIBLE = 1e-17;
/** Poisson weights start no smaller than this, and are divided by their sum. */
const FIRST_WEIGHT = 1e-200;
/** Fewer standard deviations below the mean than this keep the largest weight under 1e200. */
const REACH = 30;

/**
 * The chance of each spell, `e exp(Q t) v`, by uniformization: `Σ Poisson(k; Λt) · e Rᵏ v` with `R = I + Q / Λ`. Here
 * `v` marks the state that was seen, or for a death holds the rates into it. No term is negative, so a small chance
 * keeps its digits. A group shares the vectors `e Rᵏ`, and one pass back through them gives the whole gradient.
 */
export function panelLikelihood({ from, ends, to, spans, weights }: Groups, moves: Moves): GroupLikelihood {
  const { size } = moves.states;
  const width = size + 1;
  const { from: tails, to: heads, isDeath } = moves;
  const isAlive = new Uint8Array(size).map((_, state) => Number(canLeave(moves, state)));
  const [stay, later, earlier] = [0, 1, 2].map(() => new Float64Array(size));
  /** For each step: where the chain is, the chance of each outcome, and the gradient in that chance. */
  let [places, outcomes, pulls, poisson] = [0, 1, 2, 3].map(() => new Float64Array(64 * width));

  function uniformize(rates: Float64Array): number {
    stay.fill(0);
    for (let move = 0; move < heads.length; move++) stay[tails[move]] += rates[move];
    let pace = Number.MIN_VALUE * 2 ** 200;
    for (let state = 0; state < size; state++) pace = Math.max(pace, stay[state]);
    for (let state = 0; state < size; state++) stay[state] = 1 - stay[state] / pace;
    return pace;
  }

  function advance(step: number, start: number, rates: Float64Array, tick: number): void {
    const here = step * width;
    const before = here - width;
    if (here + width > places.length) {
      [places, outcomes, pulls, poisson] = [places, outcomes, pulls, poisson].map((each) => widened(each, 2 * here));
    }
    for (let state = 0; state < size; state++) {
      places[here + state] = step > 0 ? places[before + state] * stay[state] : Number(state === start);
    }
    for (let move = 0; step > 0 && move < heads.length; move++) {
      places[here + heads[move]] += places[before + tails[move]] * rates[move] * tick;
    }
    let alive = 0;
    for (let state = 0; state < size; state++) {
      outcomes[here + state] = isDeath[state] ? 0 : places[here + state];
      pulls[here + state] = 0;
      alive += isAlive[state] * places[here + state];
    }
    outcomes[here + size] = alive;
    pulls[here + size] = 0;
    for (let move = 0; move < heads.length; move++) {
      if (isDeath[heads[move]]) outcomes[here + heads[move]] += places[here + tails[move]] * rates[move];
    }
  }

  function retreat(steps: number, rates: Float64Array, tick: number, slopes: Float64Array): void {
    later.fill(0);
    for (let here = (steps - 1) * width; here >= 0; here -= width) {
      for (let state = 0; state < size; state++) {
        const own = isDeath[state] ? 0 : pulls[here + state];
        earlier[state] = own + isAlive[state] * pulls[here + size] + stay[state] * later[state];
      }
      for (let move = 0; move < heads.length; move++) {
        const tail = tails[move];
        const onward = later[heads[move]] * tick + (isDeath[heads[move]] ? pulls[here + heads[move]] : 0);
        earlier[tail] += rates[move] * onward;
        slopes[move] += places[here + tail] * (onward - later[tail] * tick);
      }
      for (let state = 0; state < size; state++) later[state] = earlier[state];
    }
  }

  return (group, rates, slopes) => {
    if (!isAlive[from[group]]) return 0;
    const pace = uniformize(rates);
    let [sum, steps] = [0, 0];
    for (let spell = group > 0 ? ends[group - 1] : 0; spell < ends[group]; spell++) {
      const target = to[spell];
      const mean = pace * spans[spell];
      const first = Math.max(0, Math.floor(mean - REACH * Math.sqrt(mean)));
      const enough = target < size && isDeath[target] ? NEGLIGIBLE / pace : NEGLIGIBLE;
      let weight = Math.max(Math.exp(-mean), FIRST_WEIGHT);
      let chance = 0;
      let mass = 0;
      let step = first;
      for (; weight > 0; weight *= mean / ++step) {
        while (steps <= step) advance(steps++, from[group], rates, 1 / pace);
        if (step > mean && weight < enough * chance) break;
        poisson[step] = weight;
        mass += weight;
        chance += weight * outcomes[step * width + target];
      }
      sum += weights[spell] * Math.log(chance / mass);
      const pull = weights[spell] / chance;
      for (let at = first; at < step; at++) pulls[at * width + target] += pull * poisson[at];
    }
    retreat(steps, rates, 1 / pace, slopes);
    return sum;
  };
}
