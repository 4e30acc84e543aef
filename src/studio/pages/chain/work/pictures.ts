import { evolve } from "../../../../chain/evolve.js";
import { convergenceOf } from "../../../../chain/mixing.js";
import { MOST_DENSE_ENTRIES, transitionMatrix } from "../../../../chain/model.js";
import { power } from "../../../../chain/power.js";
import { spectrum } from "../../../../chain/spectrum.js";
import { sweep } from "../../../../chain/sweep.js";
import { doubles } from "../../../../linalg/arithmetic.js";
import { rowOf } from "../../../../linalg/matrix.js";
import {
  diagramFigure,
  distanceFigure,
  evolutionFigure,
  heatmapFigure,
  spectrumFigure,
  sweepFigures,
} from "../../../../report/figures.js";
import { renderSvg, type SvgOptions } from "../../../../report/svg/render.js";
import { MOST_EDITED } from "../model.js";
import { briefly, chainOf, type Damped, longRunOf, type Started, startFor } from "./chains.js";

/** Forgetting joins every state to every other. Those arrows are left out, but the one class that they make is shown. */
export async function diagram({
  source,
  forgets,
  ...options
}: Pick<Damped, "source"> & { forgets: boolean } & SvgOptions) {
  const graph = diagramFigure(await chainOf({ source, damping: 1 }));
  const nodes = forgets ? graph.nodes.map((node) => ({ ...node, group: 0, absorbing: false })) : graph.nodes;
  return { svg: await renderSvg({ ...graph, nodes }, options), edges: graph.edges };
}

const STEPS = { least: 12, most: 300 };
/** Nearer than this, lines no longer move on the screen. */
const SETTLED = 1e-3;

/** The distribution by step and its distance from the long run, for as long as there is something to see. */
export async function approach(model: Started) {
  const chain = await chainOf(model);
  const { size } = chain.states;
  const { distribution, periodic, errorBound } = longRunOf(chain, model.from);
  const from = startFor(chain, model.from);
  const most = Math.min(
    periodic ? Math.max(STEPS.least, 3 * size) : STEPS.most,
    STEPS.most,
    Math.floor(MOST_DENSE_ENTRIES / size) - 1,
  );
  const { byStep } = evolve(chain, { from, steps: most, every: 1 });
  const table = byStep as NonNullable<typeof byStep>;
  const apart = table.steps.map(
    (step) =>
      doubles.sum(rowOf(table.probabilities, step).map((share, state) => Math.abs(share - distribution[state]))) / 2,
  );
  const settled = apart.findIndex((distance) => distance < SETTLED);
  const steps = table.steps.slice(0, 1 + (settled < 0 ? most : Math.max(settled, STEPS.least)));
  // Below the error of the long run itself, a distance means nothing.
  const distances = steps.map((step) => [step, apart[step] > errorBound ? apart[step] : 0] as const);
  const { spectralGap, mixingTime } = convergenceOf(chain);
  return {
    evolution: evolutionFigure({ ...table, steps }, distribution),
    distance: distanceFigure({ distances, spectralGap }),
    mixingTime,
    spectralGap,
  };
}

/** All the eigenvalues take about a second at this size. */
const [MOST_WHOLE, LEADING] = [500, 6];

export async function eigenvalues(model: Damped) {
  const chain = await chainOf(model);
  const top = chain.states.size > MOST_WHOLE ? LEADING : undefined;
  return { figure: spectrumFigure(spectrum(chain, { top, ...briefly("spectrum") }), chain.time), top };
}

/** A power of the matrix, or the rates. */
export async function heat({ steps, ...model }: Damped & { steps: number }) {
  const chain = await chainOf(model);
  if (chain.time === "continuous") return heatmapFigure({ rows: chain.states, matrix: chain.moves });
  const matrix = steps === 1 ? transitionMatrix(chain) : power(chain, { steps, ...briefly("power") }).matrix;
  return heatmapFigure({ rows: chain.states, matrix });
}

export async function curves({ source }: Pick<Damped, "source">) {
  const chain = await chainOf({ source, damping: 1 });
  return sweepFigures(
    sweep(chain, { range: [0, 1, chain.states.size <= MOST_EDITED ? 0.025 : 0.2], ...briefly("sweep") }),
  );
}
