import type { Watched } from "../../core/progress.js";
import type { Random } from "../../random/generator.js";
import { forEachCell, type Observations, tablesOf } from "../../stats/contingency.js";
import { independenceTest, type Test } from "../../stats/independence.js";

/** The move whose count is furthest from what a test expects. */
export interface Example {
  /** The states before it, oldest first. */
  after: string[];
  /** The period or the segment, in a test of those. */
  among?: string;
  next: string;
  /** Its share of the `count` such cases, and the share that was expected. */
  observed: number;
  expected: number;
  count: number;
}

export interface Difference extends Omit<Test, "degrees"> {
  /** `null` where the statistic has no chi-square law even in a long log. */
  degrees: number | null;
  example?: Example;
}

/** A count's part in G²/2, which unlike `count · ln(count / expected)` is never negative. */
export function deviance(count: number, expected: number): number {
  return count * Math.log(count / expected) - count + expected;
}

/** Tests that the groups move alike in each stratum. `named` puts a stratum, a group and an outcome into words. */
export function groupDifference(
  observations: Observations,
  named: (stratum: number, group: number, outcome: number) => Pick<Example, "after" | "among" | "next">,
  random: Random,
  watched: Watched,
): Difference & Test {
  const tables = tablesOf(observations);
  let widest = 0;
  let example = (): Example | undefined => undefined;
  for (const table of tables) {
    const { stratum, groups, outcomes, rowTotals, columnTotals, total } = table;
    forEachCell(table, (row, column, seen) => {
      const [count, expected] = [rowTotals[row], columnTotals[column] / total];
      if (deviance(seen, count * expected) <= widest) return;
      widest = deviance(seen, count * expected);
      example = () => ({ ...named(stratum, groups[row], outcomes[column]), observed: seen / count, expected, count });
    });
  }
  return { ...independenceTest(tables, random, watched), example: example() };
}
