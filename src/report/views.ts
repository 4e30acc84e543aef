// Figures straight from a chain: each view asks the engine what it needs, with defaults that suit a picture.
import { evolve } from "../chain/evolve.js";
import { hit } from "../chain/hit.js";
import { limit } from "../chain/limit.js";
import { mixing, unlessOutOfReach } from "../chain/mixing.js";
import { type Chain, transitionMatrix } from "../chain/model.js";
import { power } from "../chain/power.js";
import { spectrum } from "../chain/spectrum.js";
import type { Start } from "../chain/start.js";
import { stationary } from "../chain/stationary.js";
import { sweep } from "../chain/sweep.js";
import { InputError } from "../core/errors.js";
import { labelOf, labelsOf, resolve, type Selection } from "../core/labels.js";
import { wholeNumber } from "../core/options.js";
import type { Watched } from "../core/progress.js";
import { largest } from "../core/ranking.js";
import { counted, grouped } from "../core/words.js";
import type { Figure } from "./figure.js";
import * as figures from "./figures.js";

export interface ViewOptions extends Watched {
  /** Where the evolution starts; by default, in the first state that can be left. */
  from?: Start;
  /** How far the evolution runs (by default, until it has settled), or the power of the heat map (by default 1). */
  steps?: number;
  /** Up to 8 states or named sets for the evolution to follow; by default, those that rise highest. */
  show?: Selection;
  /** How many of the leading eigenvalues to draw; by default all, or 20 of more than 1,000. */
  top?: number;
  /** How near counts as mixed; by default 0.25. */
  epsilon?: number;
  /** The states to reach; by default, any closed class. */
  to?: Selection;
}

interface View {
  keys: readonly (keyof ViewOptions)[];
  figure(chain: Chain, options: ViewOptions): Figure;
}

export const VIEWS = {
  diagram: { keys: [], figure: figures.diagramFigure },
  evolution: { keys: ["from", "steps", "show"], figure: evolutionView },
  spectrum: { keys: ["top"], figure: spectrumView },
  heatmap: { keys: ["steps"], figure: heatmapView },
  mixing: { keys: ["epsilon"], figure: mixingView },
  stationary: {
    keys: [],
    figure: (chain, { onProgress }) => figures.stationaryFigure(stationary(chain, { onProgress })),
  },
  hitting: {
    keys: ["to"],
    figure: (chain, { to, onProgress }) => figures.hittingFigure(hit(chain, { to, onProgress }), chain.time),
  },
  sweep: {
    keys: [],
    figure: (chain, { onProgress }) => figures.sweepFigures(sweep(chain, { range: [0, 1, 0.04], onProgress }))[0],
  },
} satisfies Record<string, View>;

export type ViewName = keyof typeof VIEWS;

/** Up to this many states, a picture may cost a few more solves than the answer did. */
export const SMALL = 300;
const HORIZONS = [10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 1e5, 1e6];
/** The horizon of a chain that is large or never settles. */
const USUAL_STEPS = 20;
/** A probability this near its limit, as a share of the largest, is on it in a picture. */
const UNSEEN = 0.02;
const POINTS = 200;
/** Of more states, following them all would take too much memory, and those that end highest are picked. */
const MOST_FOLLOWED = 10_000;
const [MOST_EIGENVALUES, LEADING] = [1000, 20];
/** The curve of the distance runs on to here, so that its slope can be seen. */
const FAR = 1e-4;

function evolutionView(chain: Chain, { onProgress, ...options }: ViewOptions): Figure {
  const { states } = chain;
  const { from = labelOf(states, Math.max(0, chain.stay?.findIndex((chance) => chance < 1) ?? 0)) } = options;
  let show = options.show === undefined ? undefined : [options.show].flat();
  if (show && show.length > figures.MOST_LINES) {
    const problem = `\`show\` names ${show.length} lines, and a plot can tell ${figures.MOST_LINES} apart.`;
    throw new InputError("too-large", problem, "Name fewer.");
  }
  const settled = states.size <= SMALL ? unlessOutOfReach(() => limit(chain, { from })) : undefined;
  const horizon = () => (settled && !settled.periodic ? horizonOf(chain, from, settled.distribution) : USUAL_STEPS);
  const steps = wholeNumber(options.steps ?? horizon(), "steps", 1, 1e15);
  let note: string | undefined;
  if (!show && states.size > MOST_FOLLOWED) {
    const { distribution } = evolve(chain, { from, steps, onProgress });
    show = labelsOf(
      states,
      largest(states.size, figures.MOST_LINES, (state) => distribution[state]),
    );
    note = `The ${show.length} of ${grouped(states.size)} that end highest.`;
  }
  const every = steps <= 2 * POINTS ? 1 : Math.ceil(steps / POINTS);
  const { byStep } = evolve(chain, { from, steps, every, show, onProgress });
  const limits = settled?.distribution;
  const total = (set: string | number) =>
    resolve(states, set, "show").reduce((sum, at) => sum + (limits?.[at] ?? 0), 0);
  const figure = figures.evolutionFigure(byStep as NonNullable<typeof byStep>, limits && (show?.map(total) ?? limits));
  const title = `${figure.words.title}${typeof from === "object" ? "" : `, from ${from}`}`;
  return { ...figure, words: { ...figure.words, title, note: [note, figure.words.note].filter(Boolean).join(" ") } };
}

/** The first round number of steps after which a picture would show no more change. */
function horizonOf(chain: Chain, from: Start, limits: Float64Array): number {
  const near = UNSEEN * Math.max(...limits);
  const isSettled = (steps: number) =>
    evolve(chain, { from, steps }).distribution.every((share, state) => Math.abs(share - limits[state]) <= near);
  return HORIZONS.find(isSettled) ?? HORIZONS[HORIZONS.length - 1];
}

function spectrumView(chain: Chain, { top, onProgress }: ViewOptions): Figure {
  const { size } = chain.states;
  const result = spectrum(chain, { top: top ?? (size > MOST_EIGENVALUES ? LEADING : undefined), onProgress });
  return figures.spectrumFigure(result, chain.time, size);
}

function heatmapView(chain: Chain, { steps, onProgress }: ViewOptions): Figure {
  const rows = chain.states;
  if (steps !== undefined && (steps !== 1 || chain.time !== "discrete"))
    return figures.powerFigure(power(chain, { steps, onProgress }));
  return chain.time === "discrete"
    ? figures.heatmapFigure({ rows, matrix: transitionMatrix(chain) })
    : figures.heatmapFigure({ rows, matrix: chain.moves }, { title: "Transition rates" });
}

function mixingView(chain: Chain, { epsilon, onProgress }: ViewOptions): Figure {
  const result = mixing(chain, { epsilon, onProgress });
  const isShort = chain.states.size <= SMALL && result.epsilon > FAR;
  const further = (isShort && mixing(chain, { epsilon: FAR }).distances) || [];
  const distances = [...new Map([...(result.distances ?? []), ...further])].sort(([a], [b]) => a - b);
  if (distances.length > 0) return figures.distanceFigure({ ...result, distances }, chain.time);
  if (result.mixingTime === Infinity) {
    const problem = "The chain never forgets its start, as it is periodic or has several closed classes.";
    throw new InputError("not-applicable", problem, "Plot its evolution, or give `damping`.");
  }
  const problem = `The distance from the worst start means following all ${counted(chain.states.size, "start")}, which takes too long.`;
  throw new InputError("too-large", problem, "Plot the spectrum or the evolution.");
}
