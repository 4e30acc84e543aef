// What runs in the worker.
import solveCommand from "../../../commands/mdp/solve.js";
import { readMdp } from "../../../io/mdp/read.js";
import { writeMdp } from "../../../io/mdp/write.js";
import { policyValue } from "../../../mdp/evaluate.js";
import { type GridWorld, gridWorld } from "../../../mdp/grid.js";
import { type Learner, type LearningMethod, learner } from "../../../mdp/learning/learner.js";
import { sharesOf } from "../../../mdp/policy.js";
import { type Solution, solve } from "../../../mdp/solve.js";
import { type PolicyMap, policyFigure } from "../../../report/decision-figures.js";
import { renderHtml } from "../../../report/html.js";
import { canPaint, LAST_STEP, type World } from "./world.js";

export interface Frame {
  step: number;
  map: PolicyMap;
  /** From the start, or without one the mean over all floors: what has been reached so far, and the best. */
  reached: number;
  best: number;
  errorBound: number;
  /** The learner's cell, and its episodes so far. */
  cell?: number;
  episodes?: number;
}

interface Asked {
  world: World;
  mode: "best" | "sweeps" | "learner";
  method: LearningMethod;
  seed: number;
  step: number;
}

/** The last world and learner are kept, as the next frame nearly always goes on from them. */
let kept: { key: string; model: GridWorld; best: Solution; pupil?: { key: string; learner: Learner } } | undefined;

function keptFor(world: World) {
  const key = JSON.stringify(world);
  if (kept?.key === key) return kept;
  const model = modelOf(world);
  kept = { key, model, best: solve(model, { discount: world.discount }) };
  return kept;
}

export function frame({ world, mode, method, seed, step }: Asked): Frame {
  const held = keptFor(world);
  const { model, best } = held;
  const { discount } = world;
  const floors = best.policy.flatMap((action, state) => (action === null ? [] : state));
  const fromStart = (value: Float64Array) =>
    model.start === undefined
      ? floors.reduce((sum, state) => sum + value[state], 0) / floors.length
      : value[model.start];
  const framed = (shown: Parameters<typeof policyFigure>[1], value: Float64Array) => ({
    step,
    map: policyFigure(model.grid, shown) as PolicyMap,
    reached: fromStart(value),
    best: fromStart(best.value),
    errorBound: best.errorBound,
  });
  if (mode === "best") return framed(best, best.value);
  const undecided = ["up", "right", "down", "left"];
  if (mode === "sweeps") {
    // After k sweeps from 0, value iteration holds the best values of k steps.
    const zeros = { ...best, value: best.value.map(() => 0), ties: best.ties.map(() => undecided) };
    const found = step > 0 ? solve(model, { discount, horizon: step }) : zeros;
    return framed(found, found.value);
  }

  const key = `${method} ${seed}`;
  if (held.pupil?.key !== key || held.pupil.learner.steps > step)
    held.pupil = { key, learner: learner(model, { method, discount, seed, steps: LAST_STEP.learner }) };
  const pupil = held.pupil.learner.run(step - held.pupil.learner.steps);
  const { policy, estimate } = pupil.belief();
  const ties = Array.from(estimate, (value) => (value === 0 ? undecided : []));
  const { value } = policyValue(model, sharesOf(model, policy), { discount });
  const position = step > 0 ? pupil.position : model.start;
  const cell = position === undefined ? undefined : model.grid.stateAt.indexOf(position);
  return { ...framed({ policy, value: estimate, ties }, value), cell, episodes: pupil.episodes };
}

export function exported({ world }: { world: World }): Blob {
  return new Blob([...writeMdp(modelOf(world))], { type: "text/csv" });
}

/** The rows of a grid that can be painted. Any other process is solved, and given as a report. */
export async function opened({
  file,
  discount,
}: {
  file: File;
  discount: number;
}): Promise<{ rows?: string[]; report?: string }> {
  const { model } = await readMdp(
    { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) },
    { log: "auto" },
  );
  const { cells = [], width = 1 } = (model as Partial<GridWorld>).grid ?? {};
  const rows = Array.from({ length: cells.length / width }, (_, row) =>
    cells
      .slice(row * width, (row + 1) * width)
      .join("")
      .replaceAll("F", "."),
  );
  if (canPaint(rows)) return { rows };
  return { report: await renderHtml(solveCommand.describe(solve(model, { discount }), { model }, { discount })) };
}

function modelOf({ rows, slip, stepReward }: World): GridWorld {
  return gridWorld(rows.join("\n"), { slip, stepReward });
}
