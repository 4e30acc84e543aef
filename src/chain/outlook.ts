import { groupCount, groupsWhere } from "../graph/graph.js";
import type { Scalar } from "../linalg/arithmetic.js";
import type { Matrix } from "../linalg/matrix.js";
import { componentsOf, marksAhead } from "../linalg/pattern.js";
import type { System } from "../linalg/solver/system.js";

/** What can lie ahead of each state, by the graph alone. A rounded probability of 0 or 1 would prove nothing. */
export interface Outlook<N extends Scalar> {
  /** For each state, the marks of all that it can reach, its own among them. */
  marks: Uint8Array;
  /** The system of the states, other than those that stop the chain, whose marks `keep` accepts. */
  systemWhere(keep: (marks: number) => boolean): System<N>;
}

/** Marks a class that can be left, so that those which cannot are told apart. The other seven bits are the caller's. */
const SETTLED = 128;

/**
 * Follows `moves` until a state in `stops`. `own` holds each state's marks, as bits. The states of a class that
 * cannot be left and has no stop get the further marks that `trapped` gives for the marks found in it.
 */
export function outlookOf<N extends Scalar>(
  moves: Matrix<N>,
  stops: Uint8Array,
  own: Uint8Array,
  trapped: (marks: number) => number,
): Outlook<N> {
  const classes = componentsOf(moves, stops);
  const { starts, members } = classes;
  const marks = own.slice();
  for (let state = 0; state < marks.length; state++) if (stops[state]) marks[state] |= SETTLED;
  for (let group = 0; group < groupCount(classes); group++) {
    let found = marksAhead(moves, classes, group, marks) | marks[members[starts[group]]];
    if (!(found & SETTLED)) found |= trapped(found) | SETTLED;
    for (let at = starts[group]; at < starts[group + 1]; at++) marks[members[at]] = found;
  }
  for (let state = 0; state < marks.length; state++) marks[state] &= ~SETTLED;
  return {
    marks,
    systemWhere: (keep) => ({ moves, blocks: groupsWhere(classes, (group) => keep(marks[members[starts[group]]])) }),
  };
}
