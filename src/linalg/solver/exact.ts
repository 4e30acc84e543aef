import type { Watched } from "../../core/progress.js";
import { type Equation, solveEquations } from "../../exact/eliminate.js";
import { add, divide, type Fraction, fraction, gcd, multiply } from "../../exact/fraction.js";
import { groupAt, groupCount } from "../../graph/graph.js";
import { forEachInRow, type Matrix } from "../matrix.js";
import { blockOfStates, type Side, type Solver, type System } from "./system.js";

export const EXACT_PROOF = { errorBound: 0, method: "elimination in fractions", entrywise: true };

export function exactSolver(system: System<Fraction>, options: Watched): Solver<Fraction> {
  const solve = (side: Side) => (given: Fraction[]) => ({
    x: solveExactly(system, side, [given], options)[0],
    ...EXACT_PROOF,
  });
  return { right: solve("right"), left: solve("left") };
}

/** Solves block by block, for several given vectors at once. */
export function solveExactly(
  system: System<Fraction>,
  side: Side,
  givens: Fraction[][],
  options: Watched,
): Fraction[][] {
  const { moves, blocks } = system;
  const blockOf = blockOfStates(system);
  const vectors = givens.map((given) => given.slice());
  const count = groupCount(blocks);
  for (let step = 0; step < count; step++) {
    const block = side === "right" ? step : count - 1 - step;
    const states = groupAt(blocks, block);
    const carryAcross = (state: number) =>
      forEachInRow(moves, state, (next, weight) => {
        if (blockOf[next] === block) return;
        const [to, from] = side === "right" ? [state, next] : [next, state];
        for (const x of vectors) x[to] = add(x[to], multiply(weight, x[from]));
      });
    if (side === "right") states.forEach(carryAcross);
    solveBlockInto(vectors, moves, states, side, options);
    if (side === "left") states.forEach(carryAcross);
  }
  return vectors;
}

function solveBlockInto(
  vectors: Fraction[][],
  moves: Matrix<Fraction>,
  states: Int32Array,
  side: Side,
  options: Watched,
): void {
  const unknownOf = new Map(Array.from(states, (state, unknown) => [state, unknown]));
  const equations = Array.from(states, (): Equation => new Map());
  // Each row of moves is scaled to whole numbers: on the right that scales an equation, on the left an unknown.
  const scales = Array.from(states, (state, own) => {
    const weights: [number, Fraction][] = [];
    forEachInRow(moves, state, (next, weight) => weights.push([next, weight]));
    const scale = commonDenominator(weights.map(([, weight]) => weight));
    let total = 0n;
    for (const [next, { n, d }] of weights) {
      const [other, whole] = [unknownOf.get(next), (n * scale) / d];
      total += whole;
      if (other !== undefined) equations[side === "right" ? own : other].set(side === "right" ? other : own, whole);
    }
    equations[own].set(own, total);
    return fraction(scale);
  });
  const denominators = vectors.map((x, column) => {
    const sources = Array.from(states, (state, own) => (side === "right" ? multiply(x[state], scales[own]) : x[state]));
    const denominator = commonDenominator(sources);
    for (const [own, { n, d }] of sources.entries())
      if (n !== 0n) equations[own].set(states.length + column, (n * denominator) / d);
    return fraction(denominator);
  });
  for (const [column, values] of solveEquations(equations, vectors.length, options).entries()) {
    for (const [own, value] of values.entries()) {
      vectors[column][states[own]] = divide(
        side === "right" ? value : multiply(value, scales[own]),
        denominators[column],
      );
    }
  }
}

function commonDenominator(values: Fraction[]): bigint {
  return values.reduce((common, { d }) => (common / gcd(common, d)) * d, 1n);
}
