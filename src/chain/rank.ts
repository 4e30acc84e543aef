import { demand, goalOf, ROUNDOFF } from "../core/accuracy.js";
import { InputError } from "../core/errors.js";
import type { Labels } from "../core/labels.js";
import { checkKeys, numberFrom } from "../core/options.js";
import { doubles } from "../linalg/arithmetic.js";
import { forEachInRow, rowSums, sparseFromRows, toSparse } from "../linalg/matrix.js";
import { checkedGoal } from "../linalg/solver/attempts.js";
import { LARGEST_PLAIN } from "../linalg/solver/choose.js";
import { dampedBalance } from "../linalg/solver/damped.js";
import { type Proof, SOLVE_KEYS, type SolveOptions } from "../linalg/solver/system.js";
import { asChain, type Model } from "./build.js";
import type { Edge } from "./edges.js";
import { limit } from "./limit.js";
import { type Links, linksFromEdges } from "./links.js";
import { type Chain, chainOfMatrix, inDoubles, requireDiscrete, transitionMatrix } from "./model.js";
import { perState, type Start } from "./start.js";

export interface RankOptions extends SolveOptions {
  /** The probability of following a link, from 0 to 1. The default is 0.85. */
  damping?: number;
  /** Where a jump leads: a state, or weights for several. The default is every state alike. */
  from?: Start;
}

export interface Ranks extends Proof {
  states: Labels;
  scores: Float64Array;
}

/**
 * PageRank: the long-run share of time of a walker who follows a link with probability `damping`, and otherwise, or at
 * a dead end, jumps. At damping 1 it is the limit of that. `errorBound` is on the sum of the absolute errors.
 *
 * @example
 * rank([["a", "b"], ["b", "a"], ["c", "a"]], { damping: 0.5 }).scores; // => [4 / 9, 7 / 18, 1 / 6]
 *
 * @throws {AccuracyError} if the error cannot be proved to be within `tolerance`.
 */
export function rank(graph: Links | Model | Iterable<Edge>, options: RankOptions = {}): Ranks {
  checkKeys("rank", options, ["damping", "from", ...SOLVE_KEYS]);
  const { damping = 0.85, from, ...settings } = options;
  numberFrom(damping, "damping", 0, 1);
  const goal = checkedGoal(options);
  const { states, links } = asLinks(graph);
  const jump = jumpOf(states, from);
  const sweeps =
    damping < 1 && (options.method === "iterate" || (options.method !== "eliminate" && states.size > LARGEST_PLAIN));
  const swept = sweeps && dampedBalance(links, jump, damping, goal.aim, options);
  if (swept) return { states, scores: swept.x, errorBound: swept.errorBound, method: swept.method };

  const halved = { ...settings, tolerance: settings.tolerance && settings.tolerance / 2 };
  const { distribution, errorBound, method } = limit(surferOf({ states, links }, jump, damping), {
    ...halved,
    from: jump,
  });
  // Each entry of the surfer's chain is off by four roundings. Their effect is damped, or else bounded by the tree theorem.
  const bound = errorBound + 8 * ROUNDOFF * Math.min(1 / (1 - damping), states.size + 1);
  demand(goalOf(options.tolerance), bound, "The scores could not be proved accurate enough.", distribution);
  return { states, scores: distribution, errorBound: bound, method };
}

function asLinks(graph: Links | Model | Iterable<Edge>): Links {
  const isObject = typeof graph === "object" && graph !== null;
  if (isObject && "links" in graph && "states" in graph) return graph as Links;
  if (!isObject || (Symbol.iterator in graph && !(graph instanceof Map) && !isSquareOfChances(graph)))
    return linksFromEdges(graph as Iterable<Edge>);
  const chain = inDoubles(asChain(graph as Model));
  requireDiscrete(chain, "PageRank");
  return { states: chain.states, links: toSparse(transitionMatrix(chain)) };
}

/** Edges are short and start with labels, so rows that are long or start with a fraction of 1 are a matrix. */
function isSquareOfChances(rows: object): boolean {
  const isFraction = (cell: unknown) => typeof cell === "number" && !Number.isInteger(cell);
  if (!Array.isArray(rows) || !rows.every((row) => row?.length === rows.length)) return false;
  return rows.length > 3 || rows.some((row) => isFraction(row[0]) || isFraction(row[1]));
}

function jumpOf(states: Labels, from: Start | undefined): Float64Array {
  if (from === undefined) return new Float64Array(states.size).fill(1 / states.size);
  const weights = perState(doubles, states, typeof from === "object" ? from : new Map([[from, 1]]), "from");
  const total = doubles.sum(weights);
  if (total > 0 && total < Infinity && !weights.some((weight) => weight < 0))
    return weights.map((weight) => weight / total);
  throw new InputError("bad-option", "The weights in `from` cannot be negative, or all 0.", "Give positive weights.");
}

function surferOf({ states, links }: Links, jump: Float64Array, damping: number): Chain {
  const totals = rowSums(links);
  const followed = sparseFromRows(doubles, states.size, states.size, links.values.length, (state, put) =>
    forEachInRow(links, state, (next, weight) => put(next, damping * (weight / totals[state]))),
  );
  const chance = totals.map((total) => (total === 0 ? 1 : 1 - damping));
  return {
    ...chainOfMatrix(followed, states, "discrete"),
    ...(chance.some((each) => each > 0) && { restart: { chance, to: jump } }),
  };
}
