import { withArena } from "../kernels/arena.js";
import { kernels } from "../kernels/engine.js";
import type { Graph } from "./graph.js";

/** A kernel is optimised only between calls. */
const CALLS = 32;

/** The edges within each group, made two-way and listed once. Successors must rise. Vertices of group -1 get none. */
export function undirectedWithin(graph: Graph, groupOf: Int32Array): Graph {
  const size = groupOf.length;
  const inRuns = (call: (first: number, last: number) => void) => {
    const run = Math.ceil(size / CALLS);
    for (let first = 0; first < size; first += run) call(first, Math.min(first + run, size));
  };
  return withArena((arena) => {
    const record = arena.record("Undirected", {
      starts: arena.copy(graph.starts),
      indices: arena.copy(graph.indices),
      groupOf: arena.copy(groupOf),
      searched: arena.copy(graph.starts),
      oneWay: arena.bytes(graph.indices.length),
    });
    const starts = arena.integers(size + 2);
    inRuns((first, last) => kernels().addUndirected(record, first, last, starts.part(2), starts, 0));
    const view = starts.view();
    for (let vertex = 0; vertex < size; vertex++) view[vertex + 2] += view[vertex + 1];
    const indices = arena.integers(view[size + 1]);
    // Each vertex's start serves as its next free place, one slot late, and so comes to rest as the next one's start.
    inRuns((first, last) => kernels().addUndirected(record, first, last, starts.part(1), indices, 1));
    return { starts: starts.part(0, size + 1).copy(), indices: indices.copy() };
  });
}
