import type { Arena } from "../kernels/arena.js";
import type { Doubles, Integers } from "../kernels/span.js";

export interface Arcs {
  starts: Integers;
  heads: Integers;
  weights: Doubles;
}

export function roomForArcs(arena: Arena, sites: number, arcs: number): Arcs {
  return { starts: arena.integers(sites + 1), heads: arena.integers(arcs), weights: arena.doubles(arcs) };
}

/** A graph for the kernels, with the scratch of a minimum cut if it `isCut`. */
export function networkOf(arena: Arena, arcs: Arcs, isCut = true) {
  const size = arcs.starts.length - 1;
  const [sites, count] = isCut ? [size, arcs.heads.length] : [0, 0];
  arena.require(12 * count + 53 * sites, "Cutting this field");
  const [members, parents, cursors, stamps, depths, active, orphans] = Array.from({ length: 7 }, () =>
    arena.integers(sites),
  );
  const lists = {
    members,
    parents,
    cursors,
    stamps,
    depths,
    active,
    orphans,
    isActive: arena.bytes(sites),
    mates: arena.integers(count),
  };
  const amounts = {
    room: arena.doubles(count),
    excess: arena.doubles(sites),
    strengths: arena.doubles(sites),
    ceilings: arena.doubles(sites),
  };
  return arena.record("Network", {
    size,
    ...arcs,
    ...lists,
    ...amounts,
    front: 0,
    waiting: 0,
    orphanCount: 0,
    time: 0,
  });
}
