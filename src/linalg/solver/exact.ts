import type { Watched } from "../../core/progress.js";
import { type Equation, solveEquations, type Witness } from "../../exact/eliminate.js";
import { add, divide, type Fraction, fraction, gcd, multiply, ONE } from "../../exact/fraction.js";
import { groupAt, groupCount } from "../../graph/graph.js";
import { forEachInRow, type Matrix } from "../matrix.js";
import { blockOfStates, type Side, type Solver, type System } from "./system.js";

export const EXACT_PROOF = { errorBound: 0, method: "elimination in fractions", entrywise: true };

/** `x[state] = constant + Σ weight · x[other]`: an equation in the midst of an elimination. */
export interface Solved {
  state: number;
  constant: Fraction;
  terms: [other: number, weight: Fraction][];
}

export interface ExactOptions extends Watched {
  /** Sees each pivot's equation for the first given vector, and the equations that it has just been put into. */
  record?(pivot: Solved, changed: Solved[]): void;
}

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
  options: ExactOptions,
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
  options: ExactOptions,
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
  const solvedFor = (own: number): Solved => {
    const equation = equations[own];
    const unit = (unknown: number) => (side === "right" ? ONE : scales[unknown]);
    const share = (key: number, by: Fraction) =>
      divide(multiply(fraction(equation.get(key) ?? 0n, equation.get(own)), unit(own)), by);
    const others = [...equation.keys()].filter((key) => key !== own && key < states.length).sort((a, b) => a - b);
    return {
      state: states[own],
      constant: share(states.length, denominators[0]),
      terms: others.map((key) => [states[key], share(key, unit(key))]),
    };
  };
  const { record } = options;
  const witness: Witness | undefined =
    record && ((pivot, changed) => record(solvedFor(pivot), changed.toSorted((a, b) => a - b).map(solvedFor)));
  for (const [column, values] of solveEquations(equations, vectors.length, { ...options, witness }).entries()) {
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
