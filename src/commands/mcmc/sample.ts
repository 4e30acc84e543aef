import { InputError } from "../../core/errors.js";
import { counted, grouped, listed } from "../../core/words.js";
import { DRAW_LAYOUTS, type WriteDrawsOptions, writeDraws } from "../../io/draws/write.js";
import { separatorFor } from "../../io/source.js";
import { hasDivergedOften, remedyFor } from "../../mcmc/diagnostics/verdict.js";
import { METRICS } from "../../mcmc/learning.js";
import { SAMPLERS } from "../../mcmc/plan.js";
import type { Samples } from "../../mcmc/sample.js";
import type { Tuning } from "../../mcmc/walk.js";
import { sampleModule } from "../../node/sampling.js";
import { facts, section } from "../../report/blocks.js";
import { command, type Input } from "../command.js";
import { choice, flag, number, text } from "../option.js";
import { findings, pictures, shortfall, summaryOptions } from "./findings.js";

/** Under this key, the draws stay out of the JSON. */
const KEPT = Symbol("kept");
type Result = Omit<Samples<unknown>, "draws" | "statistics"> & {
  [KEPT]: { samples: Samples<unknown>; writing: WriteDrawsOptions };
};

const OUTPUT_HELP = "write the draws to a .csv or .tsv file";

const moduleFile: Input<string> = {
  help: "a JavaScript module that exports parameters, logDensity(x) and perhaps gradient(x), bounds and start; it is run",
  // Opening it keeps an output from replacing it.
  read: async ([argument], _given, open) => ({ value: (await open(argument)).name }),
};

export default command({
  summary: "draw from a density of your own with several chains, and check that they mixed",
  examples: [
    "mcmc examples/eight-schools.mjs --seed 1",
    "mcmc examples/eight-schools.mjs --seed 1 --acceptance 0.95 -o draws.csv --report draws.html",
  ],
  inputs: { model: moduleFile },
  options: {
    chains: number("how many chains (default: 4)", "N"),
    draws: number("how many draws to keep from each (default: 1000)", "N"),
    warmup: number("how many steps tune each chain and are dropped (default: 500 for nuts, else 1000)", "N"),
    thin: number("keep one step in so many (default: 1)", "N"),
    sampler: choice("how to move (default: the model's own, else nuts with a gradient, else slice)", SAMPLERS),
    metric: choice("the shape that the warm-up learns (default: auto)", METRICS),
    acceptance: number("the acceptance that NUTS aims at; higher gives fewer divergences (default: 0.8)", "P"),
    maxDepth: number("how many times NUTS may double a trajectory (default: 10)", "N"),
    scatter: number("how far from the start the chains begin (default: 2)", "R"),
    ...summaryOptions,
    output: text(OUTPUT_HELP, "FILE"),
    layout: choice("with -o, the columns chain and draw (default), or R's .chain and .iteration", DRAW_LAYOUTS),
    statistics: flag("with -o, add the columns lp__, divergent__ and energy__"),
    seed: number("make the draws repeat exactly (default: a new seed, which is reported)", "N"),
  },
  async run({ model }, { output, layout, statistics, ...options }): Promise<Result> {
    if (output === undefined && (layout || statistics))
      throw new InputError(
        "bad-option",
        `\`${layout ? "layout" : "statistics"}\` shapes a file of draws.`,
        "Give -o FILE.",
      );
    if (/\.(json|xlsx|parquet|np[yz]|gz|nc|rds|[cm]?js)$/i.test(output ?? ""))
      throw new InputError("bad-option", "Draws are written as plain text.", "End the name in .csv or .tsv.", {
        file: output,
      });
    // Standard output is the report's alone, so what the model prints goes beside the progress.
    console.log = console.info = console.debug = console.error;
    const samples = await sampleModule(model, { ...options, allowUnmixed: true });
    const { draws: _draws, statistics: _statistics, ...figures } = samples;
    return { ...figures, [KEPT]: { samples, writing: { layout, statistics } } };
  },
  describe(result, _inputs, _options, draw) {
    const { tuning, warmup, thin, evaluations, seed, drawsPerChain } = result;
    const advice = hasDivergedOften(result)
      ? "Try --acceptance 0.95, or write a hierarchical model in its non-centred form."
      : remedyFor(result).replace(/longer\.$/, `longer, as with --draws ${4 * drawsPerChain} --warmup ${4 * warmup}.`);
    return [
      ...findings(result, advice),
      section("The run", [
        facts({
          sampler: listed(
            [...new Set(tuning.flat().map(({ sampler }) => sampler))].map((name) =>
              stepWords(tuning.flat().filter(({ sampler }) => sampler === name)),
            ),
          ),
          "warm-up": `${counted(warmup, "step")} in each chain`,
          kept: thin > 1 && `one step in ${grouped(thin)}`,
          "log density": evaluations > 0 && `found ${counted(evaluations, "time")}`,
          seed: String(seed),
        }),
      ]),
      pictures(result, (name) => result[KEPT].samples.draws[name], draw),
    ];
  },
  shortfall,
  output: {
    help: OUTPUT_HELP,
    write: ({ [KEPT]: { samples, writing } }, file) =>
      writeDraws(samples, { ...writing, separator: separatorFor(file) }),
  },
});

/** One kind of step, over all the chains. */
function stepWords(chains: Tuning[]): string {
  const average = (key: "acceptance" | "stepSize") =>
    chains.reduce((sum, each) => sum + (each[key] ?? Number.NaN), 0) / chains.length;
  const metrics = [...new Set(chains.flatMap(({ metric }) => metric ?? []))];
  const details = [
    metrics.length > 0 && `${metrics.sort().join(" or ")} metric`,
    average("stepSize") > 0 && `step size ${Number(average("stepSize").toPrecision(2))}`,
    average("acceptance") >= 0 && `acceptance ${average("acceptance").toFixed(2)}`,
  ].filter(Boolean);
  return details.length > 0 ? `${chains[0].sampler} (${details.join(", ")})` : chains[0].sampler;
}
