import { InputError } from "../core/errors.js";
import { labelOf, maskOf, type Selection, select } from "../core/labels.js";
import { quote } from "../core/words.js";
import type { Scalar, Vector } from "../linalg/arithmetic.js";
import { withSolver } from "../linalg/solver/solve.js";
import type { Effort, Solution, SolveOptions, Solver } from "../linalg/solver/system.js";
import { type Chain, fieldOf } from "./model.js";
import { networkOf } from "./network.js";
import { type Outlook, outlookOf } from "./outlook.js";
import { structureOf } from "./structure.js";

export interface TargetOptions {
  /** The states to reach. The default is all closed classes. */
  to?: Selection;
  /** States that end the attempt. */
  avoid?: Selection;
}

/** A chain with a target and states to avoid. The masks and the outlook cover its network. */
export interface Passage<N extends Scalar> extends Outlook<N> {
  chain: Chain<N>;
  target: Uint8Array;
  avoid: Uint8Array;
}

const [MAY_HIT, MAY_MISS] = [1, 2];

export function passageOf<N extends Scalar>(chain: Chain<N>, { to, avoid: shunned = [] }: TargetOptions): Passage<N> {
  const network = networkOf(chain);
  const avoided = select(chain.states, shunned, "avoid");
  const avoid = maskOf(network.rows, avoided);
  const isWanted = (state: number) => state < chain.states.size && !avoid[state];
  const targets =
    to === undefined ? structureOf(chain).closed.members.filter(isWanted) : select(chain.states, to, "to");
  const both = targets.find((state) => avoid[state] === 1);
  if (both !== undefined) {
    const problem = `${quote(labelOf(chain.states, both))} is in both \`to\` and \`avoid\`.`;
    throw new InputError("bad-option", problem, "Take it out of one of them.");
  }
  const target = maskOf(network.rows, targets);
  const [stops, own] = [avoid.slice(), new Uint8Array(network.rows)];
  for (const state of avoided) own[state] = MAY_MISS;
  for (const state of targets) {
    stops[state] = 1;
    own[state] = MAY_HIT;
  }
  return { chain, target, avoid, ...outlookOf(network, stops, own, () => MAY_MISS) };
}

export const mayHit = (marks: number): boolean => (marks & MAY_HIT) > 0;
export const isSure = (marks: number): boolean => marks === MAY_HIT;
export const isOpen = (marks: number): boolean => marks === (MAY_HIT | MAY_MISS);

/** Over the network. */
export function hitProbabilities<N extends Scalar>(
  passage: Passage<N>,
  options: SolveOptions,
  effort?: Effort,
): Solution<N> {
  const field = fieldOf(passage.chain);
  const { marks } = passage;
  const known = field.zeros(marks.length);
  for (let state = 0; state < marks.length; state++) if (isSure(marks[state])) known[state] = field.one;
  const system = passage.systemWhere(isOpen);
  const solution = withSolver(system, options, (solver) => solver.right(known, effort));
  for (const state of field.exact ? [] : system.blocks.members)
    if (field.toNumber(solution.x[state]) > 1) solution.x[state] = field.one;
  return solution;
}

/** Over the network, with 0 where the mean is infinite. `solver` is for the states that surely arrive. */
export function finiteMeans<N extends Scalar>(passage: Passage<N>, solver: Solver<N>, effort?: Effort): Solution<N> {
  const field = fieldOf(passage.chain);
  const solution = solver.right(
    onTheWay(passage, () => field.one),
    effort,
  );
  requireFinite(passage.chain, solution.x, "mean time");
  return solution;
}

/** A vector over the network as one over the states, infinite where the target may be missed. */
export function infiniteWhereMissed<N extends Scalar>({ chain, marks }: Passage<N>, values: Vector<N>): Vector<N> {
  const kept = values.slice(0, chain.states.size) as Vector<N>;
  const { infinity } = fieldOf(chain);
  for (let state = 0; state < kept.length; state++) if (!isSure(marks[state])) kept[state] = infinity;
  return kept;
}

/** A finite value past the range of doubles must not pass for an infinite one. */
export function requireFinite<N extends Scalar>(chain: Chain<N>, values: Vector<N>, what: string): void {
  const state = values instanceof Float64Array ? values.indexOf(Infinity) : -1;
  if (state < 0) return;
  const problem = `The ${what} from ${quote(labelOf(chain.states, state))} is finite, but above 1e308, the largest double.`;
  throw new InputError("too-large", problem, "Use `exact`, which has no such limit.");
}

/** `value` at each state that takes time and will surely arrive, else 0. */
export function onTheWay<N extends Scalar>(
  { chain, marks, target }: Passage<N>,
  value: (state: number) => N,
): Vector<N> {
  const field = fieldOf(chain);
  const values = field.zeros(marks.length);
  for (let state = 0; state < chain.states.size; state++)
    if (isSure(marks[state]) && !target[state]) values[state] = value(state);
  return values;
}
