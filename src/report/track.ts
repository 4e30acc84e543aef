import type { Series } from "./figure.js";

const MOST_POINTS = 600;
/** A normal variable lies within this many deviations of its mean 95 times in 100. */
const DEVIATIONS = 1.959964;

/** Observations as dots, and an estimate of them as a line in its band. What `at` leaves undefined is not drawn. */
export function trackFigure(
  steps: number,
  index: { name: string; values: readonly string[] } | undefined,
  name: string,
  at: (step: number) => { seen?: number; mean?: number; variance?: number },
  firstStep = 0,
): Series {
  const stride = Math.ceil(steps / MOST_POINTS);
  const drawn = Array.from({ length: Math.ceil(steps / stride) }, (_, point) => point * stride);
  const places = drawn.map((step) => Number(index?.values[step]));
  const isIndexed = places.every((place, point) => place > (places[point - 1] ?? -Infinity));
  const points = drawn.map(at);
  const edge = (side: number) =>
    points.map(({ mean = Number.NaN, variance = 0 }) => mean + side * DEVIATIONS * Math.sqrt(variance));
  return {
    kind: "series",
    words: {
      title: `${name}: observed and estimated`,
      x: (isIndexed && index?.name) || "step",
      y: name,
      interval: "95% interval",
      note: stride > 1 ? `One step in ${stride} is drawn.` : undefined,
    },
    x: isIndexed ? places : drawn.map((step) => firstStep + step),
    lines: [
      { label: "estimate", values: edge(0), lower: edge(-1), upper: edge(1) },
      { label: "observed", values: points.map(({ seen = Number.NaN }) => seen), dots: true },
    ],
    look: "trace",
  };
}
