import { Integers } from "./span";

/**
 * Nested dissection by breadth-first levels (George and Liu 1978). `order` is cut into segments, and a segment
 * that starts at `at` ends at `ends[at]`: a piece that is still to be split, or, negated, a finished front.
 * A piece touches only its own part of each array, so pieces can be split side by side.
 */
@unmanaged
export class Dissection {
  neighbours!: Integers;
  neighbourStarts!: Integers;
  order!: Integers;
  ends!: Integers;
  /** One number for all the vertices of a piece. A search raises it on each vertex that it meets. */
  marks!: Integers;
  queue!: Integers;
  levelEnds!: Integers;
}

/** The mark of a vertex in a separator, which no search enters. */
const TAKEN: i32 = i32.MAX_VALUE;
/** A piece this small is cheaper as one dense front. */
const LEAF: i32 = 16;
/** A piece this small is split by the levels of the search that found it, which began at an end of its separator. */
const SMALL: i32 = 4000;

/** Splits the pieces in `[first, last)` until none is above `size`, or until a front is above `largestFront`. */
export function splitPieces(_band: i32, first: i32, last: i32, graph: Dissection, size: i32, largestFront: i32): void {
  for (let at = first; at < last; ) {
    const end = graph.ends[at];
    if (end - at <= size) at = abs(end);
    else if (split(graph, at, end) > largestFront) return;
  }
}

/** Turns the segment `[first, last)` into connected pieces. */
export function findPieces(graph: Dissection, first: i32, last: i32): void {
  for (let at = first; at < last; at++) graph.queue[at] = graph.order[at];
  for (let at = first, start = first; at < last; at++) start = addPiece(graph, start, graph.queue[at], 1, LEAF);
}

/** Moves a separator of a connected piece to its end, and returns its size. */
function split(graph: Dissection, first: i32, last: i32): i32 {
  // The last vertex that an earlier search met lies at the rim, which gives many narrow levels.
  const root = graph.order[last - 1];
  const mark = graph.marks[root] + 2;
  let levels = 1;
  if (last - first > SMALL) levels = search(graph, graph.queue, first, root, mark);
  else {
    for (let at = first; at < last; at++) graph.queue[at] = graph.order[at];
    while (graph.levelEnds[first + levels - 1] < last) levels++;
  }
  let taken = takeHubs(graph, first, last);
  if (taken === 0 && levels < 3) {
    graph.ends[first] = -last;
    return last - first;
  }
  if (taken === 0) taken = takeLevel(graph, first, last, bestLevel(graph, first, last, levels), mark - 1);
  graph.ends[last - taken] = -last;
  // Along a path, large leaves would add fill and save nothing.
  const leaf = taken === 1 ? LEAF / 2 : LEAF;
  for (let at = last - 1, start = first; start < last - taken; at--) {
    const vertex = graph.order[at];
    for (let edge = graph.neighbourStarts[vertex]; edge < graph.neighbourStarts[vertex + 1]; edge++) {
      start = addPiece(graph, start, graph.neighbours[edge], mark + 1, leaf);
    }
  }
  return taken;
}

/** Lists in `into` what `root` reaches, and marks it. Returns the number of levels. */
function search(graph: Dissection, into: Integers, first: i32, root: i32, mark: i32): i32 {
  const marks = graph.marks;
  const starts = graph.neighbourStarts;
  const neighbours = graph.neighbours;
  into[first] = root;
  marks[root] = mark;
  let levels = 0;
  for (let head = first, tail = first + 1; head < tail; levels++) {
    const levelEnd = tail;
    graph.levelEnds[first + levels] = levelEnd;
    for (; head < levelEnd; head++) {
      const vertex = into[head];
      for (let edge = starts[vertex], end = starts[vertex + 1]; edge < end; edge++) {
        const next = neighbours[edge];
        if (marks[next] >= mark) continue;
        marks[next] = mark;
        into[tail++] = next;
      }
    }
  }
  return levels;
}

/** The inner level that is smallest for the pairs that it parts, among those that cut off enough to keep the depth low. */
function bestLevel(graph: Dissection, first: i32, last: i32, levels: i32): i32 {
  let best = 1;
  let least: f64 = Infinity;
  for (let level = 1; level < levels - 1; level++) {
    const start = graph.levelEnds[first + level - 1];
    const end = graph.levelEnds[first + level];
    const side = min(start - first, last - end);
    const cost =
      side < (last - first) >> 4
        ? <f64>(last - first - side)
        : <f64>(end - start + 1) / (<f64>(start - first) * <f64>(last - end));
    if (cost < least) {
      least = cost;
      best = level;
    }
  }
  return best;
}

/** Takes the vertices of a level that touch the next one, which it tells by giving that one `mark`. */
function takeLevel(graph: Dissection, first: i32, last: i32, level: i32, mark: i32): i32 {
  const marks = graph.marks;
  const queue = graph.queue;
  const ends = graph.levelEnds.from(first + level);
  for (let at = ends[0]; at < ends[1]; at++) marks[queue[at]] = mark;
  let taken = 0;
  for (let at = ends[-1]; at < ends[0]; at++) {
    const vertex = queue[at];
    for (let edge = graph.neighbourStarts[vertex]; edge < graph.neighbourStarts[vertex + 1]; edge++) {
      if (marks[graph.neighbours[edge]] !== mark) continue;
      marks[vertex] = TAKEN;
      graph.order[last - ++taken] = vertex;
      break;
    }
  }
  return taken;
}

/** Takes the vertices with so many neighbours that they would leave a search only a level or two. */
function takeHubs(graph: Dissection, first: i32, last: i32): i32 {
  const most = <i32>(10 * sqrt(<f64>(last - first)));
  let taken = 0;
  if (most >= last - first) return 0;
  for (let at = first; at < last; at++) {
    const vertex = graph.queue[at];
    if (graph.neighbourStarts[vertex + 1] - graph.neighbourStarts[vertex] <= most) continue;
    graph.marks[vertex] = TAKEN;
    graph.order[last - ++taken] = vertex;
  }
  return taken;
}

/** Unless `root` has the mark already, lists its connected piece in `order` from `start`. Returns where the next piece starts. */
function addPiece(graph: Dissection, start: i32, root: i32, mark: i32, leaf: i32): i32 {
  if (graph.marks[root] >= mark) return start;
  const end = graph.levelEnds[start + search(graph, graph.order, start, root, mark) - 1];
  graph.ends[start] = end - start > leaf ? end : -end;
  return end;
}
