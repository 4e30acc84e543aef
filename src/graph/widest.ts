import type { Graph } from "./graph.js";

/**
 * The edges of a path from a source to a sink whose narrowest edge is as wide as can be, or `undefined` if there is
 * no path of positive width. This is Dijkstra's method with the least width in place of the summed length.
 */
export function widestPath(
  { starts, indices }: Graph,
  widths: Float64Array,
  sources: Int32Array,
  isSink: Uint8Array,
): { vertices: number[]; edges: number[] } | undefined {
  const size = starts.length - 1;
  const [width, parent, via] = [new Float64Array(size), new Int32Array(size).fill(-1), new Int32Array(size)];
  const [hops, heap, place] = [new Int32Array(size), new Int32Array(size), new Int32Array(size).fill(-1)];
  let length = 0;
  // Past its narrowest edge every way is as wide, and then the shorter is taken.
  const isBefore = (a: number, b: number) => width[a] > width[b] || (width[a] === width[b] && hops[a] < hops[b]);
  const put = (vertex: number, at: number) => {
    heap[at] = vertex;
    place[vertex] = at;
  };
  const raise = (vertex: number) => {
    let at = place[vertex] < 0 ? length++ : place[vertex];
    for (; at > 0 && isBefore(vertex, heap[(at - 1) >> 1]); at = (at - 1) >> 1) put(heap[(at - 1) >> 1], at);
    put(vertex, at);
  };
  const take = () => {
    const [first, last] = [heap[0], heap[--length]];
    let at = 0;
    for (let child = 1; child < length; child = 2 * at + 1) {
      if (child + 1 < length && isBefore(heap[child + 1], heap[child])) child++;
      if (!isBefore(heap[child], last)) break;
      put(heap[child], at);
      at = child;
    }
    put(last, at);
    return first;
  };

  for (const source of sources) {
    width[source] = Infinity;
    raise(source);
  }
  while (length > 0) {
    const vertex = take();
    if (isSink[vertex]) {
      const vertices = [vertex];
      for (let at = vertex; parent[at] >= 0; at = parent[at]) vertices.push(parent[at]);
      return { vertices: vertices.reverse(), edges: vertices.slice(1).map((each) => via[each]) };
    }
    for (let edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
      const next = indices[edge];
      const through = Math.min(width[vertex], widths[edge]);
      if (!(through > width[next])) continue;
      width[next] = through;
      parent[next] = vertex;
      via[next] = edge;
      hops[next] = hops[vertex] + 1;
      raise(next);
    }
  }
  return undefined;
}
