import { type Labels, labelsOf, subset } from "../core/labels.js";
import { groupAt, groupCount, partitionBy } from "../graph/graph.js";
import { type Scalar, type Vector, vectorOf } from "../linalg/arithmetic.js";
import { forEachEntry } from "../linalg/matrix.js";
import { placesOf, submatrix } from "../linalg/rearrange.js";
import { asChain, type Model } from "./build.js";
import { type Chain, fieldOf } from "./model.js";
import { isReversible } from "./reversibility.js";
import { cyclesOf, structureOf } from "./structure.js";

/** States that can all reach each other. */
export interface Class {
  states: string[];
  /** The chain never leaves a recurrent (closed) class, and leaves any other for good. */
  recurrent: boolean;
  /** The greatest common divisor of the lengths of its cycles; `null` without a cycle, and in continuous time. */
  period: number | null;
  /** With a period above 1: the groups of states that the chain visits in turn. */
  cyclicClasses?: string[][];
}

export interface Classification {
  states: Labels;
  time: Chain["time"];
  irreducible: boolean;
  /** Detailed balance holds for a distribution that is positive everywhere, so a chain with transient states is not. */
  reversible: boolean;
  /** The columns sum to 1 as well (for rates, to 0), so the uniform distribution is stationary. */
  doublyStochastic: boolean;
  /** In canonical order: the closed classes, then the others, each after all that it leads to. */
  classes: Class[];
  absorbing: string[];
}

/** Flows that differ by less than this share are equal but for the rounding of the entries. */
const ROUNDING = 1e-12;

/**
 * What kind of chain this is. The classes and periods come from the graph alone: a move of 1e-300 is a move.
 *
 * @example
 * classify([[0, 1], [1, 0]]).classes; // => [{ states: ["0", "1"], recurrent: true, period: 2 }]
 */
export function classify(model: Model<Scalar>): Classification {
  const chain = asChain(model);
  const { isClosed } = structureOf(chain);
  const cycles = chain.time === "discrete" ? cyclesOf(chain) : undefined;
  const classes = canonicalClasses(chain).map(({ group, members }): Class => {
    const period = cycles?.period[group] || null;
    const found = { states: labelsOf(chain.states, members), recurrent: isClosed[group] === 1, period };
    if (!cycles || period === null || period === 1) return found;
    const turns = partitionBy(
      members.map((state) => cycles.phase[state]),
      period,
    );
    const cyclicClasses = Array.from({ length: period }, (_, turn) =>
      Array.from(groupAt(turns, turn), (at) => found.states[at]),
    );
    return { ...found, cyclicClasses };
  });
  return {
    states: chain.states,
    time: chain.time,
    irreducible: classes.length === 1,
    reversible: isReversible(chain),
    doublyStochastic: isDoublyStochastic(chain),
    classes,
    absorbing: classes
      .filter(({ recurrent, states }) => recurrent && states.length === 1)
      .map(({ states }) => states[0]),
  };
}

/**
 * The same chain with its states in the order of `classify`'s classes, which makes its matrix block triangular.
 *
 * @example
 * canonicalForm([[0.5, 0.5], [0, 1]]).states.names; // => ["1", "0"]
 */
export function canonicalForm<N extends Scalar = number>(model: Model<N>): Chain<N> {
  const chain = asChain(model);
  const { states, moves, stay, restart } = chain;
  const order = canonicalClasses(chain).flatMap(({ members }) => Array.from(members));
  const places = placesOf(states.size, order);
  const reordered = (vector: Vector<N>) => vectorOf(fieldOf(chain), order.length, (place) => vector[order[place]]);
  const sets =
    states.sets && new Map([...states.sets].map(([name, set]) => [name, set.map((state) => places[state]).sort()]));
  return {
    time: chain.time,
    states: { ...subset(states, order), ...(sets && { sets }) },
    moves: submatrix(moves, order),
    ...(stay && { stay: reordered(stay) }),
    ...(restart && { restart: { chance: reordered(restart.chance), to: reordered(restart.to) } }),
  };
}

function canonicalClasses(chain: Chain<Scalar>): { group: number; members: Int32Array }[] {
  const { classes, closed, isClosed } = structureOf(chain);
  const groups = Array.from(closed.starts.subarray(0, -1), (start) => classes.componentOf[closed.members[start]]);
  for (let group = 0; group < groupCount(classes); group++) if (!isClosed[group]) groups.push(group);
  return groups.map((group) => {
    const members = groupAt(classes, group);
    // The restart, if there is one, is numbered last.
    return { group, members: members[members.length - 1] === chain.states.size ? members.subarray(0, -1) : members };
  });
}

/** Compares what enters each state with what leaves it, so that a diagonal near 1 hides nothing. */
function isDoublyStochastic<N extends Scalar>(chain: Chain<N>): boolean {
  if (structureOf(chain).isClosed.includes(0)) return false;
  const { add, subtract, multiply, toNumber, sign, exact, zeros, sum } = fieldOf(chain);
  const [entering, leaving] = [zeros(chain.states.size), zeros(chain.states.size)];
  forEachEntry(chain.moves, (from, to, weight) => {
    entering[to] = add(entering[to], weight);
    leaving[from] = add(leaving[from], weight);
  });
  const { restart } = chain;
  const restarts = restart && sum(restart.chance);
  return entering.every((_, state) => {
    const into = restart ? add(entering[state], multiply(restarts as N, restart.to[state])) : entering[state];
    const out = restart ? add(leaving[state], restart.chance[state]) : leaving[state];
    return exact
      ? sign(subtract(into, out)) === 0
      : Math.abs(toNumber(subtract(into, out))) <= ROUNDING * toNumber(out);
  });
}
