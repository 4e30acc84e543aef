import { STEP_KEYS, type StepOptions } from "../chain/forward.js";
import { hit as hitInChain } from "../chain/hit.js";
import { fieldOf } from "../chain/model.js";
import { passageOf, type TargetOptions } from "../chain/passage.js";
import { type Start, startOf } from "../chain/start.js";
import { structureOf } from "../chain/structure.js";
import { ROUNDOFF } from "../core/accuracy.js";
import { InputError } from "../core/errors.js";
import { indicesWhere, type Labels, labelsOf, maskOf, select } from "../core/labels.js";
import { checkKeys, required } from "../core/options.js";
import { type Scalar, type Vector, vectorOf } from "../linalg/arithmetic.js";
import type { Proof } from "../linalg/solver/system.js";
import { inEveryLayer, layered } from "./flatten.js";
import { asSchedule, type Changing, type Schedule, stepsIn } from "./model.js";
import { carry } from "./stepper.js";

export interface ScheduleHitOptions extends TargetOptions, StepOptions {
  /** The default is the end of the schedule, or no limit if it has none. */
  within?: number;
  /** With a horizon, adds the chance of arriving at each step from this start. */
  from?: Start;
}

export interface ScheduleHit<N extends Scalar = number> extends Proof {
  states: Labels;
  /** The states that count as arrival. */
  to: string[];
  avoid: string[];
  within: number;
  /** From each state at step 0, the chance of reaching the target in time, before any state to avoid. */
  probability: Vector<N>;
  /** Without a horizon: in steps, and infinite where the target may be missed. */
  meanTime?: Vector<N>;
  /** With `from`: the chance of arriving at each step from 0 on, and by it. */
  law?: { probability: Vector<N>; cumulative: Vector<N> };
}

/**
 * The chance of reaching `to` within a horizon. The default target is the states that no period leads out of.
 * `errorBound` is on the relative error of each value, those under 1e-290 aside.
 *
 * @example
 * const ageing = schedule([0.1, 0.2, 0.5].map((risk) => ({ alive: { alive: 1 - risk, dead: risk }, dead: { dead: 1 } })));
 * hit(ageing, { to: "dead", from: "alive" }).law.cumulative; // => [0, 0.1, 0.28, 0.64]
 */
export function hit<N extends Scalar = number>(model: Changing<N>, options: ScheduleHitOptions = {}): ScheduleHit<N> {
  checkKeys("hit", options, ["to", "avoid", "within", "from", ...STEP_KEYS]);
  const plan = asSchedule(model);
  const { states, chains } = plan;
  const field = fieldOf(chains[0]);
  const { target, avoid } = passageOf(chains[0], { to: options.to ?? neverLeft(plan, options), avoid: options.avoid });
  const [targets, avoided] = [target, avoid].map((mask) => indicesWhere(states.size, (state) => mask[state] === 1));
  const ends = { to: labelsOf(states, targets), avoid: labelsOf(states, avoided) };
  if (options.within === undefined && plan.after !== "end") {
    if (options.from !== undefined) required(options.within, "within", "the last step to list from that start");
    const whole = layered(plan);
    const [reach, shun] = [targets, avoided].map((chosen) => inEveryLayer(whole, states.size, chosen));
    const { tolerance, onProgress } = options;
    const { probability, meanTime, errorBound, method } = hitInChain(whole, {
      to: reach,
      avoid: shun,
      tolerance,
      onProgress,
    });
    const first = (values: Vector<N>) => values.slice(0, states.size) as Vector<N>;
    return {
      states,
      ...ends,
      within: Infinity,
      probability: first(probability),
      meanTime: first(meanTime),
      errorBound: errorBound as number,
      method,
    };
  }

  const within = stepsIn(plan, options.within, "within");
  let probability = field.zeros(states.size);
  const back = carry(plan, "right", probability, [0, within], options, (step, x) => {
    for (const state of targets) x[state] = field.one;
    for (const state of avoided) x[state] = field.zero;
    if (step === 0) probability = vectorOf(field, x.length, (state) => atMostOne(x[state]));
  });
  const found = { states, ...ends, within, probability, errorBound: back.error, method: back.method };
  if (options.from === undefined) return found;
  const law = { probability: field.zeros(within + 1), cumulative: field.zeros(within + 1) };
  const { error } = carry(plan, "left", startOf(chains[0], options.from), [0, within], options, (step, x) => {
    law.probability[step] = field.sum(vectorOf(field, targets.length, (at) => x[targets[at]]));
    law.cumulative[step] = atMostOne(field.add(law.cumulative[step - 1] ?? field.zero, law.probability[step]));
    for (const stopped of [targets, avoided]) for (const state of stopped) x[state] = field.zero;
  });
  return { ...found, law, errorBound: error && Math.max(back.error, error + (within + 2) * ROUNDOFF) };
}

function atMostOne<N extends Scalar>(chance: N): N {
  return (typeof chance === "number" ? Math.min(1, chance) : chance) as N;
}

function neverLeft({ states, chains }: Schedule<Scalar>, { avoid = [] }: TargetOptions): string[] {
  const isLeft = maskOf(states.size, select(states, avoid, "avoid"));
  for (const chain of chains) {
    const { classes, isClosed } = structureOf(chain);
    for (let state = 0; state < states.size; state++) {
      const group = classes.componentOf[state];
      if (!isClosed[group] || classes.starts[group + 1] - classes.starts[group] > 1) isLeft[state] = 1;
    }
  }
  const ends = indicesWhere(states.size, (state) => isLeft[state] === 0);
  if (ends.length > 0) return labelsOf(states, ends);
  throw new InputError("bad-option", "`to` is missing, and no state is absorbing in every period.", "Name the target.");
}
