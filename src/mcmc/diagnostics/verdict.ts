import { counted, grouped, listed, quote } from "../../core/words.js";
import type { Figures } from "./diagnose.js";

export interface Verdict {
  /** Whether the draws pass every check. If not, their means and quantiles are no answer. */
  mixed: boolean;
  /** Why not, in plain words. */
  problems: string[];
  /** What deserves care all the same. */
  warnings: string[];
}

/** As Vehtari and others (2021) advise. */
export const [MOST_R_HAT, AMPLE_SIZE] = [1.01, 400];
/** Among many parameters that have mixed well, a share this large may still reach this R-hat. */
const BY_CHANCE = { share: 1 / 20, rHat: 1.02 };
/** Below this, neither R-hat nor a standard error can be trusted. */
const LEAST_SIZE = 100;
/** Up to this share of divergent draws is put down to the odd steep place. */
const MOST_DIVERGENT = 0.01;
/** Betancourt (2016), Diagnosing suboptimal cotangent disintegrations. */
const LEAST_BFMI = 0.3;
/** Past this Pareto shape, a mean converges too slowly to be of use (Vehtari and others 2024). */
const HEAVY_TAIL = 0.7;

export function verdictOf(figures: Figures): Verdict {
  const { parameters, rHat, essBulk, essTail, sd, chains, drawsPerChain, divergences, bfmi } = figures;
  const [problems, warnings]: string[][] = [[], []];
  const varying = [...parameters.keys()].filter((at) => sd[at] > 0);
  const named = (indices: number[], figure: (at: number) => string) =>
    listed(
      indices.slice(0, 4).map((at) => `${quote(parameters[at])} (${figure(at)})`),
      4,
      indices.length,
    );
  if (varying.length === 0) problems.push("No chain ever moved: every draw is the same.");

  const size = (at: number) => Math.min(essBulk[at], essTail[at]);
  const apart = varying.filter((at) => rHat[at] > MOST_R_HAT).sort((a, b) => rHat[b] - rHat[a] || 0);
  const which = named(apart, (at) => `R-hat ${rHat[at] < Infinity ? Number(rHat[at].toFixed(3)) : "infinite"}`);
  const isChance =
    apart.length <= BY_CHANCE.share * varying.length &&
    apart.every((at) => rHat[at] <= BY_CHANCE.rHat && size(at) >= AMPLE_SIZE);
  if (!isChance) {
    const who = chains > 1 ? "They disagree, with each other or from one half to the next," : "The two halves disagree";
    problems.push(`${who} about ${which}. R-hat should be at most ${MOST_R_HAT}.`);
  } else if (apart.length > 0) {
    warnings.push(`Just above ${MOST_R_HAT}, as a few of so many parameters are by chance: ${which}.`);
  }

  const scant = varying.filter((at) => size(at) < AMPLE_SIZE).sort((a, b) => size(a) - size(b));
  const worth = (indices: number[]) =>
    `The ${grouped(chains * drawsPerChain)} draws are worth few independent ones for ${named(indices, (at) => grouped(Math.floor(size(at))))}.`;
  const tooFew = scant.filter((at) => size(at) < LEAST_SIZE);
  if (tooFew.length > 0) problems.push(`${worth(tooFew)} At least ${LEAST_SIZE} are needed.`);
  else if (scant.length > 0) warnings.push(`${worth(scant)} With under ${AMPLE_SIZE}, the errors are rough.`);

  const heavy = varying.filter((at) => figures.tailShape[at] > HEAVY_TAIL);
  if (heavy.length > 0 && problems.length === 0) {
    const which = named(heavy, (at) => `Pareto shape ${figures.tailShape[at].toFixed(2)}`);
    warnings.push(`The tails are so heavy for ${which} that the mean and sd may not exist. Read the quantiles.`);
  }

  if (divergences) {
    const text = `${grouped(divergences)} of ${counted(chains * drawsPerChain, "draw")} diverged: the steps are too long for some part of the target`;
    if (hasDivergedOften(figures)) problems.push(`${text}, which the chains may therefore miss.`);
    else warnings.push(`${text}. So few seldom matter, and a higher acceptance rate should remove them.`);
  }
  const sluggish = bfmi?.filter((value) => value < LEAST_BFMI).length;
  if (sluggish)
    warnings.push(
      `The energy changes slowly in ${counted(sluggish, "chain")} (BFMI under 0.3), so tails may be missed.`,
    );
  if (chains === 1) warnings.push("There is one chain, which cannot show a mode that it never found.");
  return { mixed: problems.length === 0, problems, warnings };
}

/** Even one divergence counts where effective draws are few, as the chains may then seldom have come near its cause. */
export function hasDivergedOften({ divergences, chains, drawsPerChain, essBulk, essTail, sd }: Figures): boolean {
  const isScant = sd.some((spread, at) => spread > 0 && Math.min(essBulk[at], essTail[at]) < AMPLE_SIZE);
  return (divergences ?? 0) > (isScant ? 0 : MOST_DIVERGENT * chains * drawsPerChain);
}

/** What to try, for draws that have not mixed. It names no option, as the draws may be another tool's. */
export function remedyFor(figures: Figures): string {
  if (hasDivergedOften(figures))
    return "Aim at a higher acceptance rate, such as 0.95, or write a hierarchical model in its non-centred form.";
  if (figures.rHat.some((value) => value > 1.3))
    return "The chains are far apart. If the target has modes that they cannot cross, a longer run will not help: add a step that jumps between them, or a constraint that leaves one.";
  return "Run the chains for longer.";
}
