import type { SeenNumbers } from "./observations.js";

/** The columns that are seen at the steps with one pattern of gaps, and the patterns that have one more gap after its last. */
interface Pattern {
  columns?: number[];
  further: Pattern[];
}

/** Gives the columns that are not missing at a step. Steps with the same gaps get the same array. */
export function columnsSeen({ values, width }: SeenNumbers): (step: number) => readonly number[] {
  const whole: Pattern = { further: [] };
  const listed = (step: number) => [...Array(width).keys()].filter((at) => !Number.isNaN(values[step * width + at]));
  return (step) => {
    let pattern = whole;
    for (let column = 0; column < width; column++) {
      if (!Number.isNaN(values[step * width + column])) continue;
      pattern.further[column] ??= { further: [] };
      pattern = pattern.further[column];
    }
    pattern.columns ??= listed(step);
    return pattern.columns;
  };
}
