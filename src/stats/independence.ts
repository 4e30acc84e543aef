// Likelihood-ratio tests that groups share their outcomes' chances. Their p-values hold in sparse tables too, where
// the chi-square law of the textbook is far off.
import { progress, type Watched } from "../core/progress.js";
import type { Random } from "../random/generator.js";
import { dealingWork, dealTable, forEachCell, type Table, type VisitCell } from "./contingency.js";
import { chiSquareTail } from "./distributions.js";
import { mean, variance } from "./summary.js";

export interface Test {
  /** Twice the logarithm of the likelihood ratio, G². */
  statistic: number;
  degrees: number;
  /** What the statistic is on average by chance alone. In full tables that is `degrees`. */
  expected: number;
  /** `null` if the data leave nothing to test. */
  pValue: number | null;
}

/** With this expected count in each cell, the chi-square law holds. */
const FULL_CELL = 10;
/** Random tables take about a fifth of a second a test, if the fewest allow it. */
const [MOST_WORK, FEWEST, MOST] = [1e7, 4, 1000];
/** Once this many have reached the statistic, more would not change the verdict (Besag and Clifford 1991). */
const ENOUGH = 50;
/** A binomial variate takes about as long as dealing this many observations. */
const BINOMIAL_WORK = 40;
/** From this many random statistics on, their spread and their tail can be read from them. */
const MANY = 30;
/** The variance of a cell's part in G² is at most this many times its mean, whatever its expected count. */
const WIDEST = 2.2;

/** Tests that within each table the outcome does not depend on the group. */
export function independenceTest(all: readonly Table[], random: Random, watched: Watched = {}): Test {
  const tables = all.filter((table) => degreesOf(table) > 0);
  const [full, sparse] = [tables.filter(isFull), tables.filter((table) => !isFull(table))];
  const margins = sumOf(sparse, marginTerm);
  const work = sumOf(sparse, dealingWork);
  const fullDegrees = sumOf(full, degreesOf);
  let sum = 0;
  const add: VisitCell = (_row, _column, count) => {
    if (count > 1) sum += count * Math.log(count);
  };
  const replicate = () => {
    sum = margins;
    for (const table of sparse) dealTable(table, random, add);
    return 2 * sum;
  };
  const statistic = sumOf(tables, statisticOf);
  const degrees = sumOf(tables, degreesOf);
  if (degrees === 0) return { statistic: 0, degrees, expected: 0, pValue: null };
  if (sparse.length === 0) return { statistic, degrees, expected: degrees, pValue: chiSquareTail(statistic, degrees) };
  const withFull = () => replicate() + 2 * random.gamma(fullDegrees / 2);
  return { degrees, ...byChance(statistic, withFull, work, watched) };
}

/** Tests that each sample's `counts` came from its `chances`. */
export function fitTest(
  samples: { counts: number[]; chances: number[] }[],
  random: Random,
  watched: Watched = {},
): Test {
  const degrees = sumOf(samples, ({ chances }) => chances.filter((chance) => chance > 0).length - 1);
  const statisticWith = (countOf: (count: number, left: number, share: number) => number) =>
    sumOf(samples, ({ counts, chances }) => {
      const total = sumOf(counts, (count) => count);
      let [sum, left, rest] = [0, total, 1];
      for (const [at, chance] of chances.entries()) {
        const count = countOf(counts[at], left, chance < rest - 1e-15 ? chance / rest : 1);
        if (count > 0) sum += 2 * count * Math.log(count / (total * chance));
        [left, rest] = [left - count, rest - chance];
      }
      return sum;
    });
  const statistic = Math.max(
    0,
    statisticWith((count) => count),
  );
  if (statistic === Infinity || degrees === 0)
    return { statistic, degrees, expected: degrees, pValue: statistic === Infinity ? 0 : null };
  const replicate = () => statisticWith((_, left, share) => random.binomial(left, share));
  return { degrees, ...byChance(statistic, replicate, BINOMIAL_WORK * (degrees + samples.length), watched) };
}

/**
 * Judges a statistic like G² by its random `replicate`s, each of which costs `work`. Beyond the replicates, the tail
 * is that of a chi-square law with their first three moments.
 */
export function byChance(statistic: number, replicate: () => number, work: number, watched: Watched = {}) {
  const most = Math.max(FEWEST, Math.min(MOST, Math.floor(MOST_WORK / work)));
  const rounding = 1e-9 * (1 + statistic);
  const drawn: number[] = [];
  let reached = 0;
  while (drawn.length < most && reached < ENOUGH) {
    progress(watched, "testing", drawn.length, most);
    if (drawn[drawn.push(replicate()) - 1] >= statistic - rounding) reached++;
  }
  const [count, expected] = [drawn.length, mean(drawn)];
  const spread = (count >= MANY ? variance(drawn) : Math.max(variance(drawn), WIDEST * expected)) * (1 + 1 / count);
  if (spread <= rounding) return { statistic, expected, pValue: reached > 0 ? 1 : 1 / (count + 1) };
  const third = count >= MANY ? mean(drawn.map((value) => (value - expected) ** 3)) : 0;
  // A statistic that cannot be negative is at least as skewed as the chi-square law of its mean and variance.
  const scale = Math.max(third / (4 * spread), spread / (2 * expected));
  const degrees = spread / (2 * scale * scale);
  const tail = chiSquareTail((statistic - expected) / scale + degrees, degrees);
  return { statistic, expected, pValue: count >= MANY ? Math.max(tail, reached / count) : tail };
}

/** Holm's adjustment: with all of them judged at one level, that level bounds the chance of any false alarm. */
export function holm(pValues: readonly number[]): number[] {
  const adjusted = pValues.slice();
  let floor = 0;
  for (const [rank, at] of [...pValues.keys()].sort((a, b) => pValues[a] - pValues[b]).entries()) {
    floor = Math.max(floor, Math.min(1, (pValues.length - rank) * pValues[at]));
    adjusted[at] = floor;
  }
  return adjusted;
}

export function degreesOf({ groups, outcomes }: Table): number {
  return (groups.length - 1) * (outcomes.length - 1);
}

export function sumOf<Item>(items: readonly Item[], term: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + term(item), 0);
}

function statisticOf(table: Table): number {
  const { total, rowTotals, columnTotals } = table;
  let sum = 0;
  forEachCell(table, (row, column, count) => {
    sum += count * Math.log((count * total) / (rowTotals[row] * columnTotals[column]));
  });
  return Math.max(0, 2 * sum);
}

/** The part of G²/2 that the margins fix. */
function marginTerm({ total, rowTotals, columnTotals }: Table): number {
  const term = (count: number) => count * Math.log(count);
  return term(total) - sumOf(rowTotals, term) - sumOf(columnTotals, term);
}

function isFull({ total, rowTotals, columnTotals }: Table): boolean {
  const least = (totals: number[]) => totals.reduce((a, b) => Math.min(a, b));
  return least(rowTotals) * least(columnTotals) >= FULL_CELL * total;
}
