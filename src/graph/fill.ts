import { type Graph, groupCount, type Partition } from "./graph.js";

/** What eliminating the groups of `pivots` in turn does to an undirected graph. Each group makes one dense front. */
export interface Fill {
  pivots: Partition;
  /** Each vertex's place in `pivots.members`. */
  position: Int32Array;
  /** For each front, the later vertices that are by then joined to its pivots. */
  borders: Partition;
  /** The front that eliminates the first vertex of a front's border, or -1. */
  parent: Int32Array;
  firstChild: Int32Array;
  nextSibling: Int32Array;
  /** Multiply-adds in all. */
  work: number;
  /** Entries in each of the two triangular factors. */
  entries: number;
}

/** The multiply-adds to eliminate `pivots` rows of a dense front with `border` more. */
export function frontWork(pivots: number, border: number): number {
  return pivots * (pivots * pivots * (1 / 3) + pivots * border + border * border);
}

/** Gives up, with `undefined`, once the work passes `mostWork`. */
export function fillOf({ starts, indices }: Graph, pivots: Partition, mostWork: number): Fill | undefined {
  const fronts = groupCount(pivots);
  const size = starts.length - 1;
  const [position, frontOf, seenBy] = [new Int32Array(size), new Int32Array(size), new Int32Array(size).fill(-1)];
  for (let front = 0; front < fronts; front++) {
    for (let at = pivots.starts[front]; at < pivots.starts[front + 1]; at++) {
      position[pivots.members[at]] = at;
      frontOf[pivots.members[at]] = front;
    }
  }
  const [parent, firstChild, nextSibling] = Array.from({ length: 3 }, () => new Int32Array(fronts).fill(-1));
  const borderStarts = new Int32Array(fronts + 1);
  let borders = new Int32Array(indices.length + size);
  let [count, work, entries] = [0, 0, 0];

  /** Adds the new later vertices of a list to the front's border. */
  const join = (front: number, list: Int32Array, first: number, last: number) => {
    for (let at = first; at < last; at++) {
      const vertex = list[at];
      if (frontOf[vertex] <= front || seenBy[vertex] === front) continue;
      seenBy[vertex] = front;
      borders[count++] = vertex;
      if (parent[front] < 0 || frontOf[vertex] < parent[front]) parent[front] = frontOf[vertex];
    }
  };
  for (let front = 0; front < fronts; front++) {
    if (count + size > borders.length) borders = doubled(borders);
    for (let child = firstChild[front]; child >= 0; child = nextSibling[child]) {
      join(front, borders, borderStarts[child], borderStarts[child + 1]);
    }
    for (let at = pivots.starts[front]; at < pivots.starts[front + 1]; at++) {
      join(front, indices, starts[pivots.members[at]], starts[pivots.members[at] + 1]);
    }
    borderStarts[front + 1] = count;
    if (parent[front] >= 0) {
      nextSibling[front] = firstChild[parent[front]];
      firstChild[parent[front]] = front;
    }
    const own = pivots.starts[front + 1] - pivots.starts[front];
    const border = count - borderStarts[front];
    work += frontWork(own, border);
    entries += own * ((own - 1) / 2 + border);
    if (work > mostWork) return undefined;
  }
  const members = borders.subarray(0, count);
  return {
    pivots,
    position,
    borders: { starts: borderStarts, members },
    parent,
    firstChild,
    nextSibling,
    work,
    entries,
  };
}

export function doubled(list: Int32Array): Int32Array<ArrayBuffer> {
  const longer = new Int32Array(2 * list.length);
  longer.set(list);
  return longer;
}
