import type { Graph } from "./graph.js";

/** The edges within each group, made two-way and listed once. Successors must rise. Vertices of group -1 get none. */
export function undirectedWithin(graph: Graph, groupOf: Int32Array): Graph {
  const size = groupOf.length;
  const starts = new Int32Array(size + 2);
  const isOneWay = countEdgesInto(starts.subarray(2), graph, groupOf);
  for (let vertex = 0; vertex < size; vertex++) starts[vertex + 2] += starts[vertex + 1];
  const indices = new Int32Array(starts[size + 1]);
  // Each vertex's start serves as its next free place, one slot late, and so comes to rest as the next one's start.
  listEdgesInto(indices, starts.subarray(1), graph, groupOf, isOneWay);
  return { starts: starts.subarray(0, size + 1), indices };
}

/** Returns 1 for each edge that has none back. */
function countEdgesInto(counts: Int32Array, { starts, indices }: Graph, groupOf: Int32Array): Uint8Array {
  const isOneWay = new Uint8Array(indices.length);
  // Vertices come in rising order, so the search for each edge back only ever moves forward.
  const searched = starts.slice();
  for (let vertex = 0; vertex < groupOf.length; vertex++) {
    const group = groupOf[vertex];
    for (let edge = starts[vertex], end = starts[vertex + 1]; group >= 0 && edge < end; edge++) {
      const next = indices[edge];
      if (groupOf[next] !== group) continue;
      let back = searched[next];
      while (back < starts[next + 1] && indices[back] < vertex) back++;
      searched[next] = back;
      counts[vertex]++;
      if (back < starts[next + 1] && indices[back] === vertex) continue;
      isOneWay[edge] = 1;
      counts[next]++;
    }
  }
  return isOneWay;
}

function listEdgesInto(
  lists: Int32Array,
  free: Int32Array,
  { starts, indices }: Graph,
  groupOf: Int32Array,
  isOneWay: Uint8Array,
): void {
  for (let vertex = 0; vertex < groupOf.length; vertex++) {
    const group = groupOf[vertex];
    for (let edge = starts[vertex], end = starts[vertex + 1]; group >= 0 && edge < end; edge++) {
      const next = indices[edge];
      if (groupOf[next] !== group) continue;
      lists[free[vertex]++] = next;
      if (isOneWay[edge]) lists[free[next]++] = vertex;
    }
  }
}
