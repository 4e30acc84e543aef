import type { Watched } from "../../core/progress.js";
import { strongComponents } from "../../graph/components.js";
import { groupCount, type Partition } from "../../graph/graph.js";
import { undirectedWithin } from "../../graph/undirected.js";
import { withArena } from "../../kernels/arena.js";
import { runBands } from "../../kernels/bands.js";
import type { Sparse } from "../matrix.js";
import { rangeOf } from "../vectors.js";
import { load, onBench } from "./attempts.js";
import { certifyEntries } from "./certify.js";
import { elimination } from "./elimination.js";
import { loadOperator, type Operator } from "./operator.js";
import { busiestStates, firstStates, flowFrom, pinned } from "./pins.js";
import { lengthAt, type Plan, planElimination } from "./plan.js";
import { twofold } from "./refine.js";
import type { Solution } from "./system.js";
import { isTrapped, listedMoves } from "./thin.js";

/** Eliminating the stand-in may take this share of the work for the whole chain. */
const MOST_WORK = 1 / 8;
/** The bound grows with the time to reach the pin, so that must have this share of the busiest state's flow. */
const FAIR_PIN = 0.1;
/** Shares this close to the pin's stay far from where a relative bound ends. */
const SPREAD = 1e140;

/**
 * The stationary vector of a nearly uncoupled dense chain of one class, up to a factor, in `O(n²)`: that of a stand-in,
 * refined against the true moves until every entry is proved within `aim` of its size. Otherwise `undefined`.
 */
export function balanceUncoupled(
  operator: Operator,
  all: Partition,
  aim: number,
  options: Watched,
): Solution | undefined {
  const standIn = standInFor(operator);
  if (!standIn) return undefined;
  operator.products();
  let better: Int32Array | undefined;
  const solve = (pins: Int32Array) =>
    withArena((arena) => {
      const system = load(arena, pinned(standIn, all, pins), loadOperator(arena, standIn));
      const method = elimination(arena, system, planElimination(system, Infinity, false) as Plan, false, options);
      const [x, given] = [arena.copy(flowFrom(standIn, pins)), arena.doubles(standIn.rows)];
      method.solveInto(x, "left");
      x.view()[pins[0]] = given.view()[pins[0]] = 1;
      const isInRange = () => rangeOf(x).largest < SPREAD && x.view().every((share) => share > 1 / SPREAD);
      if (!isInRange()) return undefined;
      better = better ? undefined : busiestStates(operator, all, x.view(), pins, FAIR_PIN);
      if (better) return undefined;
      const { members } = system.blocks;
      const errorBound = onBench(operator, method, members, (bench) =>
        certifyEntries(twofold(bench.arena, x), bench, "left", given, members, aim),
      );
      const found = { x: x.copy(), errorBound, method: "elimination within clusters, and refinement", entrywise: true };
      return errorBound <= aim && isInRange() ? found : undefined;
    });
  return solve(firstStates(all)) ?? (better && solve(better));
}

/**
 * For a dense chain whose strong moves fall into small clusters: the same chain with every move between clusters sent
 * to the first state of the cluster that it enters. A cluster forgets where it was entered long before it is left, so
 * the two chains differ by about the coupling, and this one is far cheaper to eliminate.
 */
function standInFor(operator: Operator): Sparse | undefined {
  const strong = operator.strong();
  if (!strong || !isTrapped(strong, 0)) return undefined;
  const clusters = strongComponents(undirectedWithin(strong, new Int32Array(strong.rows)));
  const count = groupCount(clusters);
  const lengths = Array.from({ length: count }, (_, cluster) => lengthAt(clusters, cluster));
  const work = lengths.reduce((sum, length) => sum + length * (length + count) ** 2, count ** 3);
  if (work > MOST_WORK * strong.rows ** 3) return undefined;

  const { bands, record } = operator.rows();
  const standIn = listedMoves(bands, Math.max(...lengths) + count, (arena, list) => {
    const [starts, members, clusterOf] = [clusters.starts, clusters.members, clusters.componentOf].map((each) =>
      arena.copy(each),
    );
    runBands("lumpCrossings", bands, record, list, count, starts, members, clusterOf);
  });
  // Some states may have been reached only by the moves that now lead elsewhere.
  return standIn && groupCount(strongComponents(standIn)) === 1 ? standIn : undefined;
}
