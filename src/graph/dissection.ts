import { withArena } from "../kernels/arena.js";
import { type Bands, runBands } from "../kernels/bands.js";
import { kernels } from "../kernels/engine.js";
import { type Graph, groupCount, type Partition } from "./graph.js";

/** Once no piece holds more than this share of the vertices, there are enough to keep all threads busy. */
const SHARE_FOR_A_THREAD = 1 / 16;
const MOST_BANDS = 64;

/**
 * An order of elimination by nested dissection, as groups that are eliminated together, each after the groups
 * that it separates. Blocks keep their places, and one that `isSplit` denies stays a single group.
 * Gives up, with `undefined`, on meeting a group of more than `largestGroup` vertices.
 */
export function dissect(
  graph: Graph,
  blocks: Partition,
  isSplit: (block: number) => boolean,
  largestGroup: number,
): Partition | undefined {
  const count = blocks.members.length;
  return withArena((arena) => {
    const [order, ends] = [arena.copy(blocks.members), arena.integers(count)];
    const record = arena.record("Dissection", {
      neighbours: arena.copy(graph.indices),
      neighbourStarts: arena.copy(graph.starts),
      order,
      ends,
      marks: arena.integers(graph.starts.length),
      queue: arena.integers(count),
      levelEnds: arena.integers(count),
    });
    const segmentEnds = ends.view();
    for (let block = 0; block < groupCount(blocks); block++) {
      if (isSplit(block)) kernels().findPieces(record, blocks.starts[block], blocks.starts[block + 1]);
      else segmentEnds[blocks.starts[block]] = -blocks.starts[block + 1];
    }
    for (let size = count; ; size = size > count * SHARE_FOR_A_THREAD ? Math.floor(size * 0.6) : 0) {
      if (size < count) runBands("splitPieces", bandsOf(segmentEnds, graph, size), record, size, largestGroup);
      const starts = segmentStarts(segmentEnds, largestGroup);
      if (!starts || size === 0) return starts && { starts, members: order.copy() };
    }
  });
}

/** Bands of whole segments, cut after the pieces that are above `size`. */
function bandsOf(ends: Int32Array, graph: Graph, size: number): Bands {
  const edges = [0];
  const small = graph.indices.length < 20_000;
  for (let at = 0; at < ends.length; at = Math.abs(ends[at])) {
    const isWorthABand = ends[at] - at > size && ends[at] - edges[edges.length - 1] > ends.length / MOST_BANDS;
    if (!small && isWorthABand && ends[at] < ends.length) edges.push(ends[at]);
  }
  return { edges: [...edges, ends.length], work: graph.indices.length * (size === 0 ? 50 : 5) };
}

function segmentStarts(ends: Int32Array, largestGroup: number): Int32Array | undefined {
  const starts = [0];
  for (let at = 0; at < ends.length; at = Math.abs(ends[at])) {
    if (-ends[at] - at > largestGroup) return undefined;
    starts.push(Math.abs(ends[at]));
  }
  return Int32Array.from(starts);
}
