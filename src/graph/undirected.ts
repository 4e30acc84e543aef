import type { Graph } from "./graph.js";

/** The edges within each group, made two-way and listed once. Vertices of group -1 get none. */
export function undirectedWithin({ starts, indices }: Graph, groupOf: Int32Array): Graph {
  const size = groupOf.length;
  const ends = new Int32Array(size + 1);
  for (let vertex = 0; vertex < size; vertex++) {
    if (groupOf[vertex] < 0) continue;
    for (let edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
      if (groupOf[indices[edge]] !== groupOf[vertex]) continue;
      ends[vertex + 1]++;
      ends[indices[edge] + 1]++;
    }
  }
  for (let vertex = 0; vertex < size; vertex++) ends[vertex + 1] += ends[vertex];
  const both = new Int32Array(ends[size]);
  for (let vertex = 0; vertex < size; vertex++) {
    if (groupOf[vertex] < 0) continue;
    for (let edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
      const next = indices[edge];
      if (groupOf[next] !== groupOf[vertex]) continue;
      both[ends[vertex]++] = next;
      both[ends[next]++] = vertex;
    }
  }
  return withoutRepeats(both, ends, size);
}

function withoutRepeats(lists: Int32Array, ends: Int32Array, size: number): Graph {
  const starts = new Int32Array(size + 1);
  const listedBy = new Int32Array(size).fill(-1);
  for (let vertex = 0, edge = 0, count = 0; vertex < size; vertex++) {
    for (; edge < ends[vertex]; edge++) {
      if (listedBy[lists[edge]] === vertex) continue;
      listedBy[lists[edge]] = vertex;
      lists[count++] = lists[edge];
    }
    starts[vertex + 1] = count;
  }
  return { starts, indices: lists.subarray(0, starts[size]) };
}
