import { type Goal, ROUNDOFF } from "../../core/accuracy.js";
import type { Fraction } from "../../exact/fraction.js";
import { groupAt, groupCount, type Partition } from "../../graph/graph.js";
import { withArena } from "../../kernels/arena.js";
import type { Doubles } from "../../kernels/span.js";
import { arithmeticOf, type Scalar, type Vector, vectorOf } from "../arithmetic.js";
import { forEachInRow, type Matrix } from "../matrix.js";
import { accepted, checkedGoal, inTurn, load, onBench } from "./attempts.js";
import { certifyBalance } from "./certify.js";
import { isLong, LARGEST_PLAIN, methodsFor } from "./choose.js";
import { EXACT_PROOF, solveExactly } from "./exact.js";
import { creditOf, type Method } from "./method.js";
import { loadOperator, type Operator, prepare } from "./operator.js";
import { busiestStates, pinned, walkedPins } from "./pins.js";
import { DEEPEST_REDUCTION, twofold } from "./refine.js";
import { settle } from "./settle.js";
import { narrowInto } from "./substitution.js";
import { BY_GRAPH, type Solution, type SolveOptions, type System } from "./system.js";

const BOTH_SIDES = ["left", "right"] as const;

/**
 * The stationary distribution of each closed class, all in one vector, with a bound in the 1-norm that holds for
 * each. One state of a class is pinned to 1, which leaves a system for the others.
 *
 * @throws {AccuracyError} if the error cannot be proved to be within the tolerance.
 */
export function balance<N extends Scalar>(moves: Matrix<N>, classes: Partition, options: SolveOptions): Solution<N> {
  const goal = checkedGoal(options);
  const firsts = classes.starts.slice(0, -1).map((start) => classes.members[start]);
  const isTrivial = classes.members.length === firsts.length;
  if (!arithmeticOf(moves.values).exact && !isTrivial) {
    return balanceInDoubles(
      moves as Matrix<Scalar> as Matrix,
      classes,
      firsts,
      goal,
      options,
    ) as Solution<Scalar> as Solution<N>;
  }
  let x = flowFrom(moves, firsts);
  if (!isTrivial) {
    const system = pinned(moves as Matrix<Scalar> as Matrix<Fraction>, classes, firsts);
    x = solveExactly(system, "left", [x as Fraction[]], options)[0] as Vector<Scalar> as Vector<N>;
  }
  for (const pin of firsts) x[pin] = arithmeticOf(x).one;
  return { ...EXACT_PROOF, x: normalized(x, classes), ...(isTrivial && BY_GRAPH) };
}

function balanceInDoubles(
  moves: Matrix,
  classes: Partition,
  firsts: Int32Array,
  goal: Goal,
  options: SolveOptions,
): Solution {
  return withArena((arena) => {
    const operator = loadOperator(arena, moves);
    const isLarge = classes.members.length > LARGEST_PLAIN;
    const sweeps =
      groupCount(classes) === 1 &&
      moves.kind === "sparse" &&
      (options.method === "iterate" || (options.method !== "eliminate" && isLarge && !isLong(moves)));
    if (sweeps) {
      for (const side of BOTH_SIDES) prepare(operator, side);
      const settled = withArena((scratch) => {
        const { x, method } = settle(scratch, operator, classes.members, goal.aim, options);
        return method && checked(operator, method, x, classes, classes.members, Int32Array.of(-1), goal);
      });
      if (settled && settled.errorBound <= goal.aim) return settled;
    }

    let pins = isLarge ? walkedPins(moves, classes) : firsts;
    let best: Solution | undefined;
    for (let round = 0; round < 2; round++) {
      const system = pinned(moves, classes, pins);
      const methods = methodsFor(arena, load(arena, system, operator), operator, { sides: BOTH_SIDES }, options);
      let better: Int32Array | undefined;
      const found = inTurn(
        methods,
        goal,
      )((method) => {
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
    return accepted(best, goal);
  });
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
    if (!method.direct && !method.improveInto(vector, "left", DEEPEST_REDUCTION)) return undefined;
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
  const second = checked(operator, method, x, classes, system.blocks.members, pins, goal);
  return second.errorBound < first.errorBound ? second : first;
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
  return onBench(operator, method, states, BOTH_SIDES, (bench) => {
    const solution = twofold(bench.arena, x instanceof Float64Array ? bench.arena.copy(x) : x);
    const errorBound = certifyBalance(solution, bench, classes, pins, goal.aim);
    return { x: normalized(solution.x.copy(), classes), errorBound, ...creditOf(method) };
  });
}

/** What flows from the pins into the other states. */
function flowFrom<N extends Scalar>(moves: Matrix<N>, pins: Int32Array): Vector<N> {
  const flow = arithmeticOf(moves.values).zeros(moves.rows);
  for (const pin of pins) {
    forEachInRow(moves, pin, (next, rate) => {
      flow[next] = rate;
    });
  }
  return flow;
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
