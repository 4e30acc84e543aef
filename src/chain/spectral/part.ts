import { lazy } from "../../core/cache.js";
import { groupAt } from "../../graph/graph.js";
import { doubles } from "../../linalg/arithmetic.js";
import {
  type Dense,
  dense,
  entryAt,
  forEachInRow,
  type Matrix,
  rescaled,
  rowStart,
  sparseFromRows,
  toDense,
} from "../../linalg/matrix.js";
import { submatrix } from "../../linalg/rearrange.js";
import { balance } from "../../linalg/solver/balance.js";
import type { Chain } from "../model.js";
import { isReversibleWithin } from "../reversibility.js";
import { cyclesOf, structureOf } from "../structure.js";

/**
 * One communicating class, with its states numbered from 0. In the order of its classes a chain's matrix is block
 * triangular, so its eigenvalues are those of its parts.
 */
export interface Part extends Omit<Chain, "states"> {
  size: number;
  closed: boolean;
  /** 1 in continuous time. */
  period: number;
  /** Each state's cyclic class, if the period is above 1. */
  phase?: Int32Array;
  reversible: boolean;
  /** The probability or rate of leaving each state for another class, or by a restart. */
  exit(): Float64Array;
  /** The same with the moves within the class added: `1 - stay`, without that subtraction. */
  leaving(): Float64Array;
}

/** The entries `A[i][j] · weights[i] / weights[j]`, which have the same eigenvalues and may show them better. */
export interface Scaling {
  moves: Matrix;
  weights?: Float64Array;
  symmetric: boolean;
}

/** Below this a weight's square, or its quotient by another, leaves the range of doubles. */
export const LIGHTEST = 1e-140;

/** Cuts out the classes of `structureOf`, each in time proportional to its own moves. */
export function partsOf(chain: Chain): (group: number) => Part {
  const { classes, isClosed } = structureOf(chain);
  const { componentOf } = classes;
  const { size } = chain.states;
  const reversible = lazy(() => isReversibleWithin(chain));
  const places = new Int32Array(size);
  return (group) => {
    const hasRestart = componentOf[size] === group;
    const members = groupAt(classes, group).subarray(0, hasRestart ? -1 : undefined);
    const isWhole = members.length === size;
    const own = (vector: Float64Array) => (isWhole ? vector : Float64Array.from(members, (state) => vector[state]));
    let { moves } = chain;
    if (!isWhole && moves.kind === "dense") moves = submatrix(moves, members);
    else if (!isWhole) {
      for (let place = 0; place < members.length; place++) places[members[place]] = place;
      const room = members.reduce((sum, state) => sum + rowStart(moves, state + 1) - rowStart(moves, state), 0);
      moves = sparseFromRows(doubles, members.length, members.length, room, (row, put) =>
        forEachInRow(chain.moves, members[row], (to, value) => componentOf[to] === group && put(places[to], value)),
      );
    }
    const exit = lazy(() =>
      new Float64Array(members.length).map((_, place) => {
        let sum = chain.restart?.chance[members[place]] ?? 0;
        if (!isClosed[group]) {
          forEachInRow(chain.moves, members[place], (to, value) => {
            if (componentOf[to] !== group) sum += value;
          });
        }
        return sum;
      }),
    );
    const cycles = chain.time === "discrete" ? cyclesOf(chain) : undefined;
    const period = Math.max(1, cycles?.period[group] ?? 1);
    return {
      time: chain.time,
      moves,
      stay: chain.stay && own(chain.stay),
      restart:
        hasRestart && chain.restart ? { chance: own(chain.restart.chance), to: own(chain.restart.to) } : undefined,
      size: members.length,
      closed: isClosed[group] === 1,
      period,
      phase: cycles && period > 1 ? members.map((state) => cycles.phase[state]) : undefined,
      reversible: !hasRestart && reversible()[group] === 1,
      exit,
      leaving: lazy(() =>
        exit().map((sum, row) => sum + doubles.sum(moves.values, rowStart(moves, row), rowStart(moves, row + 1))),
      ),
    };
  };
}

/** `P - I`, or the matrix of rates. Its eigenvalues near 0 are not blurred by the rounding of a 1. */
export function generatorOf(part: Part, { moves }: Scaling): Dense {
  const { size, restart } = part;
  const values = moves.kind === "dense" ? moves.values.slice() : toDense(moves).values;
  for (let row = 0, leaving = part.leaving(); row < size; row++) {
    values[row * (size + 1)] = -leaving[row];
    for (let column = 0; restart && column < size; column++) {
      values[row * size + column] += restart.chance[row] * restart.to[column];
    }
  }
  return dense(size, size, values);
}

export function unscaled({ moves }: Part): Scaling {
  return { moves, symmetric: false };
}

/** For a reversible part, `√(p_ij p_ji)`. The weights, which may underflow, are not used to find it. */
export function symmetrized({ moves }: Part): Scaling & { weights: Float64Array } {
  return {
    moves: rescaled(moves, (row, column, value) => Math.sqrt(value) * Math.sqrt(entryAt(moves, column, row))),
    weights: logWeightsOf(moves).map((logarithm) => Math.exp(logarithm / 2)),
    symmetric: true,
  };
}

/** Weights of `√π` take the drift out of a chain that is not reversible, as far as any weights can. */
export function weighted({ moves, size }: Part): Scaling {
  const all = { starts: Int32Array.of(0, size), members: new Int32Array(size).map((_, state) => state) };
  const weights = balance(moves, all, {}).x.map((share) => Math.max(Math.sqrt(share), LIGHTEST));
  return {
    moves: rescaled(moves, (row, column, value) => (value * weights[row]) / weights[column]),
    weights,
    symmetric: false,
  };
}

/** The logarithms of weights in detailed balance with a reversible class's moves. The largest is 0. */
export function logWeightsOf(moves: Matrix): Float64Array {
  const logarithms = new Float64Array(moves.rows).fill(Number.NaN).fill(0, 0, 1);
  const queue = new Int32Array(moves.rows);
  let [from, found, largest] = [0, 1, 0];
  const visit = (to: number, value: number) => {
    if (!Number.isNaN(logarithms[to])) return;
    logarithms[to] = logarithms[from] + (Math.log(value) - Math.log(entryAt(moves, to, from)));
    largest = Math.max(largest, logarithms[to]);
    queue[found++] = to;
  };
  for (let head = 0; found < moves.rows; head++) {
    from = queue[head];
    forEachInRow(moves, from, visit);
  }
  return logarithms.map((logarithm) => logarithm - largest);
}
