import { asChain, type Model } from "../chain/build.js";
import { InputError } from "../core/errors.js";
import { type Labels, labelOf } from "../core/labels.js";
import { checkKeys, numberFrom, wholeNumber } from "../core/options.js";
import { counted, listed, quote } from "../core/words.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { isLog, type Log } from "./log.js";
import { shapedAs } from "./merge.js";
import { asLog, OBSERVATION_KEYS, type ObservationOptions, type Observations } from "./observations.js";
import { type Stretch, StretchFinder } from "./stretches.js";
import { surprises } from "./surprise.js";

export interface ScoreOptions extends ObservationOptions {
  /** Another model, for the log odds of the first against it. */
  against?: Model<Scalar>;
  /** Score each run of this many moves by itself. */
  window?: number;
  /** Mix each model's chances with a uniform jump, as {@link damp} does. */
  damping?: number;
}

/** Each array has an entry for each of `sequences`. */
export interface Scores {
  /** The ids, and with `window` the places of the first and last events, as in `chr1 101-201`. */
  sequences: Labels;
  transitions: Float64Array;
  /** Natural, given the first `order` states. */
  logLikelihood: Float64Array;
  /** By how many standard deviations the sequence is less likely than the model expects of one through these states. */
  oddness: Float64Array;
  /** How many of its moves the model never saw, or gives no chance. */
  unseen: Float64Array;
  /** Its least likely move. */
  rarest: string[];
  /** With `against`: natural, and above 0 where the first model is the likelier. */
  logOdds?: Float64Array;
  /** With `against`: the parts of sequences that favour the first model by more than chance would anywhere. */
  stretches?: Stretch[];
  /** Over all, with each move counted by its weight. */
  total: { transitions: number; logLikelihood: number; perplexity: number };
  notes: string[];
}

/** Sums that differ by less than this a move are equal but for rounding. */
const ROUNDING = 1e-12;

/**
 * How likely each sequence is under a model, to find the odd ones, or with `against` to tell which of two models it
 * came from. A model with counts gives a move that it never saw the chance `1 / (states · (count + 1))`.
 *
 * @example
 * const [sticky, fair] = [{ H: { H: 0.9, T: 0.1 }, T: { H: 0.1, T: 0.9 } }, { H: { H: 0.5, T: 0.5 }, T: { H: 0.5, T: 0.5 } }];
 * score(sticky, [[..."HHH"], [..."HT"]], { against: fair }).logOdds; // => [2 * Math.log(1.8), Math.log(0.2)]
 *
 * @throws {InputError} if the model knows none of the states.
 */
export function score(model: Model<Scalar>, data: Observations, options: ScoreOptions = {}): Scores {
  checkKeys("score", options, [...OBSERVATION_KEYS, "against", "window", "damping"]);
  const window = options.window === undefined ? Infinity : wholeNumber(options.window, "window", 1);
  const damping = numberFrom(options.damping ?? 1, "damping", 0, 1);
  const isTimed = (options.time ?? "time") in Object((data as ArrayLike<unknown>)?.[0]);
  const log = asLog(data, isLog(data) ? options : shapedAs(asChain(model), options, isTimed));
  const own = surprises(model, log, damping);
  const other = options.against && surprises(options.against, log, damping);
  const reach = Math.max(own.reach, other?.reach ?? 0);
  const finder = other && new StretchFinder(log.values.length);
  const rows: Row[] = [];
  const total = { transitions: 0, logLikelihood: 0 };
  forEachId(log, (id, sequences) => {
    const opened = () => rows[rows.push(emptyRow(id)) - 1];
    let row = opened();
    for (const { first, end, shift } of sequences) {
      for (let place = first + reach; place < end; place++) {
        if (row.transitions === window) row = opened();
        const { value, mean, variance, isUnseen } = own.at(place);
        row.start ||= place - 1 + shift;
        row.end = place + shift;
        row.transitions++;
        row.surprise += value;
        row.excess += value - mean;
        row.variance += variance;
        row.unseen += Number(isUnseen);
        if (value > row.most) [row.most, row.rarest] = [value, place];
        total.transitions += log.weights?.[place - 1] ?? 1;
        total.logLikelihood -= (log.weights?.[place - 1] ?? 1) * value || 0;
        if (!other) continue;
        const odds = other.at(place).value - value;
        row.logOdds += odds;
        finder?.add(id, row.end, odds);
      }
      finder?.close();
    }
  });
  if (!rows.some(({ transitions }) => transitions > 0)) {
    const problem = `There is no move to score: no sequence has ${reach + 1} events in a row.`;
    throw new InputError("bad-shape", problem, "Check `id` and `step`, or give longer sequences.");
  }
  const column = (value: (row: Row) => number) => Float64Array.from(rows, value);
  const stateAt = (place: number) => labelOf(log.states, log.values[place]);
  const names = rows.map(({ id, start, end }) => (window < Infinity ? `${id} ${start}-${end}` : id));
  const unknown = [...new Set([...own.unknown, ...(other?.unknown ?? [])])];
  const notes = data === log ? [] : [...(log.notes ?? [])];
  if (unknown.length > 0)
    notes.push(
      `Moves to and from ${counted(unknown.length, "state")} that a model lacks count as unseen: ${listed(unknown.map(quote))}.`,
    );
  if (total.logLikelihood === -Infinity)
    notes.push("Some moves have no chance under the model; `damping` gives them one.");
  return {
    sequences: { size: rows.length, names },
    transitions: column(({ transitions }) => transitions),
    logLikelihood: column(({ surprise }) => 0 - surprise),
    oddness: column(({ excess, variance, transitions }) =>
      Math.abs(excess) <= ROUNDING * transitions ? 0 : excess / Math.sqrt(variance),
    ),
    unseen: column(({ unseen }) => unseen),
    rarest: rows.map(({ rarest }) => (rarest < 0 ? "" : `${stateAt(rarest - own.lag)} → ${stateAt(rarest)}`)),
    ...(finder && { logOdds: column(({ logOdds }) => logOdds), stretches: finder.stretches }),
    total: { ...total, perplexity: Math.exp(-total.logLikelihood / total.transitions) },
    notes,
  };
}

type Row = ReturnType<typeof emptyRow>;

function emptyRow(id: string) {
  return {
    id,
    start: 0,
    end: 0,
    transitions: 0,
    surprise: 0,
    excess: 0,
    variance: 0,
    unseen: 0,
    logOdds: 0,
    most: -1,
    rarest: -1,
  };
}

/** `shift` turns a place in `values` into the event's number, from 1, among those of its id. */
function forEachId(
  { ends, ids, offsets }: Log,
  visit: (id: string, sequences: { first: number; end: number; shift: number }[]) => void,
): void {
  let sequences: Parameters<typeof visit>[1] = [];
  for (let sequence = 0, first = 0; sequence < ends.length; first = ends[sequence++]) {
    sequences.push({
      first,
      end: ends[sequence],
      shift: offsets ? offsets[sequence] + 1 - first : (sequences[0]?.shift ?? 1 - first),
    });
    if (sequence + 1 < ends.length && ids?.codes[sequence + 1] === ids?.codes[sequence]) continue;
    visit(ids ? labelOf(ids.labels, ids.codes[sequence]) : "all", sequences);
    sequences = [];
  }
}
