import { Bytes, Integers } from "./span";

/** See `graph/undirected.ts`. */
@unmanaged
export class Undirected {
  starts!: Integers;
  indices!: Integers;
  groupOf!: Integers;
  /** 1 for each edge that has none back. */
  oneWay!: Bytes;
}

/** `searched` starts as a copy of `starts`. Vertices come in rising order, so a search for an edge back only moves forward. */
export function countUndirected(graph: Undirected, first: i32, last: i32, searched: Integers, counts: Integers): void {
  const starts = graph.starts;
  const indices = graph.indices;
  const groupOf = graph.groupOf;
  for (let vertex = first; vertex < last; vertex++) {
    const group = groupOf[vertex];
    for (let edge = starts[vertex], end = starts[vertex + 1]; group >= 0 && edge < end; edge++) {
      const next = indices[edge];
      if (groupOf[next] !== group) continue;
      let back = searched[next];
      while (back < starts[next + 1] && indices[back] < vertex) back++;
      searched[next] = back;
      counts[vertex] += 1;
      if (back < starts[next + 1] && indices[back] === vertex) continue;
      graph.oneWay[edge] = 1;
      counts[next] += 1;
    }
  }
}

/** `free` is each vertex's next place in `lists`. */
export function listUndirected(graph: Undirected, first: i32, last: i32, free: Integers, lists: Integers): void {
  const starts = graph.starts;
  const indices = graph.indices;
  const groupOf = graph.groupOf;
  for (let vertex = first; vertex < last; vertex++) {
    const group = groupOf[vertex];
    for (let edge = starts[vertex], end = starts[vertex + 1]; group >= 0 && edge < end; edge++) {
      const next = indices[edge];
      if (groupOf[next] !== group) continue;
      lists[free[vertex]++] = next;
      if (graph.oneWay[edge]) lists[free[next]++] = vertex;
    }
  }
}
