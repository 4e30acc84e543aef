import { progress, type Watched } from "../../core/progress.js";
import { quote } from "../../core/words.js";
import type { Height } from "../../stats/maximize.js";
import type { Design, Term } from "./covariates.js";
import { exactLikelihood, type GroupLikelihood, panelLikelihood } from "./likelihood.js";
import { type Exposure, type Moves, moveInWords } from "./moves.js";
import { coarsened, type Groups, groupsOf, type Spells } from "./spells.js";

/**
 * A factor of one move's rate. A rate, and a group's factor, is the square of its parameter: a best value of 0, which is
 * common, is then a smooth summit like any other, where its logarithm would run off for ever. A number's effect is
 * `exp(parameter · value)`.
 */
export interface Parameter {
  move: number;
  term?: Term;
  isRoot: boolean;
  /** Roughly its standard error. */
  unit: number;
}

export interface Point extends Height {
  x: Float64Array;
  /** The mean number of the fastest rate's events in a spell, which is what an evaluation costs. */
  stiffness: number;
}

/** The log likelihood as a function of the parameters. The first of them are the moves' own. */
export interface Surface {
  moves: Moves;
  parameters: Parameter[];
  /** The rate for which each move's parameter is 1. */
  scales: Float64Array;
  /** Leaves the rates at `scales`, whatever the covariates. */
  neutral: Float64Array;
  /** Of a long log, with the spells of nearly one span merged: near enough for a climb, and for the curvature. */
  at(x: Float64Array): Point | undefined;
  exactlyAt(x: Float64Array): Point | undefined;
}

/** Visits cannot measure a rate that is thousands of times theirs, so a climb that gets there is stopped. */
export const STIFFEST = 2000;
/** No one spell may take more steps than this, each of which is kept. */
const MOST_STEPS = 1e6;

export function surfaceOf(
  spells: Spells,
  moves: Moves,
  { counts, times }: Exposure,
  { patterns, patternCount, terms }: Design,
  options: Watched & { exactTimes?: boolean },
): Surface {
  const total = spells.weights.reduce((a, b) => a + b);
  const usualSpan = times.reduce((a, b) => a + b) / total;
  const half = total / spells.from.length / 2;
  const scales = counts.map((count, move) => (count + half) / (times[moves.from[move]] + half * usualSpan));
  const parameter = (move: number, term?: Term): Parameter => ({
    move,
    term,
    isRoot: term === undefined || term.group !== undefined,
    unit: (term ? 1 : 0.5) / Math.sqrt(counts[move] + 4 * half),
  });
  const parameters = [
    ...Array.from(scales, (_, move) => parameter(move)),
    ...terms.flatMap((term) => term.moves.map((move) => parameter(move, term))),
  ];
  const [rates, slopes] = [scales.slice(), scales.slice()];
  let evaluations = 0;

  function setRates(x: Float64Array, pattern: number): number {
    rates.set(scales);
    let fastest = 0;
    for (let at = 0; at < x.length; at++) {
      const { move, term, isRoot } = parameters[at];
      const value = term ? term.values[pattern] : 1;
      if (value !== 0) rates[move] *= isRoot ? x[at] * x[at] : Math.exp(x[at] * value);
    }
    for (let move = 0; move < rates.length; move++) fastest = Math.max(fastest, rates[move]);
    return options.exactTimes ? 0 : fastest;
  }

  function addGradient(gradient: Float64Array, x: Float64Array, pattern: number): void {
    for (let at = 0; at < x.length; at++) {
      const { move, term, isRoot } = parameters[at];
      const value = term ? term.values[pattern] : 1;
      if (rates[move] > 0) gradient[at] += value && slopes[move] * rates[move] * (isRoot ? 2 / x[at] : value);
    }
  }

  function heightAt(x: Float64Array, groups: Groups, likelihood: GroupLikelihood): Point | undefined {
    progress(options, "fitting rates", ++evaluations);
    const gradient = new Float64Array(x.length);
    const merged = groups.ends[groups.ends.length - 1];
    let [value, lost, work] = [0, 0, 0];
    for (let pattern = 0, group = 0, spell = 0; pattern < patternCount; pattern++) {
      const fastest = setRates(x, pattern);
      slopes.fill(0);
      for (; groups.patterns[group] === pattern; group++) {
        for (; spell < groups.ends[group]; spell++) work += fastest * groups.spans[spell];
        if (!(work <= STIFFEST * merged && fastest * groups.spans[spell - 1] <= MOST_STEPS)) return undefined;
        // Compensated, since the climb compares sums of a million terms.
        const term = likelihood(group, rates, slopes) - lost;
        lost = value + term - value - term;
        value += term;
      }
      addGradient(gradient, x, pattern);
    }
    return Number.isFinite(value) && gradient.every(Number.isFinite)
      ? { x, value, gradient, stiffness: work / merged }
      : undefined;
  }

  const whole = groupsOf(spells, patterns, patternCount);
  const [at, exactlyAt] = [coarsened(whole, moves.states.size + 1) ?? whole, whole].map((groups) => {
    const likelihood = (options.exactTimes ? exactLikelihood : panelLikelihood)(groups, moves);
    return (x: Float64Array) => heightAt(x, groups, likelihood);
  });
  const neutral = Float64Array.from(parameters, ({ isRoot }) => Number(isRoot));
  return { moves, parameters, scales, neutral, at, exactlyAt };
}

/** For each group's parameter, those of all the groups of its covariate on its move. */
export function familyOf({ parameters }: Surface, index: number): number[] {
  const { move, term } = parameters[index];
  const isKin = (other: Parameter) => other.move === move && other.term?.covariate === term?.covariate;
  return term?.group === undefined ? [] : [...parameters.keys()].filter((other) => isKin(parameters[other]));
}

export function parameterInWords({ moves, parameters }: Surface, index: number): string {
  const { move, term } = parameters[index];
  const effect = term && `the effect of ${quote(term.covariate)}${term.group ? ` = ${quote(term.group)}` : ""} on `;
  return `${effect ?? ""}the rate ${moveInWords(moves, move)}`;
}
