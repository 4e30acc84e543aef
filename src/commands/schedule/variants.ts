import type { Evolution } from "../../chain/evolve.js";
import type { Start } from "../../chain/start.js";
import { counted, listed } from "../../core/words.js";
import { type Scalar, toNumber } from "../../linalg/arithmetic.js";
import { dense } from "../../linalg/matrix.js";
import { amounts, note, section, shares, table, texts } from "../../report/blocks.js";
import * as schedules from "../../schedule/index.js";
import { periodAt } from "../../schedule/model.js";
import { startFrom } from "../option.js";
import { accuracy, setShares } from "../sections.js";
import { type RunOptions, runSimulation } from "../simulate-run.js";
import type { Variant } from "./hook.js";

type Typed = { from?: string[] };

export const evolve: Variant<Typed, Evolution<Scalar>> = {
  run(plan, options) {
    const result = schedules.evolve(plan, { ...options, from: startFrom(plan.states, options.from) as Start });
    return { ...result, sets: setShares(plan.states, result.distribution) };
  },
  describe: (_result, _plan, plain) => plain(),
};

export const path: Variant<Typed> = {
  run: (plan, options, { states }) =>
    schedules.path(plan, states as string[], { ...options, from: startFrom(plan.states, options.from) }),
  describe: (_result, _plan, plain) => plain(),
};

export const simulate: Variant<RunOptions> = {
  run: (plan, options) => runSimulation(plan, options, schedules),
  describe: (_result, _plan, plain) => plain(),
};

export const hit: Variant<Typed, schedules.ScheduleHit<Scalar>> = {
  run: (plan, options) => schedules.hit(plan, { ...options, from: startFrom(plan.states, options.from) }),
  describe(result, plan, _plain, draw) {
    const { states, to, avoid, within, probability, meanTime, law } = result;
    const deadline = within < Infinity ? ` within ${counted(within, "step")}` : "";
    const steps = law ? Array.from({ length: within + 1 }, (_, step) => step) : [];
    const during = steps.map((step) => (step > 0 ? plan.periods[periodAt(plan, step - 1)] : ""));
    return [
      note(
        `Reaching ${listed(to).replace(/ and (?=[^,]*$)/, " or ")}${avoid.length > 0 ? ` while avoiding ${listed(avoid)}` : ""}${deadline}, from the period ${plan.periods[periodAt(plan, 0)]}:`,
      ),
      table(
        states,
        { probability: shares(probability), "mean steps": meanTime && amounts(meanTime) },
        { head: "from" },
      ),
      draw &&
        probability.some((chance) => toNumber(chance) < 1) &&
        draw.barsFigure(states, probability, {
          title: `Chance of arriving${deadline}, from each state`,
          x: "probability",
        }),
      law &&
        section("By step", [
          draw?.seriesFigure(steps, { size: 1, names: [""] }, dense(steps.length, 1, law.cumulative), {
            title: "Chance of having arrived",
            x: "step",
            y: "probability",
          }),
          table(
            { size: steps.length },
            { period: texts(during), "arrives then": shares(law.probability), "by then": shares(law.cumulative) },
            { head: "step" },
          ),
        ]),
      accuracy(result, "of each value"),
    ];
  },
};
