import { evolve } from "../../../../chain/evolve.js";
import { convergenceOf } from "../../../../chain/mixing.js";
import { MOST_DENSE_ENTRIES } from "../../../../chain/model.js";
import { sweep } from "../../../../chain/sweep.js";
import { unlessOutOfReach } from "../../../../core/accuracy.js";
import { doubles } from "../../../../linalg/arithmetic.js";
import { rowOf, rowSums } from "../../../../linalg/matrix.js";
import { diagramFigure, distanceFigure, evolutionFigure, sweepFigures } from "../../../../report/figures.js";
import { renderSvg, type SvgOptions } from "../../../../report/svg/render.js";
import { VIEWS } from "../../../../report/views.js";
import { MOST_EDITED } from "../model.js";
import { briefly, chainOf, type Damped, longRunOf, type Started, startFor } from "./chains.js";

/** In a diagram of more than `MOST_ARROWS`, those under `FAINT` would bury the others. */
const [MOST_ARROWS, FAINT] = [30, 0.01];

/** Forgetting joins every state to every other. Those arrows are left out, but the one class that they make is shown. */
export async function diagram({
  source,
  forgets,
  thinned,
  ...options
}: Pick<Damped, "source"> & { forgets: boolean; thinned: string } & SvgOptions) {
  const chain = await chainOf({ source, damping: 1 });
  const graph = diagramFigure(chain);
  const nodes = forgets ? graph.nodes.map((node) => ({ ...node, group: 0, absorbing: false })) : graph.nodes;
  const isCrowded = chain.time === "discrete" && graph.edges.length > MOST_ARROWS;
  const leaving = rowSums(chain.moves);
  // A state that is seldom left keeps its likelier ways out.
  const edges = graph.edges.filter(({ from, weight }) => !isCrowded || weight >= FAINT || weight >= leaving[from] / 10);
  const words = { ...graph.words, note: edges.length < graph.edges.length ? thinned : undefined };
  return { svg: await renderSvg({ ...graph, words, nodes, edges }, options), edges };
}

/** How far the figures over steps are tried, in turn. */
const HORIZONS = [12, 60, 300];
/** Nearer than this, lines no longer move on the screen. */
const SETTLED = 1e-3;

/** The distribution by step and its distance from the long run, for as long as there is something to see. */
export async function approach(model: Started) {
  const chain = await chainOf(model);
  const { size } = chain.states;
  const { distribution, periodic, errorBound } = longRunOf(chain, model.from);
  const follow = (horizon: number) => {
    const steps = Math.min(horizon, Math.floor(MOST_DENSE_ENTRIES / size) - 1);
    const { byStep } = evolve(chain, { from: startFor(chain, model.from), steps, every: 1 });
    const table = byStep as NonNullable<typeof byStep>;
    const gaps = (step: number) =>
      rowOf(table.probabilities, step).map((share, state) => Math.abs(share - distribution[state]));
    const apart = table.steps.map((step) => doubles.sum(gaps(step)) / 2);
    return { table, apart, settled: apart.findIndex((distance) => distance < SETTLED) };
  };
  const [least, ...longer] = HORIZONS;
  let run = follow(periodic && size > least / 3 ? longer[0] : least);
  for (const horizon of longer) if (run.settled < 0 && !periodic) run = follow(horizon);
  const { table, apart, settled } = run;
  const steps = settled < 0 ? table.steps : table.steps.slice(0, 1 + Math.max(settled, least));
  // Below the error of the long run itself, a distance means nothing.
  const distances = steps.map((step) => [step, apart[step] > errorBound ? apart[step] : 0] as const);
  const { spectralGap, mixingTime } = convergenceOf(chain);
  const evolution = evolutionFigure({ ...table, steps }, distribution);
  const shown = (mixingTime ?? Infinity) < steps.length ? { mixingTime } : {};
  return { evolution, distance: distanceFigure({ distances, spectralGap, ...shown }), mixingTime, spectralGap };
}

/** All the eigenvalues take about a second at this size. */
const [MOST_WHOLE, LEADING] = [500, 6];

export async function eigenvalues(model: Damped) {
  const chain = await chainOf(model);
  const watched = briefly("spectrum");
  const leading = (top?: number) => VIEWS.spectrum.figure(chain, { top, ...watched });
  // Rounding may blur the small ones alone.
  return unlessOutOfReach(() => leading(chain.states.size > MOST_WHOLE ? LEADING : undefined)) ?? leading(2);
}

/** A power of the matrix, or that of a `time`, or without either the matrix itself. */
export async function heat({ steps, time, ...model }: Damped & { steps?: number; time?: number }) {
  return VIEWS.heatmap.figure(await chainOf(model), { steps, time, ...briefly("power") });
}

export async function curves({ source }: Pick<Damped, "source">) {
  const chain = await chainOf({ source, damping: 1 });
  return sweepFigures(
    sweep(chain, { range: [0, 1, chain.states.size <= MOST_EDITED ? 0.025 : 0.2], ...briefly("sweep") }),
  );
}
