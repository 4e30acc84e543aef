import { dissect } from "../../graph/dissection.js";
import { type Fill, fillOf, frontWork } from "../../graph/fill.js";
import { type Graph, groupCount, type Partition } from "../../graph/graph.js";
import { minimumDegree } from "../../graph/minimum-degree.js";
import { undirectedWithin } from "../../graph/undirected.js";
import { threadCount } from "../../kernels/bands.js";
import { strideFor } from "../product.js";
import type { System } from "./system.js";

/** An order of elimination, and where each front will lie in memory. Starts and lengths count entries. */
export interface Plan extends Fill {
  /** The moves within the blocks that have several fronts, made two-way. */
  neighbours: Graph;
  factorStarts: Int32Array;
  factorLength: number;
  /** 1 for a front near the root, on which all threads work together. */
  shared: Uint8Array;
  /** Cuts the fronts into runs of whole subtrees. */
  taskEdges: number[];
  updateStarts: Int32Array;
  /** Updates from here on lie on a stack of `stackLength` that each thread has for itself. */
  stackStart: number;
  stackLength: number;
  widest: number;
  /** How many doubles the elimination needs in all. */
  length: number;
}

/** A block this small is one dense front. */
const SMALL_BLOCK = 24;
/** Minimum degree costs about this many multiply-adds an edge, so it is tried only where it could save more. */
const SECOND_ORDER_WORK = 4000;
/** A subtree of more multiply-adds than this (some 50 ms) is not left to one thread. */
const LARGEST_TASK = 4e8;
const SMALLEST_TASK = 2e6;
/** Runs of subtrees are up to four times as many, and all must fit one job. */
const MOST_TASKS = 1000;
/** Assembling and visiting a front costs as much as this many multiply-adds for each of its entries. */
const WORK_PER_ENTRY = 12;

/** `undefined` if the elimination would take more than `mostWork` multiply-adds. Only a `thorough` plan tries a second order. */
export function planElimination(system: System, mostWork: number, thorough: boolean): Plan | undefined {
  const { moves, blocks } = system;
  const isSplit = (block: number) =>
    moves.kind === "sparse" && blocks.starts[block + 1] - blocks.starts[block] > SMALL_BLOCK;
  const splitBlockOf = new Int32Array(moves.rows).fill(-1);
  for (let block = 0; block < groupCount(blocks); block++) {
    if (!isSplit(block)) continue;
    for (let at = blocks.starts[block]; at < blocks.starts[block + 1]; at++) splitBlockOf[blocks.members[at]] = block;
  }
  if (moves.kind === "dense" || !splitBlockOf.some((block) => block >= 0)) {
    const none = { starts: new Int32Array(moves.rows + 1), indices: new Int32Array(0) };
    const fill = fillOf(none, blocks, mostWork);
    return fill && layOut(fill, none);
  }
  const neighbours = undirectedWithin(moves, splitBlockOf);
  const attempt = (order: typeof dissect, most: number) => {
    const pivots = order(neighbours, blocks, isSplit, Math.max(SMALL_BLOCK, Math.min(Math.cbrt(3 * most), 2 ** 30)));
    return pivots && fillOf(neighbours, pivots, most);
  };
  const first = attempt(dissect, mostWork);
  const isGoodEnough = !thorough || (first && first.work < SECOND_ORDER_WORK * neighbours.indices.length);
  const fill = isGoodEnough ? first : (attempt(minimumDegree, first?.work ?? mostWork) ?? first);
  return fill && layOut(fill, neighbours);
}

export function lengthAt({ starts }: Partition, group: number): number {
  return starts[group + 1] - starts[group];
}

function layOut(fill: Fill, neighbours: Graph): Plan {
  const fronts = groupCount(fill.pivots);
  const factorStarts = new Int32Array(fronts);
  const subtreeWork = new Float64Array(fronts);
  let [factorLength, widest, total] = [0, 0, 0];
  for (let front = 0; front < fronts; front++) {
    const pivots = lengthAt(fill.pivots, front);
    const border = lengthAt(fill.borders, front);
    const stride = strideFor(pivots + border + 1);
    factorStarts[front] = factorLength;
    factorLength += pivots * (stride + border);
    widest = Math.max(widest, stride);
    const work = frontWork(pivots, border) + WORK_PER_ENTRY * stride * stride;
    total += work;
    subtreeWork[front] += work;
    if (fill.parent[front] >= 0) subtreeWork[fill.parent[front]] += subtreeWork[front];
  }
  const largest = Math.max(SMALLEST_TASK, Math.min(total / 16, LARGEST_TASK), total / MOST_TASKS);
  const shared = new Uint8Array(fronts);
  for (let front = 0; front < fronts; front++) shared[front] = subtreeWork[front] > largest ? 1 : 0;
  const taskEdges = [0];
  for (let front = 0, work = 0; front < fronts; front++) {
    if (!shared[front] && (fill.parent[front] < 0 || shared[fill.parent[front]])) work += subtreeWork[front];
    if (work < largest / 4 && front < fronts - 1) continue;
    taskEdges.push(front + 1);
    work = 0;
  }
  const stacks = stackUpdates(fill, shared);
  const length = factorLength + stacks.stackStart + threadCount() * stacks.stackLength;
  // An object that starts with a spread gets a shape of its own in V8, which doubles the time of a small solve.
  return { neighbours, factorStarts, factorLength, shared, taskEdges, widest, length, ...fill, ...stacks };
}

/**
 * A front's update lives until its parent is assembled. Fronts at odd and at even depths use separate stacks, so a
 * parent can be pushed before its children are popped. The root of a thread's subtree keeps its place for good.
 */
function stackUpdates(fill: Fill, shared: Uint8Array): Pick<Plan, "updateStarts" | "stackStart" | "stackLength"> {
  const [SHARED, KEPT, OWN] = [0, 2, 3];
  const { parent, firstChild, nextSibling } = fill;
  const fronts = parent.length;
  const [parity, region] = [new Uint8Array(fronts), new Uint8Array(fronts)];
  for (let front = fronts - 1; front >= 0; front--) {
    const above = parent[front];
    if (above >= 0) parity[front] = 1 - parity[above];
    region[front] = shared[front] ? SHARED + parity[front] : above >= 0 && shared[above] ? KEPT : OWN + parity[front];
  }
  const lengthOf = (front: number) =>
    lengthAt(fill.borders, front) * strideFor(lengthAt(fill.pivots, front) + lengthAt(fill.borders, front) + 1);
  const [tops, peaks] = [new Float64Array(5), new Float64Array(5)];
  const updateStarts = new Int32Array(fronts);
  for (let front = 0; front < fronts; front++) {
    updateStarts[front] = tops[region[front]];
    tops[region[front]] += lengthOf(front);
    peaks[region[front]] = Math.max(peaks[region[front]], tops[region[front]]);
    for (let child = firstChild[front]; child >= 0; child = nextSibling[child]) {
      if (region[child] !== KEPT) tops[region[child]] -= lengthOf(child);
    }
  }
  const bases = [0];
  for (const peak of peaks) bases.push(bases[bases.length - 1] + peak);
  for (let front = 0; front < fronts; front++) updateStarts[front] += bases[region[front]];
  return { updateStarts, stackStart: bases[OWN], stackLength: peaks[OWN] + peaks[OWN + 1] };
}
