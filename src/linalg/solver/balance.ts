import { type Goal, ROUNDOFF } from "../../core/accuracy.js";
import type { Fraction } from "../../exact/fraction.js";
import { oneComponent } from "../../graph/components.js";
import { groupAt, groupCount, type Partition } from "../../graph/graph.js";
import { type Arena, withArena } from "../../kernels/arena.js";
import type { Doubles } from "../../kernels/span.js";
import { arithmeticOf, type Scalar, type Vector, vectorOf } from "../arithmetic.js";
import type { Matrix } from "../matrix.js";
import { accepted, checkedGoal, improvedBy, inTurn, load, onBench } from "./attempts.js";
import { certifyBalance } from "./certify.js";
import { isLong, LARGEST_PLAIN, methodsFor } from "./choose.js";
import { EXACT_PROOF, solveExactly } from "./exact.js";
import { creditOf, type Method } from "./method.js";
import { loadOperator, type Operator } from "./operator.js";
import { busiestStates, firstStates, flowFrom, pinned, walkedPins } from "./pins.js";
import { RARE, rareAmong, withRareStatesResolved } from "./rare.js";
import { DEEPEST_REDUCTION, twofold } from "./refine.js";
import { settle } from "./settle.js";
import { narrowInto } from "./substitution.js";
import { BY_GRAPH, type Solution, type SolveOptions, type System } from "./system.js";
import { balanceUncoupled } from "./uncoupled.js";

/** Elimination takes at most some 5 s on a dense chain of this many states, and 1 s on a sparse one. */
const AFFORDABLE = { dense: 6000, sparse: 3000 };

/**
 * The stationary distribution of each closed class, all in one vector, with a bound in the 1-norm that holds for
 * each. One state of a class is pinned to 1, which leaves a system for the others.
 * Given a function for the classes, it calls that only if the answer does not show the chain to be irreducible.
 *
 * @throws {AccuracyError} if the error cannot be proved to be within the tolerance.
 */
export function balance<N extends Scalar>(
  moves: Matrix<N>,
  closed: Partition | (() => Partition),
  options: SolveOptions,
): Solution<N> & { isIrreducible?: true } {
  const goal = checkedGoal(options);
  const inDoubles = arithmeticOf(moves.values).exact ? undefined : (moves as Matrix<Scalar> as Matrix);
  const asGiven = (found: Solution) => found as Solution<Scalar> as Solution<N>;
  const whole = inDoubles && typeof closed === "function" ? sweptWhole(inDoubles, goal, options) : undefined;
  if (whole && isAllAbove(whole.x, Math.max(whole.errorBound, RARE / moves.rows)))
    return { ...asGiven(whole), isIrreducible: true };

  const classes = typeof closed === "function" ? closed() : closed;
  const firsts = firstStates(classes);
  const isTrivial = classes.members.length === firsts.length;
  if (inDoubles && !isTrivial) return asGiven(balanceInDoubles(inDoubles, classes, goal, options, whole));
  let x = flowFrom(moves, firsts);
  if (!isTrivial) {
    const system = pinned(moves as Matrix<Scalar> as Matrix<Fraction>, classes, firsts);
    x = solveExactly(system, "left", [x as Fraction[]], options)[0] as Vector<Scalar> as Vector<N>;
  }
  for (const pin of firsts) x[pin] = arithmeticOf(x).one;
  return { ...EXACT_PROOF, x: normalized(x, classes), ...(isTrivial && BY_GRAPH) };
}

/**
 * Sweeps on all the states of a large sparse chain, whose classes are not known. The check succeeds only if every state
 * reaches its anchor. Then there is one closed class, and it holds each state whose share is above the bound.
 */
function sweptWhole(moves: Matrix, goal: Goal, options: SolveOptions): Solution | undefined {
  if (moves.kind === "dense" || !iterates(moves.rows, options) || !maySweep(moves, options)) return undefined;
  return withArena((arena) => {
    // First, so that workers start meanwhile.
    const operator = loadOperator(arena, moves);
    for (let state = 0; state < moves.rows; state++)
      if (moves.starts[state] === moves.starts[state + 1]) return undefined;
    return bySweeps(operator, oneComponent(moves.rows), goal, options);
  });
}

const iterates = (states: number, { method = "auto" }: SolveOptions) =>
  method === "auto" ? states > LARGEST_PLAIN : method === "iterate";
const maySweep = (moves: Matrix, { method }: SolveOptions) => method === "iterate" || !isLong(moves);

function isAllAbove(x: Float64Array, floor: number): boolean {
  for (let state = 0; state < x.length; state++) if (!(x[state] > floor)) return false;
  return true;
}

/** What the transient states lose was all error, and dividing by the sum adds no more than that, and three roundings. */
function confined(whole: Solution, classes: Partition): Solution {
  const x = new Float64Array(whole.x.length);
  for (const state of classes.members) x[state] = whole.x[state];
  return { ...whole, x: normalized(x, classes), errorBound: whole.errorBound + 3 * ROUNDOFF };
}

function balanceInDoubles(
  moves: Matrix,
  classes: Partition,
  goal: Goal,
  options: SolveOptions,
  whole: Solution | undefined,
): Solution {
  const shortCut = moves.kind === "dense" ? byStandIn : bySweeps;
  const solve = (settings: SolveOptions) =>
    withArena((arena) => {
      const operator = loadOperator(arena, moves);
      const isWorthATry = iterates(classes.members.length, settings) && groupCount(classes) === 1;
      const found = isWorthATry && shortCut(operator, classes, goal, settings);
      return found || byPinning(arena, operator, classes, goal, settings);
    });
  const found = accepted(
    whole && iterates(classes.members.length, options) ? confined(whole, classes) : solve(options),
    goal,
  );
  const rare = found.entrywise ? undefined : rareAmong(classes.members, found.x);
  if (!rare?.length) return found;
  // Rare states are often the very ones of interest.
  const isAffordable = moves.rows <= AFFORDABLE[moves.kind] && options.method !== "iterate";
  const better = isAffordable
    ? solve({ ...options, method: "eliminate" })
    : withRareStatesResolved(moves, found, rare, options);
  return better && better.errorBound <= goal.limit ? better : found;
}

/** The cheapest way, for one large sparse class that mixes fast. */
function bySweeps(operator: Operator, classes: Partition, goal: Goal, options: SolveOptions): Solution | undefined {
  if (!maySweep(operator.matrix, options)) return undefined;
  operator.products();
  return withArena((arena) => {
    const settled = settle(arena, operator, classes, goal.aim, options);
    const found =
      settled && checked(operator, settled.method, settled.x, classes, classes.members, Int32Array.of(-1), goal);
    return found && found.errorBound <= goal.aim ? found : undefined;
  });
}

/** The same for one large dense class that is nearly uncoupled. */
function byStandIn(operator: Operator, classes: Partition, goal: Goal, options: SolveOptions): Solution | undefined {
  const found =
    classes.members.length === operator.matrix.rows && balanceUncoupled(operator, classes, goal.aim / 4, options);
  if (!found) return undefined;
  // The sum that divides each entry may be off by as much as they are, and adds three roundings.
  const errorBound = (2 * found.errorBound) / (1 - found.errorBound) + 4 * ROUNDOFF;
  return errorBound <= goal.aim ? { ...found, x: normalized(found.x, classes), errorBound } : undefined;
}

function byPinning(
  arena: Arena,
  operator: Operator,
  classes: Partition,
  goal: Goal,
  options: SolveOptions,
): Solution | undefined {
  let pins = classes.members.length > LARGEST_PLAIN ? walkedPins(operator.matrix, classes) : firstStates(classes);
  let best: Solution | undefined;
  for (let round = 0; round < 2; round++) {
    const system = pinned(operator.matrix, classes, pins);
    let better: Int32Array | undefined;
    const tryEach = inTurn(methodsFor(arena, load(arena, system, operator), operator, options), goal);
    const found = tryEach((method) => {
      const solution = attempt(system, operator, method, classes, pins, goal);
      if (round === 0 && solution && solution.errorBound > goal.aim)
        better = busiestStates(operator, classes, solution.x, pins);
      // A pin that is seldom visited spoils every method, so the others are not tried with it.
      return better && solution ? { ...solution, isFinal: true } : solution;
    });
    if (found && !(best && best.errorBound <= found.errorBound)) best = found;
    if (!better) break;
    pins = better;
  }
  return best;
}

function attempt(
  system: System,
  operator: Operator,
  method: Method,
  classes: Partition,
  pins: Int32Array,
  goal: Goal,
): Solution | undefined {
  const x = withArena((arena) => {
    const vector = arena.copy(flowFrom(system.moves, pins));
    const exponents = method.direct?.solveInto(vector, "left");
    // The bound is about the error that is left times the time to reach the pin, which is some steps a state.
    const reduction = Math.max(DEEPEST_REDUCTION, goal.aim / Math.max(vector.length, LARGEST_PLAIN));
    if (!method.direct && !method.improveInto(vector, "left", reduction)) return undefined;
    const view = vector.view();
    for (const pin of pins) view[pin] = 1;
    if (exponents) narrowInto(vector, belowOne(view, exponents, classes, pins));
    return normalized(
      vector.copy().map((value) => Math.max(value, 0)),
      classes,
    );
  });
  if (!x) return undefined;
  // Dividing by the sum adds three roundings. It cannot double the error in the 1-norm, though it may in an entry.
  const first = { x, errorBound: (method.direct?.relativeError ?? Infinity) + 4 * ROUNDOFF, ...creditOf(method) };
  if (first.errorBound <= goal.aim) return first;
  return improvedBy(() => checked(operator, method, x, classes, system.blocks.members, pins, goal), first, goal);
}

function checked(
  operator: Operator,
  method: Method,
  x: Float64Array | Doubles,
  classes: Partition,
  states: Int32Array,
  pins: Int32Array,
  goal: Goal,
): Solution {
  return onBench(operator, method, states, (bench) => {
    const solution = {
      ...twofold(bench.arena, x instanceof Float64Array ? bench.arena.copy(x) : x),
      rough: !method.direct,
    };
    const errorBound = certifyBalance(solution, bench, classes, pins, goal.aim);
    return { x: normalized(solution.x.copy(), classes), errorBound, ...creditOf(method) };
  });
}

/** Shifts each class's exponents so that its largest entry is about 1. */
function belowOne(
  mantissas: Float64Array,
  exponents: Float64Array,
  classes: Partition,
  pins: Int32Array,
): Float64Array {
  for (let group = 0; group < groupCount(classes); group++) {
    const states = groupAt(classes, group);
    exponents[pins[group]] = 0;
    const largest = states.reduce((most, state) => Math.max(most, exponents[state] + Math.log2(mantissas[state])), 0);
    for (const state of states) exponents[state] -= 2 * Math.round(largest / 2);
  }
  return exponents;
}

/** Divides each class of `x` by its sum, in place. */
function normalized<N extends Scalar>(x: Vector<N>, { starts, members }: Partition): Vector<N> {
  const field = arithmeticOf(x);
  const inOrder =
    starts.length === 2 && members.length === x.length ? x : vectorOf(field, members.length, (at) => x[members[at]]);
  for (let group = 0; group < starts.length - 1; group++) {
    const sum = field.sum(inOrder, starts[group], starts[group + 1]);
    for (let at = starts[group]; at < starts[group + 1]; at++) x[members[at]] = field.divide(x[members[at]], sum);
  }
  return x;
}
