// What the tests found, in plain words.
import { counted, quote } from "../../core/words.js";
import type { Assumption, Check } from "./check.js";
import type { Example } from "./difference.js";

export interface Verdict {
  /** `nearly-markov`: the departures are beyond chance, but small. `untested`: the log cannot show a longer memory. */
  verdict: "markov" | "nearly-markov" | "not-markov" | "untested";
  /** The verdict as a sentence. */
  summary: string;
  /** What was found, and what to do about it. */
  findings: string[];
}

/** A departure that explains less of a move's surprise than this is small. */
const SLIGHT = 0.01;
/** With fewer moves than this for each degree of freedom, a test sees only gross departures. */
const FEW = 20;

export function verdictOf(result: Omit<Check, keyof Verdict>): Verdict {
  const { tests, order, transitions, orders } = result;
  const rejected = tests.filter((test) => test.rejected);
  // Of each kind, the test that explains most speaks for the others.
  const leading = rejected
    .toSorted((a, b) => b.effect - a.effect)
    .filter((test, at, all) => all.findIndex(({ kind }) => kind === test.kind) === at);
  const findings = leading.map((test) => findingOf(test, order, result.sequences === 1));
  if (leading.length > 0) {
    return leading[0].effect < SLIGHT
      ? {
          verdict: "nearly-markov",
          summary: `A first-order Markov chain is close, but not exact: the departures are beyond chance, but none explains ${percent(SLIGHT)} of what it leaves uncertain.`,
          findings,
        }
      : { verdict: "not-markov", summary: "A first-order Markov chain does not describe this log.", findings };
  }
  const memory = tests.find(({ kind }) => kind === "order");
  if (!memory && orders.length < 3) {
    const summary = "The log cannot show whether it is Markov, as no sequence has three states in a row.";
    return { verdict: "untested", summary, findings };
  }
  if (order.likelihoodRatio === 0 && orders[1].pValue !== null)
    findings.push("Not even the present state is seen to matter: independent draws would do as well.");
  if (transitions < FEW * Math.max(5, memory?.degrees ?? 0))
    findings.push(`With ${counted(transitions, "move")} among these states, only a gross departure would show.`);
  const least = Math.min(...tests.map(({ pValue }) => pValue));
  if (least <= result.significance)
    findings.push(
      `One test alone has p = ${least.toPrecision(2)}, but among ${counted(tests.length, "test")} that may be chance.`,
    );
  if (!memory) findings.push("No state was both reached and left in two ways, so a longer memory could not show.");
  const summary = "Nothing in this log speaks against a first-order Markov chain.";
  return { verdict: tests.length > 0 ? "markov" : "untested", summary, findings };
}

export function assumptionName({ kind, steps }: Pick<Assumption, "kind" | "steps">): string {
  return {
    order: `order ${steps} adds nothing`,
    "chapman-kolmogorov": `${steps} steps are twice ${(steps as number) / 2}`,
    time: "alike over time",
    position: "alike along a sequence",
    segments: "alike in all segments",
  }[kind];
}

function findingOf({ kind, steps, example }: Assumption, order: Check["order"], isSingle: boolean): string {
  const { after, among, next, observed, expected, count } = example as Example;
  const past = (states: string[]) => states.map(quote).join(", ");
  const share = `${percent(observed)} of ${counted(count, "case")}`;
  const overall = `the next after ${past(after)} is ${quote(next)} in ${share}, against ${percent(expected)} overall.`;
  switch (kind) {
    case "order": {
      const advice =
        order.heldOut > 1
          ? `A model of order ${order.heldOut} predicts held-out moves best.`
          : "Still, no higher order predicts held-out moves better.";
      return `The past matters beyond the present state. After ${past(after)} the next is ${quote(next)} in ${share}, against ${percent(expected)} after ${past(after.slice(1))} in general. ${advice}`;
    }
    case "chapman-kolmogorov":
      return `Forecasts drift. ${steps} steps after ${past(after)} the state is ${quote(next)} in ${share}, where two moves of ${counted((steps as number) / 2, "step")} give ${percent(expected)}.`;
    case "time":
      return `The chances change over time: ${among}, ${overall} Fit the periods apart, as a schedule, or only the latest.`;
    case "position":
      return `The chances change along a sequence: ${among}, ${overall} ${isSingle ? "Fit its parts apart." : "Age may matter, or the sequences may be of several kinds."}`;
    case "segments":
      return `The segments differ: in ${quote(among as string)}, ${overall} Fit a model to each.`;
  }
}

function percent(share: number): string {
  const digits = share > 0.99 && share < 1 ? 1 - Math.floor(Math.log10(1 - share)) : 2;
  return `${Number((100 * share).toPrecision(digits))}%`;
}
