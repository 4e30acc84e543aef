import { readAmount } from "../chain/amount.js";
import { placed } from "../chain/draft.js";
import { cleanLabel, repeatedLabel } from "../chain/names.js";
import { InputError } from "../core/errors.js";
import { type Labels, labelOf } from "../core/labels.js";
import { oneOf } from "../core/options.js";
import { counted, quote } from "../core/words.js";
import { doubles } from "../linalg/arithmetic.js";
import { cholesky } from "../linalg/cholesky.js";
import { type Dense, dense } from "../linalg/matrix.js";
import type { Random } from "../random/generator.js";

/** What each state shows. Every array has an item for each state, outermost. */
export type Emission = Categorical | Gaussian | Mixture | Poisson | Words | Custom | Given;

export interface Categorical {
  kind: "categorical";
  symbols: string[];
  probabilities: number[][];
}

/** With `variances` the columns are independent, given the state. */
export interface Gaussian {
  kind: "gaussian";
  means: number[][];
  variances?: number[][];
  covariances?: number[][][];
}

/** Gaussian components: by state, then by component. */
export interface Mixture {
  kind: "mixture";
  weights: number[][];
  means: number[][][];
  variances?: number[][][];
  covariances?: number[][][][];
}

/** Independent counts. */
export interface Poisson {
  kind: "poisson";
  rates: number[][];
}

/** An open vocabulary. A word that was never seen is judged by its ending, its beginning and its shape. */
export interface Words {
  kind: "words";
  /** The words seen with each state. */
  counts: WordCounts;
  /** For `tag`: the frequent words, in lower case, after which each state came. */
  after?: WordCounts;
}

export type WordCounts = [word: string, count: number][][];

/** An emission of your own. An observation is a number, a `Float64Array` of several, or a symbol. */
export interface Custom<Seen = never> {
  kind: "custom";
  /** It is not called for a step at which nothing was seen. */
  logDensity(observation: Seen, state: number): number;
  /** For `fit`: the emission that is likeliest when each observation counts for each state by its `weights`. */
  update?(observations: Seen[], weights: Float64Array[]): Custom<Seen>;
  /** For `simulate`. */
  sample?(state: number, random: Random): number | string | ArrayLike<number>;
}

/** Each observation is itself a row of log-densities, one for each state. */
export interface Given {
  kind: "given";
}

const KINDS = ["categorical", "gaussian", "mixture", "poisson", "words", "custom", "given"] as const;

/** As for a row of a rounded table. */
const MOST_SLACK = 0.0101;

/** A checked copy. */
export function checkEmission(given: unknown, states: Labels): Emission {
  const parts = (given ?? {}) as Record<string, unknown>;
  const kind = oneOf(parts.kind, "emission.kind", KINDS);
  const each = <T>(key: string, read: (item: unknown, state: number) => T): T[] =>
    listOf(parts[key], `The emission's ${quote(key)}`, states.size).map((item, state) => {
      try {
        return read(item, state);
      } catch (error) {
        throw placed(error, { row: labelOf(states, state) });
      }
    });
  // The first row sets the number of columns, and a single one needs no brackets.
  let columns: number | undefined;
  const row = (what: string) => (item: unknown) => {
    const values = numbersOf(typeof item === "number" ? [item] : item, what, columns);
    columns = values.length;
    return values;
  };
  const isFull = parts.covariances !== undefined;
  if ((kind === "gaussian" || kind === "mixture") && isFull === (parts.variances !== undefined)) {
    const problem = 'A Gaussian emission has either "variances" or "covariances".';
    throw new InputError("bad-shape", problem, "Give one of them.");
  }
  const variances = (item: unknown) => above(row("The variances")(item), "A variance", Number.MIN_VALUE);
  const covariance = (item: unknown) => checkCovariance(listOf(item, "A covariance", columns).map(row("Its row")));
  switch (kind) {
    case "categorical": {
      const symbols = distinct(listOf(parts.symbols, 'The emission\'s "symbols"').map(cleanLabel));
      const read = (item: unknown) => distributionOf(item, "The emission probabilities", symbols.length);
      return { kind, symbols, probabilities: each("probabilities", read) };
    }
    case "poisson":
      return { kind, rates: each("rates", (item) => above(row("The rates")(item), "A rate", 0)) };
    case "gaussian": {
      const means = each("means", row("The means"));
      if (isFull) return { kind, means, covariances: each("covariances", covariance) };
      return { kind, means, variances: each("variances", variances) };
    }
    case "mixture": {
      const count = (parts.weights as unknown[][] | undefined)?.[0]?.length;
      const weights = each("weights", (item) => distributionOf(item, "The weights", count));
      const nested = <T>(key: string, read: (item: unknown) => T) =>
        each(key, (item) => listOf(item, `The components' ${key}`, count).map(read));
      const means = nested("means", row("The means"));
      if (isFull) return { kind, weights, means, covariances: nested("covariances", covariance) };
      return { kind, weights, means, variances: nested("variances", variances) };
    }
    case "words": {
      const words = (item: unknown) => listOf(item, "The words of a state").map(countedWord);
      const orNone = (item: unknown) => ((item as unknown[])?.length === 0 ? [] : words(item));
      return {
        kind,
        counts: each("counts", words),
        ...(parts.after !== undefined && { after: each("after", orNone) }),
      };
    }
    case "custom":
      if (typeof parts.logDensity === "function") return given as Custom;
      throw new InputError("bad-shape", "A custom emission has no logDensity.", "Give it that function.");
    case "given":
      return { kind };
  }
}

/** Probabilities that sum to 1, or miss it by their rounding alone and are then rescaled. `what` starts a message. */
export function distributionOf(item: unknown, what: string, length?: number): number[] {
  const values = above(numbersOf(item, what, length), "A probability", 0);
  const total = doubles.sum(values);
  if (Math.abs(total - 1) <= 1e-13) return values;
  if (Math.abs(total - 1) <= 1e-6) return values.map((value) => value / total);
  const written = Array.from(item as unknown[], (cell) => (typeof cell === "number" ? String(cell) : cell));
  const places = written.reduce((most: number, cell) => Math.max(most, readAmount(cell).places), 0);
  const slack = 0.5 * 10 ** -places * values.filter(Boolean).length;
  if (Math.abs(total - 1) <= Math.min(slack, MOST_SLACK)) return values.map((value) => value / total);
  throw new InputError("bad-sum", `${what} sum to ${Number(total.toPrecision(6))}, not 1.`, "Make them sum to 1.");
}

/** The number of columns that an emission of numbers takes. */
export function widthOf(emission: Gaussian | Mixture | Poisson): number {
  if (emission.kind === "mixture") return emission.means[0][0].length;
  return (emission.kind === "poisson" ? emission.rates : emission.means)[0].length;
}

export function isNumeric(emission: Emission): emission is Gaussian | Mixture | Poisson {
  return emission.kind === "gaussian" || emission.kind === "mixture" || emission.kind === "poisson";
}

/** A single Gaussian as a mixture of one. So too counts, whose variance is their mean. */
export function asMixture(emission: Gaussian | Mixture | Poisson): Mixture {
  if (emission.kind === "mixture") return emission;
  const { means, variances, covariances }: Omit<Gaussian, "kind"> =
    emission.kind === "poisson" ? { means: emission.rates, variances: emission.rates } : emission;
  const alone = <T>(items: T[]) => items.map((item) => [item]);
  const spread = covariances ? { covariances: alone(covariances) } : { variances: alone(variances as number[][]) };
  return { kind: "mixture", weights: means.map(() => [1]), means: alone(means), ...spread };
}

/** The reverse of `asMixture`. */
export function fromMixture(mixture: Mixture, kind: "gaussian" | "mixture" | "poisson"): Gaussian | Mixture | Poisson {
  if (kind === "mixture") return mixture;
  const { means, variances, covariances } = mixture;
  const first = <T>(items: T[][]) => items.map(([item]) => item);
  if (kind === "poisson") return { kind, rates: first(means) };
  const spread = covariances ? { covariances: first(covariances) } : { variances: first(variances as number[][][]) };
  return { kind, means: first(means), ...spread };
}

/** Each state's mean and variance in each column. */
export function stateMoments(emission: Gaussian | Mixture | Poisson) {
  const { weights, means, variances, covariances } = asMixture(emission);
  return weights.map((shares, state) => {
    const average = (term: (part: number, column: number) => number) =>
      means[state][0].map((_, column) => shares.reduce((sum, share, part) => sum + share * term(part, column), 0));
    const mean = average((part, column) => means[state][part][column]);
    const own = (part: number, column: number) =>
      covariances?.[state][part][column][column] ?? (variances as number[][][])[state][part][column];
    return {
      mean,
      variance: average((part, column) => own(part, column) + (means[state][part][column] - mean[column]) ** 2),
    };
  });
}

export function squareOf(rows: number[][]): Dense {
  return dense(rows.length, rows.length, Float64Array.from(rows.flat()));
}

function checkCovariance(rows: number[][]): number[][] {
  const isEven = (value: number, i: number, j: number) =>
    Math.abs(value - rows[j][i]) <= 1e-9 * Math.sqrt(Math.abs(rows[i][i] * rows[j][j]));
  if (!rows.every((row, i) => row.every((value, j) => isEven(value, i, j))))
    throw new InputError("bad-number", "The covariance is not symmetric.", "Make each entry equal its mirror image.");
  if (cholesky(squareOf(rows))) return rows;
  const mend = "Make each variance positive, and the correlations weaker.";
  throw new InputError("bad-number", "The covariance is not positive definite.", mend);
}

function listOf(item: unknown, what: string, length?: number): unknown[] {
  const items = Array.isArray(item) || ArrayBuffer.isView(item) ? Array.from(item as unknown[]) : undefined;
  if (items?.length && items.length === (length ?? items.length)) return items;
  const found = items ? `a list of ${counted(items.length, "item")}` : item === undefined ? "missing" : "not a list";
  throw new InputError("bad-shape", `${what}: ${found}.`, `Give a list of ${length ?? "one or more"}.`);
}

function numbersOf(item: unknown, what: string, length?: number): number[] {
  return listOf(item, what, length).map((cell) => readAmount(cell).value);
}

function above(values: number[], what: string, least: number): number[] {
  const bad = values.find((value) => value < least);
  if (bad === undefined) return values;
  throw new InputError("bad-number", `${what} is ${bad}.`, least > 0 ? "Give more than 0." : "Give 0 or more.");
}

function distinct(symbols: string[]): string[] {
  const seen = new Set<string>();
  const repeated = symbols.find((symbol) => seen.size === seen.add(symbol).size);
  if (repeated !== undefined) throw repeatedLabel(repeated, "symbols");
  return symbols;
}

function countedWord(item: unknown): [string, number] {
  const [word, count] = listOf(item, "A word and its count", 2);
  return [cleanLabel(word), above([readAmount(count).value], "A count", Number.MIN_VALUE)[0]];
}
