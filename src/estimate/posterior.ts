// Random chains that the counts of a fitted one could as well have come from.
import { type Chain, requireDiscrete, transitionMatrix } from "../chain/model.js";
import { doubles } from "../linalg/arithmetic.js";
import { entryAt, rescaled, type Sparse, sparseFromRows, toSparse } from "../linalg/matrix.js";
import type { Random } from "../random/generator.js";
import { randomWeight } from "../stats/intervals.js";
import { countsOf, estimate } from "./estimate.js";
import { rateDraws } from "./rates/draws.js";
import { hasRepeats, possibleTargets } from "./unseen.js";

export const UNSEEN = ["possible", "never"] as const;
export type Unseen = (typeof UNSEEN)[number];

/** The ways to draw a chain, for an interval to span. The draws of a saved bootstrap are taken in turn. */
export function drawsOf(chain: Chain, unseen: Unseen): ((random: Random) => Chain)[] {
  if (chain.rateErrors) return rateDraws(chain, chain.rateErrors, unseen === "possible");
  const { resampled } = chain;
  const ways = countDraws(chain, unseen);
  if (!resampled) return ways;
  const counts = countsOf(chain);
  let taken = 0;
  const byIds = () => {
    const matrix = { ...counts.matrix, values: Float64Array.from(resampled[taken++ % resampled.length]) };
    const { moves, stay } = estimate({ ...counts, matrix }, chain.estimator);
    return { ...chain, moves, stay };
  };
  return [...ways, byIds];
}

/**
 * Each way gives every move a gamma weight about its count, so that a row is a Dirichlet variate, and estimates the
 * chain from those weights as the model was estimated.
 *
 * With a prior, that is the posterior, and the only way. Without one, any prior would bias a large model and no prior
 * would make rare moves too sure, so there are two ways: the counts as they are, and the counts with one more move out
 * of each state. For a state with two moves they give Clopper and Pearson's interval.
 */
function countDraws(chain: Chain, unseen: Unseen): ((random: Random) => Chain)[] {
  const counts = effectiveCounts(chain);
  const redrawn = (weights: (random: Random) => Sparse) => (random: Random) => refitted(chain, weights(random));
  const prior = chain.estimator?.prior ?? 0;
  if (prior > 0) {
    const shapes = toSparse(rescaled(transitionMatrix(chain), (from, to) => entryAt(counts, from, to) + prior));
    return [redrawn((random) => jittered(shapes, random))];
  }
  const extraMove = extraMoves(chain, counts, unseen);
  return [redrawn((random) => jittered(counts, random)), redrawn((random) => withExtra(counts, extraMove, random))];
}

/** Steps of a lag overlap, so that each event is counted that many times over. */
export function effectiveCounts(chain: Chain): Sparse {
  requireDiscrete(chain, "An interval from counts");
  const { lag } = countsOf(chain);
  const counts = toSparse(chain.counts as Sparse);
  return lag === 1 ? counts : { ...counts, values: counts.values.map((count) => count / lag) };
}

/** The chain that these counts give in place of its own. Any prior is taken to be in them. */
function refitted(chain: Chain, counts: Sparse): Chain {
  const { states, estimator } = chain;
  const { moves, stay } = estimate(countsOf({ states, estimator, counts }), {
    reversible: estimator?.reversible,
  });
  return { ...chain, moves, stay };
}

function jittered(shapes: Sparse, random: Random): Sparse {
  const values = new Float64Array(shapes.values.length);
  for (let at = 0; at < values.length; at++) values[at] = randomWeight(shapes.values[at], random);
  return { ...shapes, values };
}

type ExtraMove = (from: number, random: Random) => number;

function withExtra(counts: Sparse, extraMove: ExtraMove, random: Random): Sparse {
  const { rows, starts, indices, values } = jittered(counts, random);
  return sparseFromRows(doubles, rows, rows, values.length + rows, (row, put) => {
    if (starts[row] === starts[row + 1]) return;
    const extra = extraMove(row, random);
    let at = starts[row];
    for (; at < starts[row + 1] && indices[at] < extra; at++) put(indices[at], values[at]);
    put(extra, random.exponential() + (at < starts[row + 1] && indices[at] === extra ? values[at++] : 0));
    for (; at < starts[row + 1]; at++) put(indices[at], values[at]);
  });
}

/** Picks a move in proportion to the share by which one more sighting would change it: 1 / (count + 1). */
function extraMoves(chain: Chain, counts: Sparse, unseen: Unseen): ExtraMove {
  const { rows, starts, indices } = counts;
  const rarity = counts.values.map((count) => 1 / (count + 1));
  const targets = unseen === "possible" ? possibleTargets(chain) : undefined;
  const mayStay = hasRepeats(chain);
  const isNew = (from: number, to: number) => (mayStay || from !== to) && entryAt(counts, from, to) === 0;
  const chanceOfNew = new Float64Array(rows).map((_, from) => {
    if (!targets) return 0;
    const isBarred = !mayStay && entryAt(counts, from, from) === 0 && targets[from].includes(from);
    const fresh = Math.max(0, targets[from].length - (starts[from + 1] - starts[from]) - Number(isBarred));
    return fresh / (fresh + doubles.sum(rarity, starts[from], starts[from + 1]));
  });
  return (from, random) => {
    if (!targets || !(random.uniform() < chanceOfNew[from]))
      return indices[random.pick(rarity, starts[from], starts[from + 1])];
    for (;;) {
      const to = targets[from][random.below(targets[from].length)];
      if (isNew(from, to)) return to;
    }
  };
}
