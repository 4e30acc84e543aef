import { counted } from "../core/words.js";
import { dense } from "../linalg/matrix.js";
import type { RateEstimate } from "../poisson/fit.js";
import type { Arrivals } from "../poisson/simulate.js";
import type { Series } from "./figure.js";
import { seriesFigure } from "./figures.js";

const [MOST_PATHS, POINTS] = [5, 400];

/** How many events each of the first paths has had by each time. */
export function arrivalsFigure(paths: Arrivals[], start: number, end: number, x: string): Series {
  const times = Array.from({ length: POINTS }, (_, at) => start + ((end - start) * at) / (POINTS - 1));
  const lines = paths.slice(0, MOST_PATHS).map((path) => {
    let count = 0;
    const values = times.map((time) => {
      while (path.times[count] <= time) count++;
      return count;
    });
    return { label: "", values };
  });
  const note = paths.length > MOST_PATHS ? `The first ${MOST_PATHS} of ${counted(paths.length, "path")}.` : undefined;
  return { kind: "series", words: { title: "Events so far", x, y: "events", note }, x: times, lines };
}

/** Each period's rate and interval, at its middle. */
export function ratesFigure(periods: (RateEstimate & { start: number; end: number })[], x: string, y: string): Series {
  const values = Float64Array.from(periods.flatMap(({ rate, lower, upper }) => [rate, lower, upper]));
  const middles = periods.map(({ start, end }) => (start + end) / 2);
  const columns = { size: 3, names: ["rate", "lower", "upper"] };
  return seriesFigure(middles, columns, dense(periods.length, 3, values), { title: "Rate in each period", x, y });
}

export function gapsFigure({ expected, observed }: { expected: number[]; observed: number[] }): Series {
  const words = {
    title: "Quantiles of the gaps, in mean gaps",
    x: "in a Poisson process",
    y: "observed",
    key: "equal",
  };
  return { kind: "series", words, x: expected, lines: [{ label: "", values: observed }], reference: expected };
}
