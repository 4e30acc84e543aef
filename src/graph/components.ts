import { withArena } from "../kernels/arena.js";
import { expectWork, runBands } from "../kernels/bands.js";
import { type Graph, type Partition, partitionBy } from "./graph.js";

/** Strongly connected components. Every edge between two of them leads to the earlier one. */
export interface Components extends Partition {
  /** Each vertex's component; -1 for a vertex that was left out. */
  readonly componentOf: Int32Array;
}

/** The components of `graph` without the vertices marked in `without`. */
export function strongComponents(graph: Graph, without?: Uint8Array): Components {
  const size = graph.starts.length - 1;
  return isPlainlyConnected(graph, without) ? oneComponent(size, without) : tarjan(graph, without);
}

export function oneComponent(size: number, without?: Uint8Array): Components {
  const componentOf = new Int32Array(size);
  const members = new Int32Array(size);
  let count = 0;
  for (let vertex = 0; vertex < size; vertex++) {
    if (without?.[vertex]) componentOf[vertex] = -1;
    else members[count++] = vertex;
  }
  return { componentOf, starts: Int32Array.of(0, count), members: members.subarray(0, count) };
}

/** As in `assembly/reach.kernel.ts`. */
const [UNSEEN, SEEN, DONE] = [0, 1, 2];
/** Enough for a graph with short paths, or with paths that follow its numbering. */
const SWEEPS = 6;
const FEW_EDGES = 20_000;

/**
 * Whether a few sweeps show that one vertex reaches all, and all reach it. Sweeps read the edges in the order that
 * they are stored, which on a large graph is ten times as fast as a depth-first search. False settles nothing.
 */
function isPlainlyConnected({ starts, indices }: Graph, without?: Uint8Array): boolean {
  const size = starts.length - 1;
  const root = without ? without.indexOf(0) : 0;
  if (root < 0 || indices.length < FEW_EDGES) return false;
  expectWork(20 * indices.length);
  return withArena((arena) => {
    const [firsts, targets, marks] = [arena.copy(starts), arena.copy(indices), arena.bytes(2 * size)];
    const view = marks.view();
    for (let vertex = 0; without && vertex < size; vertex++)
      view[vertex] = view[size + vertex] = without[vertex] * DONE;
    view[root] = view[size + root] = SEEN;
    runBands("sweepReach", { edges: [0, 1, 2], work: 4 * indices.length }, firsts, targets, size, marks, SWEEPS);
    return !view.includes(UNSEEN);
  });
}

/** Tarjan (1972), with its own stack so that a long path cannot overflow the call stack. */
function tarjan({ starts, indices }: Graph, without?: Uint8Array): Components {
  const size = starts.length - 1;
  const CLOSED = size + 1;
  // 0 until visited, then the lowest visit number known to be reachable, then CLOSED.
  const low = without ? Int32Array.from(without, (left) => (left ? CLOSED : 0)) : new Int32Array(size);
  const componentOf = new Int32Array(size).fill(-1);
  const [path, nextEdge, visitOf, open] = Array.from({ length: 4 }, () => new Int32Array(size));
  let [depth, opened, visits, components] = [0, 0, 0, 0];
  const enter = (vertex: number) => {
    path[depth] = open[opened++] = vertex;
    nextEdge[depth] = starts[vertex];
    visitOf[depth++] = low[vertex] = ++visits;
  };
  for (let root = 0; root < size; root++) {
    if (low[root] === 0) enter(root);
    while (depth > 0) {
      const vertex = path[depth - 1];
      let edge = nextEdge[depth - 1];
      // The edge to an unvisited vertex is read again on the way back, which takes over what that vertex found.
      for (; edge < starts[vertex + 1] && low[indices[edge]] !== 0; edge++) {
        low[vertex] = Math.min(low[vertex], low[indices[edge]]);
      }
      if (edge < starts[vertex + 1]) {
        nextEdge[depth - 1] = edge;
        enter(indices[edge]);
      } else if (low[vertex] === visitOf[--depth]) {
        do {
          low[open[--opened]] = CLOSED;
          componentOf[open[opened]] = components;
        } while (open[opened] !== vertex);
        components++;
      }
    }
  }
  return { componentOf, ...partitionBy(componentOf, components) };
}
