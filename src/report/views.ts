// Figures straight from a chain: each view asks the engine what it needs, with defaults that suit a picture.

import { distance } from "../chain/continuous/march.js";
import { exitRatesOf, fastestOf, requireOwnClock, roundTime } from "../chain/continuous/time.js";
import { evolve, type TimedEvolution } from "../chain/evolve.js";
import { hit } from "../chain/hit.js";
import { limit } from "../chain/limit.js";
import { mixing } from "../chain/mixing.js";
import { type Chain, transitionMatrix } from "../chain/model.js";
import { power } from "../chain/power.js";
import { spectrum } from "../chain/spectrum.js";
import type { Start } from "../chain/start.js";
import { stationary } from "../chain/stationary.js";
import { sweep } from "../chain/sweep.js";
import { unlessOutOfReach } from "../core/accuracy.js";
import { InputError } from "../core/errors.js";
import { labelOf, labelsOf, resolve, type Selection } from "../core/labels.js";
import { numberBetween, wholeNumber } from "../core/options.js";
import type { Watched } from "../core/progress.js";
import { largest } from "../core/ranking.js";
import { counted, grouped } from "../core/words.js";
import type { Dense } from "../linalg/matrix.js";
import type { Figure } from "./figure.js";
import * as figures from "./figures.js";

export interface ViewOptions extends Watched {
  /** Where the evolution starts; by default, in the state labelled `init`, or the first that can be left. */
  from?: Start;
  /** How far the evolution runs (by default, until it has settled), or the power of the heat map (by default 1). */
  steps?: number;
  /** The same for a chain of rates, whose heat map is by default that of the rates. */
  time?: number;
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
  evolution: { keys: ["from", "steps", "time", "show"], figure: evolutionView },
  spectrum: { keys: ["top"], figure: spectrumView },
  heatmap: { keys: ["steps", "time"], figure: heatmapView },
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
/** For rates, the same as a share of the whole way, since a reliable system hardly moves. */
const UNSEEN_OF_WAY = 0.02;
/** So many are tried at once, which cover six powers of ten. */
const ROUND_TIMES = 18;
const POINTS = 200;
/** Of more states, following them all would take too much memory, and those that end highest are picked. */
const MOST_FOLLOWED = 10_000;
const [MOST_EIGENVALUES, LEADING] = [1000, 20];
/** The curve of the distance runs on to here, so that its slope can be seen. */
const FAR = 1e-4;

function evolutionView(chain: Chain, { onProgress, ...options }: ViewOptions): Figure {
  const { states } = chain;
  requireOwnClock(chain, options);
  const mover = chain.stay?.findIndex((chance) => chance < 1) ?? exitRatesOf(chain).findIndex((rate) => rate > 0);
  const { from = states.sets?.get("init")?.length === 1 ? "init" : labelOf(states, Math.max(0, mover)) } = options;
  let show = options.show === undefined ? undefined : [options.show].flat();
  if (show && show.length > figures.MOST_LINES) {
    const problem = `\`show\` names ${show.length} lines, and a plot can tell ${figures.MOST_LINES} apart.`;
    throw new InputError("too-large", problem, "Name fewer.");
  }
  const settled = states.size <= SMALL ? unlessOutOfReach(() => limit(chain, { from })) : undefined;
  const { every, ...span } = spanOf(
    chain,
    from,
    options,
    settled && !settled.periodic ? settled.distribution : undefined,
  );
  let note: string | undefined;
  if (!show && states.size > MOST_FOLLOWED) {
    const { distribution } = evolve(chain, { from, ...span, onProgress }) as TimedEvolution;
    show = labelsOf(
      states,
      largest(states.size, figures.MOST_LINES, (state) => distribution[state]),
    );
    note = `The ${show.length} of ${grouped(states.size)} that end highest.`;
  }
  const result = evolve(chain, { from, ...span, every, show, onProgress });
  const table = "steps" in result ? result.byStep : result.byTime;
  const limits = settled?.distribution;
  const total = (set: string | number) =>
    resolve(states, set, "show").reduce((sum, at) => sum + (limits?.[at] ?? 0), 0);
  const figure = figures.evolutionFigure(table as NonNullable<typeof table>, limits && (show?.map(total) ?? limits));
  const title = `${figure.words.title}${typeof from === "object" ? "" : `, from ${from}`}`;
  return { ...figure, words: { ...figure.words, title, note: [note, figure.words.note].filter(Boolean).join(" ") } };
}

/** How far the evolution runs, and the gap between its points. By default it ends where it would show no more change. */
function spanOf(chain: Chain, from: Start, given: ViewOptions, limits?: Float64Array) {
  if (chain.time === "discrete") {
    const near = UNSEEN * Math.max(...(limits ?? []));
    const isSettled = (steps: number) =>
      evolve(chain, { from, steps }).distribution.every(
        (share, state) => Math.abs(share - (limits as Float64Array)[state]) <= near,
      );
    const usual = () => (limits ? (HORIZONS.find(isSettled) ?? HORIZONS.at(-1)) : USUAL_STEPS);
    const steps = wholeNumber(given.steps ?? usual(), "steps", 1, 1e15);
    return { steps, every: steps <= 2 * POINTS ? 1 : Math.ceil(steps / POINTS) };
  }
  const time = numberBetween(given.time ?? settlingTime(chain, from, limits), "time", 0, Infinity);
  return { time, every: time / POINTS };
}

/** The first round time by which the chain has gone nearly all the way from its start to its `limits`. */
export function settlingTime(chain: Chain, from: Start, limits?: Float64Array): number {
  const first = roundTime(1 / (fastestOf(chain) || 1));
  if (!limits) return roundTime(USUAL_STEPS * first);
  const { size } = chain.states;
  for (let times = [0, first]; ; times = [0, roundTime(1.5 * times[ROUND_TIMES])]) {
    while (times.length <= ROUND_TIMES) times.push(roundTime(1.5 * times[times.length - 1]));
    const { values } = (evolve(chain, { from, time: times }).byTime as { probabilities: Dense }).probabilities;
    const apart = times.map((_, row) => distance(limits, values.subarray(row * size, (row + 1) * size)));
    const settled = times.find((time, row) => time > 0 && apart[row] <= Math.max(UNSEEN_OF_WAY * apart[0], 1e-5));
    if (settled) return settled;
  }
}

function spectrumView(chain: Chain, { top, onProgress }: ViewOptions): Figure {
  const { size } = chain.states;
  const result = spectrum(chain, { top: top ?? (size > MOST_EIGENVALUES ? LEADING : undefined), onProgress });
  return figures.spectrumFigure(result, chain.time, size);
}

function heatmapView(chain: Chain, { steps, time, onProgress }: ViewOptions): Figure {
  const rows = chain.states;
  requireOwnClock(chain, { steps, time });
  if ((steps ?? 1) !== 1 || time !== undefined) return figures.powerFigure(power(chain, { steps, time, onProgress }));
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
