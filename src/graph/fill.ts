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
export function fillOf(graph: Graph, pivots: Partition, mostWork: number): Fill | undefined {
  const fronts = groupCount(pivots);
  const size = graph.starts.length - 1;
  const { position, frontOf } = locate(pivots, size);
  const [parent, firstChild, nextSibling] = Array.from({ length: 3 }, () => new Int32Array(fronts).fill(-1));
  const borders = { starts: new Int32Array(fronts + 1), members: new Int32Array(graph.indices.length + size) };
  const search = { graph, pivots, borders, frontOf, firstChild, nextSibling, seenBy: new Int32Array(size).fill(-1) };
  let work = 0;
  let entries = 0;
  for (let front = 0; front < fronts; front++) {
    if (borders.starts[front] + size > borders.members.length) borders.members = doubled(borders.members);
    const above = findBorder(search, front);
    if (above >= 0) {
      parent[front] = above;
      nextSibling[front] = firstChild[above];
      firstChild[above] = front;
    }
    const own = pivots.starts[front + 1] - pivots.starts[front];
    const border = borders.starts[front + 1] - borders.starts[front];
    work += frontWork(own, border);
    entries += own * ((own - 1) / 2 + border);
    if (work > mostWork) return undefined;
  }
  borders.members = borders.members.subarray(0, borders.starts[fronts]);
  return { pivots, position, borders, parent, firstChild, nextSibling, work, entries };
}

function locate({ starts, members }: Partition, size: number): { position: Int32Array; frontOf: Int32Array } {
  const [position, frontOf] = [new Int32Array(size), new Int32Array(size)];
  for (let front = 0; front < starts.length - 1; front++) {
    for (let at = starts[front]; at < starts[front + 1]; at++) {
      position[members[at]] = at;
      frontOf[members[at]] = front;
    }
  }
  return { position, frontOf };
}

type Search = Pick<Fill, "pivots" | "borders" | "firstChild" | "nextSibling"> & {
  graph: Graph;
  frontOf: Int32Array;
  seenBy: Int32Array;
};

/** Appends a front's border: the later vertices among its children's borders and its pivots' neighbours. Returns its parent. */
function findBorder(search: Search, front: number): number {
  const { graph, pivots, borders, frontOf } = search;
  let end = borders.starts[front];
  for (let child = search.firstChild[front]; child >= 0; child = search.nextSibling[child]) {
    end = append(search, front, end, borders.members, borders.starts[child], borders.starts[child + 1]);
  }
  for (let at = pivots.starts[front]; at < pivots.starts[front + 1]; at++) {
    end = append(
      search,
      front,
      end,
      graph.indices,
      graph.starts[pivots.members[at]],
      graph.starts[pivots.members[at] + 1],
    );
  }
  borders.starts[front + 1] = end;
  let parent = -1;
  for (let at = borders.starts[front]; at < end; at++) {
    const above = frontOf[borders.members[at]];
    if (parent < 0 || above < parent) parent = above;
  }
  return parent;
}

function append(
  { borders, frontOf, seenBy }: Search,
  front: number,
  start: number,
  list: Int32Array,
  first: number,
  last: number,
): number {
  let end = start;
  for (let at = first; at < last; at++) {
    const vertex = list[at];
    if (frontOf[vertex] <= front || seenBy[vertex] === front) continue;
    seenBy[vertex] = front;
    borders.members[end++] = vertex;
  }
  return end;
}

export function doubled(list: Int32Array): Int32Array<ArrayBuffer> {
  const longer = new Int32Array(2 * list.length);
  longer.set(list);
  return longer;
}
