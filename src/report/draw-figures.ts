// Pictures of a sampler's draws.
import { grouped } from "../core/words.js";
import { chainsIn } from "../mcmc/diagnostics/agreement.js";
import { type Chains, chainsOf, type Diagnosis } from "../mcmc/diagnostics/diagnose.js";
import { byRank, ordered } from "../mcmc/diagnostics/ranks.js";
import { joined } from "../mcmc/diagnostics/summary.js";
import type { Series } from "./figure.js";
import { MOST_LINES } from "./figures.js";

const MOST_POINTS = 500;
const RANK_BINS = 20;

/**
 * Each chain's draws in order. Chains that have mixed look like one band of noise.
 *
 * @example
 * traceFigure("x", [[1, 3, 2, 4], [2, 1, 4, 3]]).lines.length; // => 2
 */
export function traceFigure(name: string, draws: Chains): Series {
  const chains = chainsOf(name, draws);
  const every = Math.ceil(chains[0].length / MOST_POINTS);
  const x = Array.from({ length: Math.ceil(chains[0].length / every) }, (_, at) => at * every);
  const note = [every > 1 && `One draw in ${grouped(every)} is shown.`, cutNote(chains)].filter(Boolean).join(" ");
  const lines = linesOf(chains, (chain) => x.map((draw) => chain[draw]));
  return { kind: "series", look: "trace", words: { title: `Trace of ${name}`, x: "draw", y: name, note }, x, lines };
}

/**
 * Where each chain's draws rank among those of all. If the chains have mixed, every line is flat, but for noise.
 *
 * @example
 * rankFigure("x", [[1, 2, 3, 4], [5, 6, 7, 8]]).lines[1].values[0]; // => 0
 */
export function rankFigure(name: string, draws: Chains): Series {
  const chains = chainsOf(name, draws);
  const [{ length }, all] = [chains[0], joined(chains)];
  const bins = Math.min(RANK_BINS, length);
  const places = byRank(ordered(all), (rank) => Math.floor(((rank - 0.5) / all.length) * bins));
  const sharesOf = (own: Float64Array) => {
    const shares = new Array<number>(bins).fill(0);
    for (const bin of own) shares[bin] += 1 / own.length;
    return [...shares, shares[bins - 1]];
  };
  const words = { title: `Ranks of ${name}`, x: "rank among all draws", y: "share of the chain", key: "if mixed" };
  return {
    kind: "series",
    look: "steps",
    words: { ...words, note: cutNote(chains) },
    x: Array.from({ length: bins + 1 }, (_, bin) => (bin * all.length) / bins),
    lines: linesOf(chainsIn(places, chains.length), sharesOf),
    // Tied draws fill the bins unevenly.
    reference: sharesOf(places),
  };
}

/** The autocorrelation by lag, of the parameters at these places or of the first few. */
export function autocorrelationFigure(
  { parameters, autocorrelation }: Pick<Diagnosis, "parameters" | "autocorrelation">,
  places = [...parameters.keys()],
): Series {
  return {
    kind: "series",
    words: { title: "Autocorrelation", x: "lag", y: "correlation" },
    x: [...autocorrelation[0].keys()],
    lines: places.slice(0, MOST_LINES).map((at) => ({ label: parameters[at], values: autocorrelation[at] })),
  };
}

function linesOf(chains: Float64Array[], valuesOf: (chain: Float64Array) => number[]): Series["lines"] {
  return chains.slice(0, MOST_LINES).map((chain, at) => ({ label: `chain ${at + 1}`, values: valuesOf(chain) }));
}

function cutNote({ length }: Float64Array[]): string | undefined {
  return length > MOST_LINES ? `The first ${MOST_LINES} of ${grouped(length)} chains.` : undefined;
}
