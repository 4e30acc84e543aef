import { diagnose } from "../../../mcmc/diagnostics/diagnose.js";
import { planOf } from "../../../mcmc/plan.js";
import { nuts, randomWalk, slice } from "../../../mcmc/steps/index.js";
import { rankFigure, traceFigure } from "../../../report/draw-figures.js";
import type { Series } from "../../../report/figure.js";
import { logSumExp } from "../../../stats/summary.js";
import { CHAINS, LAST_STEP, type Model, PLANES, type Plane } from "./targets.js";

const [ACROSS, DOWN] = [320, 240];
const BINS = 40;
/** With fewer steps there is nothing to judge. */
const FEWEST_JUDGED = 20;
/** Keeps a trajectory of tiny steps from holding up the page. */
const MAX_DEPTH = 7;

/** The density on a grid, from the top left, as a share of its highest value. */
export function landscape({ target }: Pick<Model, "target">) {
  const { logDensity, x, y }: Plane = PLANES[target];
  const logs = new Float64Array(ACROSS * DOWN).map((_, at) =>
    logDensity(within(x, ((at % ACROSS) + 0.5) / ACROSS), within(y, 1 - (Math.floor(at / ACROSS) + 0.5) / DOWN)),
  );
  const highest = logs.reduce((a, b) => Math.max(a, b));
  return { target, width: ACROSS, height: DOWN, heights: logs.map((log) => Math.exp(log - highest)) };
}

/** The chains after so many steps, and what can be said of them. */
export function frame({ model, step }: { model: Model; step: number }) {
  const chains = runOf(model);
  for (const chain of chains) while (chain.taken() < step) chain.advance();
  const paths = chains.map(({ x, y }) => ({ x: x.slice(0, step + 1), y: y.slice(0, step + 1) }));
  const drawn = (key: "x" | "y" | "divergent") => chains.map((chain) => chain[key].subarray(1, step + 1));
  const scene = { model, step, paths, trials: chains.map(({ trials }) => trials[step]) };
  if (step < FEWEST_JUDGED) return scene;
  const divergent = model.sampler === "nuts" ? drawn("divergent") : undefined;
  const { mixed, rHat, essBulk, essTail, divergences } = diagnose(
    { x: drawn("x"), y: drawn("y") },
    { divergent, quantiles: [], lags: 1 },
  );
  const moves = paths.reduce((sum, { x }) => sum + x.filter((value, at) => at > 0 && value !== x[at - 1]).length, 0);
  const findings = {
    mixed,
    rHat: Math.max(...rHat),
    effective: Math.min(...essBulk, ...essTail),
    divergences,
    moved: moves / (CHAINS * step),
    evaluations: chains.reduce((sum, { evaluations }) => sum + evaluations[step], 0),
    trace: traceFigure("x", drawn("x")),
    ranks: rankFigure("x", drawn("x")),
    histogram: histogramOf(PLANES[model.target], drawn("x")),
  };
  return { ...scene, findings };
}

export type Frame = ReturnType<typeof frame>;

let kept: { key: string; chains: ReturnType<typeof chainOf>[] } | undefined;

/** The last run is kept, so that playing only adds to it. */
function runOf(model: Model) {
  const key = JSON.stringify(model);
  if (kept?.key !== key) kept = { key, chains: Array.from({ length: CHAINS }, (_, chain) => chainOf(model, chain)) };
  return kept.chains;
}

/** One chain with no warm-up and no tuning. `trials` holds, for each step, the points that it tried, as x, y, x, y. */
function chainOf({ target, sampler, stepSize, seed }: Model, chain: number) {
  const plane: Plane = PLANES[target];
  let tried: number[] = [];
  const logDensity = (point: Float64Array) => {
    tried.push(point[0], point[1]);
    return plane.logDensity(point[0], point[1]);
  };
  const steps = {
    walk: randomWalk({ stepSize, repeat: 1 }),
    slice: slice({ stepSize }),
    nuts: nuts({ stepSize, maxDepth: MAX_DEPTH }),
  };
  const { walk, stepper } = planOf(
    { parameters: ["x", "y"], logDensity, gradient: (point) => plane.gradient(point[0], point[1]) },
    { sampler: steps[sampler], warmup: 0, seed },
  ).begin(chain);
  const [x, y, divergent, evaluations] = [0, 0, 0, 0].map(() => new Float64Array(LAST_STEP + 1));
  [x[0], y[0]] = walk.state;
  const trials: number[][] = [[]];
  const advance = () => {
    const at = trials.length;
    [tried, walk.hasDiverged] = [[], false];
    stepper.step();
    [x[at], y[at]] = walk.state;
    [divergent[at], evaluations[at]] = [Number(walk.hasDiverged), evaluations[at - 1] + tried.length / 2];
    trials.push(tried);
  };
  return { x, y, divergent, evaluations, trials, advance, taken: () => trials.length - 1 };
}

const exactShares = new Map<Plane, number[]>();

function histogramOf(plane: Plane, chains: Float64Array[]): Series {
  const [low, high] = plane.x;
  const shares = new Array<number>(BINS).fill(0);
  for (const chain of chains) {
    for (const x of chain)
      if (x >= low && x < high) shares[Math.floor((BINS * (x - low)) / (high - low))] += 1 / (CHAINS * chain.length);
  }
  const exact = exactShares.get(plane) ?? sharesByIntegral(plane);
  exactShares.set(plane, exact);
  return {
    kind: "series",
    look: "steps",
    words: { title: "" },
    x: Array.from({ length: BINS + 1 }, (_, bin) => within(plane.x, bin / BINS)),
    lines: [{ label: "", values: [...shares, shares[BINS - 1]] }],
    reference: [...exact, exact[BINS - 1]],
  };
}

/** By the midpoint rule, over three times the height that is shown. */
function sharesByIntegral({ logDensity, marginal, x, y }: Plane): number[] {
  const midpoints = (count: number) => Array.from({ length: count }, (_, at) => (at + 0.5) / count);
  const summed = (at: number) => logSumExp(midpoints(DOWN).map((share) => logDensity(at, within(y, 3 * share - 1))));
  const logs = Array.from({ length: BINS }, (_, bin) =>
    logSumExp(midpoints(8).map((share) => (marginal ?? summed)(within(x, (bin + share) / BINS)))),
  );
  const whole = logSumExp(logs);
  return logs.map((log) => Math.exp(log - whole));
}

function within([low, high]: [number, number], share: number): number {
  return low + share * (high - low);
}
