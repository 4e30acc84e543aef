import { InputError } from "../core/errors.js";
import { quote } from "../core/words.js";
import { generator, type Random } from "../random/generator.js";
import { bounded, freed } from "./space.js";
import { badModel, describeState, type Point, type Problem, said, vectorOf } from "./target.js";
import { Walk } from "./walk.js";

/** The streams of one chain. */
export const [STEPS, OWN_START, SCATTER, DERIVED] = [0, 1, 2, 3];

const TRIES = 100;
/** A start that is less likely than the user's by this much in logarithms, for each parameter, is drawn nearer. */
const MOST_DROP = 50;

interface Scatter {
  seed: number;
  /** How far from the start, with bounds taken away. */
  radius: number;
  /** The parameters that may be moved off the user's start. */
  continuous: readonly number[];
}

/**
 * Where a chain starts. Chains come in pairs that lie opposite each other, so that they cannot all fall on one side
 * of a valley through the centre, and so hide a second mode.
 */
export function startOf<State>(problem: Problem<State>, chain: number, scatter: Scatter): State {
  const { start } = problem.target;
  const random = generator(scatter.seed, chain, OWN_START);
  const given = typeof start === "function" ? called(start as (random: Random, chain: number) => unknown) : start;
  if (problem.names.length > 0) {
    const fixed = typeof start === "function" ? { ...scatter, continuous: [] } : scatter;
    return scattered(problem as Problem<unknown> as Problem, (given ?? {}) as Point, chain, fixed) as State;
  }
  if (given !== undefined) return given as State;
  throw badModel("The model has neither parameters nor a start.", "Name the parameters, or give a first state.");

  function called(draw: (random: Random, chain: number) => unknown): unknown {
    try {
      return draw(random, chain);
    } catch (error) {
      throw badModel(`start threw ${said(error)}.`, "Mend the function.");
    }
  }
}

function scattered(problem: Problem, given: Point, chain: number, { seed, radius, continuous }: Scatter): Float64Array {
  const { names, lower, upper, target } = problem;
  const centre = vectorOf(problem, given);
  const isWhole = !centre.some(Number.isNaN);
  const moved = new Set(continuous);
  for (const [at, value] of centre.entries()) {
    if (Number.isNaN(value)) {
      centre[at] = bounded(0, lower[at], upper[at]);
      moved.add(at);
    } else if (value < lower[at] || value > upper[at]) {
      const problem = `The start has ${quote(names[at])} at ${value}, outside its bounds ${lower[at]} and ${upper[at]}.`;
      throw new InputError("bad-number", problem, "Start it between them.");
    }
  }
  const random = generator(seed, chain >> 1, SCATTER);
  const probe = new Walk(problem, centre, random, 0);
  const least = isWhole && target.logDensity ? probe.logDensity - MOST_DROP * names.length : -Infinity;
  for (let attempt = 0; attempt < TRIES; attempt++) {
    // Without a start to fall back on, the search for a place with any density goes inward and outward in turn.
    const reach = radius * (isWhole ? 0.5 ** attempt : [1, 1, 0.3, 3, 0.03, 10][attempt % 6]);
    const start = centre.map((value, at) => {
      // The first pair lies along the diagonal, and the others in any direction.
      const turn = chain < 2 && attempt === 0 ? 0 : random.below(2);
      const [free, side] = [freed(value, lower[at], upper[at]), (turn + chain) % 2 ? 1 : -1];
      const offset = (side * reach * (1 + random.uniform())) / 2;
      return moved.has(at) && Number.isFinite(free) && reach > 0 ? bounded(free + offset, lower[at], upper[at]) : value;
    });
    if (!target.logDensity) return start;
    const logDensity = probe.evaluate(start.slice());
    if (!(logDensity < Infinity)) throw probe.fault(logDensity, start);
    if (logDensity > least) return start;
  }
  if (isWhole) return centre;
  const problemText = `The density is zero at ${TRIES} starts scattered about ${describeState(problem, centre)}.`;
  throw new InputError("bad-number", problemText, "Give a start where it is not, or bounds.");
}
