import { Bytes, Integers } from "./span";

/** See `graph/undirected.ts`. */
@unmanaged
export class Undirected {
  starts!: Integers;
  indices!: Integers;
  groupOf!: Integers;
  searched!: Integers;
  /** 1 for each edge that has none back. */
  oneWay!: Bytes;
}

/**
 * Puts each edge of some vertices, and the way back of one that has none, at the next `free` place of its vertex's list.
 * Without `isListing` it only counts. `searched` starts as a copy of `starts`: vertices come in rising order, so the
 * search for an edge back only ever moves forward.
 */
export function addUndirected(
  graph: Undirected,
  first: i32,
  last: i32,
  free: Integers,
  lists: Integers,
  isListing: bool,
): void {
  const starts = graph.starts;
  const indices = graph.indices;
  const groupOf = graph.groupOf;
  const searched = graph.searched;
  const oneWay = graph.oneWay;
  for (let vertex = first; vertex < last; vertex++) {
    const group = groupOf[vertex];
    let place = free[vertex];
    for (let edge = starts[vertex], end = starts[vertex + 1]; group >= 0 && edge < end; edge++) {
      const next = indices[edge];
      if (groupOf[next] !== group) continue;
      if (isListing) lists[place] = next;
      else {
        const stop = starts[next + 1];
        let back = searched[next];
        while (back < stop && indices[back] < vertex) back++;
        searched[next] = back;
        if (back === stop || indices[back] !== vertex) oneWay[edge] = 1;
      }
      place++;
      if (!oneWay[edge]) continue;
      if (isListing) lists[free[next]] = vertex;
      free[next] += 1;
    }
    free[vertex] = place;
  }
}
