import { largest } from "../../core/ranking.js";
import { counted, grouped } from "../../core/words.js";
import type { Diagnosis } from "../../mcmc/diagnostics/diagnose.js";
import { remedyFor } from "../../mcmc/diagnostics/verdict.js";
import {
  abridged,
  type Block,
  type Blocks,
  type Cell,
  type Column,
  note,
  section,
  table,
} from "../../report/blocks.js";
import type { Pictures } from "../command.js";
import { number, numberList } from "../option.js";

export const summaryOptions = {
  quantiles: numberList("a quantile to give (default: 0.05, 0.5 and 0.95)", "P"),
  lags: number("the last lag of the autocorrelation (default: 20)", "N"),
};

const MOST_DRAWN = 6;
const MOST_CHAINS_SHOWN = 8;

export function shortfall({ mixed, problems }: Diagnosis): string | false {
  return !mixed && `The chains have not mixed. ${problems.join(" ")}`;
}

/** The verdict first, and then the figures. `remedy` may name the command's own options. */
export function findings(result: Diagnosis, remedy = remedyFor(result)): Blocks {
  const { mixed, problems, warnings, chains, drawsPerChain, parameters, rHat, essBulk, essTail } = result;
  const run = `${counted(chains, "chain")} of ${grouped(drawsPerChain)} draws`;
  const varying = (values: Float64Array) => values.filter((_, at) => result.sd[at] > 0);
  const worst = varying(rHat).reduce((a, b) => Math.max(a, b), 1);
  const fewest = varying(essBulk.map((size, at) => Math.min(size, essTail[at]))).reduce(
    (a, b) => Math.min(a, b),
    Infinity,
  );
  const items = [...problems, ...warnings];
  return [
    note(
      mixed
        ? `No sign of poor mixing in ${run}: R-hat is at most ${worst.toFixed(3)}, and every parameter has at least ${grouped(Math.floor(fewest))} effective draws.`
        : `The chains have not mixed, so the figures below do not describe the target (${run}).`,
    ),
    items.length > 0 && { kind: "list", items },
    !mixed && note(remedy),
    summaryTable(result),
    !mixed && chains > 1 && section("The mean in each chain", [meansTable(result, worstOf(result))]),
    mixed &&
      parameters.length > 0 &&
      note("The error is the Monte Carlo standard error of the mean, and ESS the effective sample size."),
  ];
}

/** Traces and ranks of every parameter, or of the few that mixed worst. */
export function pictures(
  result: Diagnosis,
  draws: (name: string) => Float64Array[],
  draw?: Pictures,
): Block | undefined {
  if (!draw) return undefined;
  const { parameters } = result;
  const places = worstOf(result);
  return section("Traces and ranks", [
    note(
      places.length < parameters.length && `The ${places.length} parameters with the highest R-hat. `,
      "Where chains have mixed, their traces form one band, and their ranks stay near the dashed line.",
    ),
    ...places.flatMap((at) =>
      [draw.traceFigure, draw.rankFigure].map((figure) => figure(parameters[at], draws(parameters[at]))),
    ),
    draw.autocorrelationFigure(result, places),
  ]);
}

function summaryTable({
  parameters,
  mean,
  standardError,
  sd,
  quantiles,
  rHat,
  essBulk,
  essTail,
  mixed,
}: Diagnosis): Block {
  const rounded = (values: Float64Array) => abridged(values, (value, at) => toError(value, standardError[at]));
  const sizes = (values: Float64Array) =>
    abridged(values, (size, at) => (sd[at] > 0 ? Math.round(size) : null), "count");
  const columns: [string, Column][] = [
    ["mean", rounded(mean)],
    ["error", rounded(standardError)],
    ["sd", rounded(sd)],
    ...quantiles.map(({ probability, value }): [string, Column] => [
      `${+(100 * probability).toPrecision(10)}%`,
      rounded(value),
    ]),
    ["R-hat", abridged(rHat, (value) => (Number.isFinite(value) ? value.toFixed(3) : value))],
    ["bulk ESS", sizes(essBulk)],
    ["tail ESS", sizes(essTail)],
  ];
  return table({ size: parameters.length, names: parameters }, columns, {
    head: "parameter",
    most: mixed ? 60 : undefined,
  });
}

function meansTable({ parameters, chainMeans, sd, chains }: Diagnosis, places: number[]): Block {
  const columns = Array.from({ length: Math.min(chains, MOST_CHAINS_SHOWN) }, (_, chain): [string, Column] => [
    `chain ${chain + 1}`,
    abridged(
      places.map((at) => chainMeans[at][chain]),
      (mean, row) => toError(mean, sd[places[row]] / 20),
    ),
  ]);
  return table({ size: places.length, names: places.map((at) => parameters[at]) }, columns, { head: "parameter" });
}

/** The places of the few parameters with the highest R-hat, in their own order. */
export function worstOf({ parameters, rHat }: Diagnosis): number[] {
  return largest(parameters.length, MOST_DRAWN, (at) => rHat[at] || 0).sort((a, b) => a - b);
}

/** A value to the second digit of its error, as later digits are noise. */
function toError(value: number, error: number): Cell {
  if (!(error > 0 && error < Infinity)) return value;
  const places = 1 - Math.floor(Math.log10(error));
  if (places < 0 && Math.abs(value) < 1e15) return grouped(Math.round(value / 10 ** -places) * 10 ** -places);
  if (places >= 0 && places <= (Math.abs(value) < 1e-3 ? 7 : 16))
    return value.toFixed(places).replace(/^-(?=[0.]+$)/, "");
  const digits = Math.floor(Math.log10(Math.abs(value) || error)) + places;
  return value.toExponential(Math.min(16, Math.max(0, digits)));
}
