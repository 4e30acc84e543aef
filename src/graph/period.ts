import type { Components } from "./components.js";
import { type Graph, groupAt, groupCount } from "./graph.js";

export interface Periods {
  /** For each component, the greatest common divisor of its cycles' lengths; 0 if it has no cycle. */
  period: Int32Array;
  /** For each vertex, its cyclic class: an edge within a component leads from class `c` to `c + 1`, modulo the period. */
  phase: Int32Array;
}

/**
 * Breadth-first levels give the period: it divides `level(u) + 1 - level(v)` for every edge from `u` to `v`
 * (Denardo 1977). `hasLoop` tells of edges from a vertex to itself, which `graph` leaves out. Edges from
 * the vertex `instant` have no length.
 */
export function periodsOf(
  graph: () => Graph,
  components: Components,
  hasLoop: (vertex: number) => boolean,
  instant: number,
): Periods {
  const { componentOf, members } = components;
  const period = new Int32Array(groupCount(components));
  for (let component = 0; component < period.length; component++) {
    for (let at = components.starts[component]; at < components.starts[component + 1] && !period[component]; at++)
      period[component] = Number(hasLoop(members[at]));
  }
  const level = new Int32Array(componentOf.length).fill(-1);
  const queue = new Int32Array(componentOf.length);
  for (let component = 0; component < period.length; component++) {
    if (period[component] === 1) continue;
    const { starts, indices } = graph();
    queue[0] = members[components.starts[component]];
    level[queue[0]] = 0;
    for (let head = 0, tail = 1; head < tail && period[component] !== 1; head++) {
      const vertex = queue[head];
      const reached = level[vertex] + Number(vertex !== instant);
      for (let edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
        const next = indices[edge];
        if (componentOf[next] !== component) continue;
        if (level[next] < 0) {
          level[next] = reached;
          queue[tail++] = next;
        } else period[component] = gcd(period[component], Math.abs(reached - level[next]));
      }
    }
  }
  const phase = new Int32Array(level.length);
  for (let component = 0; component < period.length; component++) {
    if (period[component] > 1)
      for (const vertex of groupAt(components, component)) phase[vertex] = level[vertex] % period[component];
  }
  return { period, phase };
}

export function gcd(a: number, b: number): number {
  return b === 0 ? a : gcd(b, a % b);
}
