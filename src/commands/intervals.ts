// Intervals for any command that names its `figures`: it is run again on random chains that fit the model's counts.
import { type Chain, inDoubles } from "../chain/model.js";
import { InputError } from "../core/errors.js";
import type { Progress, Watched } from "../core/progress.js";
import { counted, grouped } from "../core/words.js";
import { affordableDraws, MOST_AFFORDABLE, type UncertaintyOptions, uncertainty } from "../estimate/uncertainty.js";
import { type Blocks, note } from "../report/blocks.js";
import { withIntervals } from "../report/intervals.js";
import { leastDraws, levelOf } from "../stats/intervals.js";
import { readNumbers } from "../stats/numbers-in.js";
import type { Command, Fitted, Pictures } from "./command.js";

type Members = Record<string, unknown>;

/** The clock decides only whether to give up, and not before the code has warmed up. */
const [BUDGET_SECONDS, TRIAL_SECONDS] = [10, 1];

export interface Job {
  command: Command;
  inputs: Members;
  options: Members;
  /** The input that carries counts, by its name. */
  fitted: [string, Fitted<unknown>];
}

export interface Added {
  /** For the result. Each figure has `{ lower, upper }` under its own name. */
  intervals?: object;
  notes: string[];
  /** The command's blocks, with the intervals in them. */
  mergeInto?(blocks: Blocks, draw?: Pictures): Blocks;
}

export function intervalsFor(job: Job, result: object, given: UncertaintyOptions): Added {
  const { command, inputs, fitted } = job;
  const [name, { chain, derive }] = fitted;
  const figures = command.figures as NonNullable<Command["figures"]>;
  const { names, options: steady } = "call" in figures ? figures(result) : { names: figures, options: {} };
  if (names.length === 0) return { notes: [] };
  const usual = affordableDraws(chain);
  const least = leastDraws(levelOf(given.level), 2);
  const leftOut = (cause: string) => ({
    notes: [`Intervals are left out, as ${cause}. \`draws: ${Math.max(least, 200)}\` asks for them all the same.`],
  });
  if (given.draws === undefined && !usual)
    return leftOut(`the model has over ${grouped(MOST_AFFORDABLE)} states and moves`);

  const options = { ...job.options, ...steady, ...("explain" in job.options && { explain: undefined }) };
  let plain: Members | undefined;
  const question = (drawn: Chain) => {
    const answer = command.run({ ...inputs, [name]: derive(drawn) }, options) as Members;
    plain ??= answer;
    return names.map((path) => valueAt(answer, path));
  };
  try {
    const { lower, upper, level, draws, seed } = uncertainty(inDoubles(chain), question, {
      ...given,
      draws: given.draws ?? Math.max(least, usual as number),
      onProgress: given.draws === undefined ? timed(given) : given.onProgress,
    });
    const known = [...names.keys()].filter((at) => lower[at] !== undefined && lower[at] !== null);
    const filled = (base: Members, figure: (at: number) => unknown) =>
      known.reduce((whole, at) => withValue(whole, names[at], figure(at)), base);
    const mergeInto = (blocks: Blocks, draw?: Pictures) => {
      const [low, high] = [lower, upper].map((ends) =>
        command.describe(
          filled(plain as Members, (at) => ends[at]),
          inputs,
          options,
          draw && uncut(draw),
        ),
      );
      const remark = haveNoWidth(lower, upper) ? SETTLED : method(chain, level, draws);
      return [...withIntervals(blocks, low, high, level), note(remark)];
    };
    const ends = filled({}, (at) => ({ lower: lower[at], upper: upper[at] }));
    return { intervals: { level, draws, seed, ...ends }, notes: caveats(chain), mergeInto };
  } catch (error) {
    if (error instanceof TooSlow) return leftOut(`they would take over ${BUDGET_SECONDS} seconds`);
    if (given.draws !== undefined || !(error instanceof InputError) || error.code !== "too-large") throw error;
    return { notes: [`Intervals are left out. ${error.message}`] };
  }
}

const SETTLED = "There are no intervals to show: every draw from the counts gave this same answer.";

function haveNoWidth(lower: unknown, upper: unknown): boolean {
  const [lows, highs]: number[][] = [[], []];
  readNumbers(lower, lower, (value) => lows.push(value));
  readNumbers(lower, upper, (value) => highs.push(value));
  return lows.every((value, at) => value === highs[at]);
}

class TooSlow extends Error {}

function timed({ onProgress }: Watched): (progress: Progress) => void {
  // The processor's time, which a busy machine does not stretch.
  const started = process.cpuUsage();
  return (progress) => {
    const seconds = process.cpuUsage(started).user / 1e6;
    if (seconds > TRIAL_SECONDS && seconds * (progress.total as number) > BUDGET_SECONDS * (progress.done + 1))
      throw new TooSlow();
    onProgress?.(progress);
  };
}

function method({ counts }: Fitted<unknown>["chain"], level: number, draws: number): string {
  const moves = Math.round(counts?.values.reduce((sum, count) => sum + count, 0) ?? 0);
  return `The ${Number((100 * level).toPrecision(12))}% intervals show what ${counted(moves, "counted move")} leave uncertain, by ${counted(draws, "draw")}.`;
}

function caveats({ counts }: Fitted<unknown>["chain"]): string[] {
  return counts?.values.every(Number.isInteger)
    ? []
    : [
        "The intervals take each weight for that many observed moves, so they hold only if the weights are such counts.",
      ];
}

/** The ends need no picture that costs solves, and must keep every bar that the answer's picture may have. */
function uncut(draw: Pictures): Pictures {
  return {
    ...draw,
    overview: () => undefined,
    extra: () => undefined,
    barsFigure: (states, values, words) => draw.barsFigure(states, values, words, { most: Infinity }),
  };
}

function valueAt(result: Members, path: string): unknown {
  return path.split(".").reduce<unknown>((value, key) => (value as Members | undefined)?.[key], result);
}

function withValue(whole: Members, path: string, value: unknown): Members {
  const [key, ...rest] = path.split(".");
  return { ...whole, [key]: rest.length > 0 ? withValue((whole[key] ?? {}) as Members, rest.join("."), value) : value };
}
