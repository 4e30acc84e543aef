import { InputError } from "../core/errors.js";
import { badValue, checkKeys, numberBetween, numberFrom } from "../core/options.js";

/** A rate that is `rates[i]` from `times[i]` up to `times[i + 1]`. With `repeat` it then starts over, for ever. */
export interface RateTable {
  times: ArrayLike<number>;
  rates: ArrayLike<number>;
  repeat?: boolean;
}

export interface Span {
  /** The default is 0, or where a table starts. */
  start?: number;
  /** How long the process is watched. The default is 1, or the rest of a table, or one repeat. */
  time?: number;
}

/** A rate over a window of time. */
export interface Intensity {
  start: number;
  end: number;
  /** The mean number of events in the window. */
  mean: number;
  /** The time by which this many events are expected. */
  timeOf(expected: number): number;
}

const LARGEST = 1e100;

export function intensityOf(rate: number | RateTable, span: Span): Intensity {
  const lengthOr = (usual: number) => numberBetween(span.time ?? usual, "time", 0, Infinity);
  const startOr = (usual: number) => numberFrom(span.start ?? usual, "start", -LARGEST, LARGEST);
  if (typeof rate !== "object") {
    if (!(rate >= 0 && rate <= LARGEST) || typeof rate !== "number")
      throw badValue(rate, "rate", "a rate of 0 or more");
    const [start, time] = [startOr(0), lengthOr(1)];
    return { start, end: start + time, mean: rate * time, timeOf: (expected) => start + expected / rate };
  }
  const { times, rates, repeat, sums } = checked(rate);
  const [first, last, total] = [times[0], times[rates.length], sums[rates.length]];
  const start = startOr(first);
  const end = start + lengthOr(repeat || start >= last ? last - first : last - start);
  if (!repeat && (start < first || end > last + 1e-12 * (last - first))) {
    const problem = `The rates run from ${first} to ${last}, and the window from ${start} to ${end}.`;
    throw new InputError("bad-option", problem, "Keep `start` and `time` within them, or go on with `repeat`.");
  }
  const expectedBy = (time: number) => {
    const rounds = repeat ? Math.floor((time - first) / (last - first)) : 0;
    const within = time - rounds * (last - first);
    const piece = lastAtMost(times, rates.length, within);
    return rounds * total + sums[piece] + rates[piece] * (within - times[piece]);
  };
  const before = expectedBy(start);
  const timeOf = (expected: number) => {
    const rounds = repeat ? Math.floor((before + expected) / total) : 0;
    const rest = before + expected - rounds * total;
    const piece = lastAtMost(sums, rates.length, rest);
    return rounds * (last - first) + times[piece] + (rates[piece] > 0 ? (rest - sums[piece]) / rates[piece] : 0);
  };
  return { start, end, mean: Math.max(0, expectedBy(end) - before), timeOf };
}

function checked(table: RateTable) {
  checkKeys("rate", table, ["times", "rates", "repeat"]);
  const { times, rates } = table;
  if (!(rates?.length > 0) || times?.length !== rates.length + 1) {
    throw new InputError("bad-shape", "The table of rates does not fit its times.", "Give one time more than rates.");
  }
  const sums = new Float64Array(times.length);
  for (let at = 0; at < rates.length; at++) {
    if (!(rates[at] >= 0 && rates[at] <= LARGEST))
      throw new InputError("bad-number", `The rate is ${rates[at]}.`, "Give 0 or more.", { row: at + 1 });
    if (!(times[at + 1] > times[at]) || !Number.isFinite(times[at + 1] - times[at])) {
      const problem = `The times do not run forward: ${times[at]} is followed by ${times[at + 1]}.`;
      throw new InputError("bad-number", problem, "List them in rising order.", { row: at + 1 });
    }
    sums[at + 1] = sums[at] + rates[at] * (times[at + 1] - times[at]);
  }
  return { ...table, sums };
}

/** The last of the first `count` rising values that is at most `value`; 0 if none is. */
function lastAtMost(values: ArrayLike<number>, count: number, value: number): number {
  let [low, high] = [0, count];
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if (values[middle] <= value) low = middle;
    else high = middle;
  }
  return low;
}
