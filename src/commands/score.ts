import type { Chain } from "../chain/model.js";
import { InputError } from "../core/errors.js";
import { labelOf } from "../core/labels.js";
import { counted } from "../core/words.js";
import { shapedAs } from "../estimate/merge.js";
import { type Scores, score } from "../estimate/score.js";
import { readChain } from "../io/read.js";
import { separatorFor } from "../io/source.js";
import { writeRecords } from "../io/write-csv.js";
import { amount, amounts, type Blocks, count, counts, facts, note, section, table, texts } from "../report/blocks.js";
import { command, type Input, optionFile, type Pictures } from "./command.js";
import { logFile, openAll } from "./log-input.js";
import { flag, number } from "./option.js";
import { roughly } from "./test-report.js";

const [MOST_SHOWN, MOST_POINTS] = [10, 400];

/** The options of reading are the log's, and several of them have other meanings for a model. */
const modelFile: Input<Chain> = {
  help: "a model saved by fit, or any other model file",
  options: { normalize: flag("divide each row of a model by its sum, as for counts") },
  async read([argument], { normalize }, open) {
    const { chain, notes } = await readChain(await open(argument), { normalize: normalize as boolean | undefined });
    return { value: chain as Chain, notes };
  },
};

/** The log, cut into visits and bands as the model's own was. */
const alikeLog: typeof logFile = {
  ...logFile,
  async read(words, given, open, earlier) {
    // Standard input can be opened only once.
    const sources = await openAll(words, open);
    const read = (isTimed: boolean) =>
      logFile.read(
        words,
        shapedAs(earlier.model as Chain, given, isTimed),
        async (word) => sources[words.indexOf(word)],
        earlier,
      );
    return read(true).catch((error) => {
      if (error instanceof InputError && error.problem.includes("needs times")) return read(false);
      throw error;
    });
  },
};

export default command({
  summary: "how likely each sequence is: find the odd ones, or classify by log odds",
  examples: ["score examples/cpg-island.csv examples/made-up.fa --against examples/cpg-background.csv"],
  inputs: {
    model: modelFile,
    log: alikeLog,
    against: optionFile("against", "another model, for the log odds of the first against it", modelFile),
  },
  options: {
    window: number("score each run of this many moves by itself", "W"),
    damping: number("follow the models with probability L, else jump uniformly", "L"),
  },
  run: ({ model, log, against }, { window, damping }) => score(model, log, { against, window, damping }),
  describe: (result, _inputs, { window }, draw) => {
    const noun = window === undefined ? "sequence" : "window";
    return [
      facts({
        [`${noun}s`]: count(result.sequences.size),
        moves: count(Math.round(result.total.transitions)),
        "log-likelihood": amount(result.total.logLikelihood),
        perplexity: amount(result.total.perplexity),
      }),
      ...(result.logOdds ? oddsBlocks(result, result.logOdds, noun, draw) : oddBlocks(result, noun, draw)),
    ];
  },
  output: {
    help: "write every score to a .csv or .tsv file",
    write({ sequences, transitions, logLikelihood, oddness, unseen, rarest, logOdds }: Scores, file) {
      const columns = Object.entries({
        transitions,
        logLikelihood,
        oddness,
        unseen,
        rarest,
        ...(logOdds && { logOdds }),
      });
      const rows = rarest.map((_, row) => [labelOf(sequences, row), ...columns.map(([, values]) => values[row])]);
      return writeRecords(["sequence", ...columns.map(([name]) => name)], rows, separatorFor(file));
    },
  },
});

function oddBlocks(result: Scores, noun: string, draw?: Pictures): Blocks {
  const { sequences, oddness, unseen } = result;
  const columns = {
    moves: counts(result.transitions),
    "log-likelihood": amounts(result.logLikelihood),
    oddness: roughly(oddness, 3),
    unseen: unseen.some(Boolean) && counts(unseen),
    "least likely move": texts(result.rarest),
  };
  return [
    section("The oddest", [
      profile(sequences, oddness, noun, "oddness", draw),
      table(sequences, columns, { head: noun, rankBy: "oddness", most: MOST_SHOWN }),
      note(
        `Oddness is by how many standard deviations a ${noun} is less likely than the model expects. `,
        "In a short one, a single rare move makes it large.",
      ),
    ]),
  ];
}

function oddsBlocks(
  { sequences, transitions, stretches = [] }: Scores,
  logOdds: Float64Array,
  noun: string,
  draw?: Pictures,
) {
  const share = (holds: (odds: number) => boolean) => counted(logOdds.filter(holds).length, noun);
  const columns = {
    moves: counts(transitions),
    "log odds": amounts(logOdds),
    "bits a move": roughly(
      logOdds.map((odds, row) => odds / Math.LN2 / transitions[row]),
      3,
    ),
    likelier: texts(Array.from(logOdds, (odds) => (odds > 0 ? "first" : odds < 0 ? "second" : "neither"))),
  };
  const parts = {
    start: counts(stretches.map(({ start }) => start)),
    end: counts(stretches.map(({ end }) => end)),
    "log odds": amounts(stretches.map((stretch) => stretch.logOdds)),
  };
  const rows = { size: stretches.length, names: stretches.map(({ sequence }) => sequence) };
  return [
    section("The first model against the second", [
      note(`The first is likelier for ${share((odds) => odds > 0)}, and the second for ${share((odds) => odds < 0)}.`),
      profile(sequences, logOdds, noun, "log odds", draw),
      table(sequences, columns, { head: noun, rankBy: "log odds", most: MOST_SHOWN }),
    ]),
    section("Stretches that favour the first beyond chance", [
      stretches.length > 0 && table(rows, parts, { head: "sequence", rankBy: "log odds" }),
    ]),
  ];
}

/** Sequences as bars, or windows in their order. Of more than can be drawn, each point is the highest of its neighbours. */
function profile(
  sequences: Scores["sequences"],
  values: Float64Array,
  noun: string,
  y: string,
  draw?: Pictures,
): Blocks[number] {
  if (!draw || noun !== "window" || values.length < 2)
    return draw?.barsFigure(sequences, values, { title: `By ${noun}`, x: y }, { signed: y === "oddness" });
  const span = Math.ceil(values.length / MOST_POINTS);
  const x = Array.from({ length: Math.ceil(values.length / span) }, (_, at) => at * span + 1);
  const highest = x.map((first) => values.subarray(first - 1, first - 1 + span).reduce((a, b) => Math.max(a, b)));
  const words = { title: "Window by window", x: noun, y, note: span > 1 ? `The highest of each ${span}.` : undefined };
  return { kind: "series", words, x, lines: [{ label: "", values: highest }] };
}
