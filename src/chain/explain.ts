import { InputError } from "../core/errors.js";
import { indicesWhere, labelOf, labelsOf } from "../core/labels.js";
import { LANGUAGES, type Language } from "../core/language.js";
import { checkKeys, oneOf } from "../core/options.js";
import { divide, type Fraction, multiply, ONE, ZERO } from "../exact/fraction.js";
import { groupAt, groupCount } from "../graph/graph.js";
import { rationals } from "../linalg/arithmetic.js";
import { entryAt, rowSums } from "../linalg/matrix.js";
import { type Solved, solveExactly } from "../linalg/solver/exact.js";
import type { Side } from "../linalg/solver/system.js";
import { STEP_WORDS, type StepWords } from "./explain-words.js";
import { type Chain, fieldOf, transitionMatrix } from "./model.js";
import { isOpen, isSure, passageOf, type TargetOptions } from "./passage.js";
import { structureOf } from "./structure.js";

/** A product of numbers, and perhaps of one unknown such as `π(sunny)`. */
export interface Term {
  factors: Fraction[];
  unknown?: { symbol: string; state: string };
}

/** Sums of terms that are all equal. */
export type Line = Term[][];

export interface Step {
  kind: "equation" | "eliminate" | "substitute" | "normalize" | "check" | "remark";
  text: string;
  lines: Line[];
}

/** A worked solution is for reading, and this many states already fill pages. */
export const MOST_EXPLAINED = 12;

/**
 * The worked solution of a small exact chain: of its stationary distributions, or with `to` or `avoid` of its hitting
 * probabilities and mean times. The steps are those that the exact solver takes; `renderSteps` in `ergodic/report` typesets them.
 * Their sentences are in English, or with `"zh"` in Chinese.
 *
 * @example
 * explain(exactChain([[0.5, 0.5], [0.25, 0.75]])).map((step) => step.kind); // => ["equation", "remark", "eliminate", "normalize", "check"]
 *
 * @throws {InputError} past 12 states, or if the chain is not exact.
 */
export function explain(chain: Chain<Fraction>, options?: TargetOptions, language: Language = "en"): Step[] {
  const words = STEP_WORDS[oneOf(language, "language", LANGUAGES)];
  if (options) checkKeys("explain", options, ["to", "avoid"]);
  if (!chain?.moves || !fieldOf(chain).exact) {
    throw new InputError(
      "not-applicable",
      "A worked solution needs a chain in fractions.",
      "Build it with exactChain().",
    );
  }
  if (chain.states.size > MOST_EXPLAINED) {
    const problem = `A worked solution is limited to ${MOST_EXPLAINED} states, and this chain has ${chain.states.size}.`;
    throw new InputError("too-large", problem, "Use `exact` for the fractions alone.");
  }
  if (options) return explainPassage(chain, options, words);
  const { closed } = structureOf(chain);
  const transient = indicesWhere(chain.states.size, (state) => !closed.members.includes(state));
  const steps = transient.length > 0 ? [remark(words.transient(labelsOf(chain.states, transient)))] : [];
  for (let group = 0; group < groupCount(closed); group++) {
    const members = groupAt(closed, group);
    if (members.length === 1) steps.push(remark(words.absorbing(labelsOf(chain.states, members))));
    else {
      if (groupCount(closed) > 1) steps.push(remark(words.closed(labelsOf(chain.states, members))));
      steps.push(...explainBalance(chain, members, words));
    }
  }
  return steps;
}

function explainBalance(chain: Chain<Fraction>, members: Int32Array, words: StepWords): Step[] {
  const matrix = transitionMatrix(chain);
  const [share, weight] = [unknowns(chain, "π"), unknowns(chain, "w")];
  const states = Array.from(members);
  const inflow = (state: number, term: (from: number, chance: Fraction) => Term) =>
    states.flatMap((from) => (entryAt(matrix, from, state).n > 0n ? [term(from, entryAt(matrix, from, state))] : []));
  const given = rationals.zeros(chain.states.size).map((_, state) => entryAt(chain.moves, members[0], state));
  const { x, steps } = eliminationSteps(chain, members.subarray(1), "left", given, weight, words);
  x[members[0]] = ONE;
  const weights = states.map((state) => x[state]);
  const total = rationals.sum(weights);
  const shareOf = (state: number) => divide(x[state], total);
  const balances = states.map((state): Line => [[share(state, outRate(chain, state))], inflow(state, share)]);
  const checks = states.map(
    (state): Line => [
      inflow(state, (from, chance) => ({ factors: [chance, shareOf(from)] })),
      [number(multiply(outRate(chain, state), shareOf(state)))],
      [share(state, outRate(chain, state))],
    ],
  );
  const scaled = states.map(
    (state): Line => [[share(state)], [{ factors: [x[state], divide(ONE, total)] }], [number(shareOf(state))]],
  );
  return [
    {
      kind: "equation",
      text: chain.stay ? words.stepBalance : words.flowBalance,
      lines: [...balances, [states.map((state) => share(state)), [number(ONE)]]],
    },
    {
      kind: "remark",
      text: words.weights,
      lines: [[[weight(members[0])], [number(ONE)]]],
    },
    ...steps,
    {
      kind: "normalize",
      text: words.normalize,
      lines: [[weights.map(number), [number(total)]], ...scaled],
    },
    { kind: "check", text: words.checkBalances, lines: checks },
  ];
}

function explainPassage(chain: Chain<Fraction>, options: TargetOptions, words: StepWords): Step[] {
  const { marks, target } = passageOf(chain, options);
  const where = (holds: (state: number) => boolean) => indicesWhere(marks.length, holds);
  const [sure, open] = [where((state) => isSure(marks[state])), where((state) => isOpen(marks[state]))];
  const never = where((state) => !isSure(marks[state]) && !isOpen(marks[state]));
  const waiting = sure.filter((state) => !target[state]);
  const indicator = (states: Int32Array) => Array.from(marks, (_, state) => (states.includes(state) ? ONE : ZERO));
  const known: [number, string[]][] = [
    [1, labelsOf(chain.states, sure)],
    [0, labelsOf(chain.states, never)],
  ];
  return [
    remark(words.byArrows(known.filter(([, states]) => states.length > 0))),
    ...firstStepAnalysis(chain, open, indicator(sure), "h", words),
    remark(words.knownTimes(sure.length < marks.length)),
    ...firstStepAnalysis(chain, waiting, indicator(waiting), "m", words),
  ];
}

/** `given` is the source on `inside` and the known value elsewhere. */
function firstStepAnalysis(
  chain: Chain<Fraction>,
  inside: Int32Array,
  given: Fraction[],
  symbol: "h" | "m",
  words: StepWords,
): Step[] {
  if (inside.length === 0) return [];
  const matrix = transitionMatrix(chain);
  const unknown = unknowns(chain, symbol);
  const { x, steps } = eliminationSteps(chain, inside, "right", given, unknown, words);
  const text = symbol === "h" ? words.averageChance : words.averageTime;
  const ahead = (state: number, term: (next: number, chance: Fraction) => Term): Term[] => [
    ...(given[state].n > 0n ? [number(given[state])] : []),
    ...Array.from(given.keys()).flatMap((next) => {
      const chance = entryAt(matrix, state, next);
      if (chance.n <= 0n) return [];
      return [inside.includes(next) ? term(next, chance) : { factors: [chance, given[next]] }];
    }),
  ];
  const own = (state: number) => [unknown(state, outRate(chain, state))];
  const check = (state: number): Line => [
    ahead(state, (next, chance) => ({ factors: [chance, x[next]] })),
    [number(multiply(outRate(chain, state), x[state]))],
    own(state),
  ];
  return [
    { kind: "equation", text, lines: Array.from(inside, (state) => [own(state), ahead(state, unknown)]) },
    ...steps,
    { kind: "check", text: words.checkEquations, lines: Array.from(inside, check) },
  ];
}

type Unknown = (state: number, factor?: Fraction) => Term;

/** Runs the exact solver on one block, and words what it records. */
function eliminationSteps(
  chain: Chain<Fraction>,
  members: Int32Array,
  side: Side,
  given: Fraction[],
  unknown: Unknown,
  words: StepWords,
): { x: Fraction[]; steps: Step[] } {
  const pivots: Solved[] = [];
  const steps: Step[] = [];
  const sum = ({ constant, terms }: Solved, term: Unknown) => [
    ...(constant.n > 0n || terms.length === 0 ? [number(constant)] : []),
    ...terms.map(([other, weight]) => term(other, weight)),
  ];
  const record = (pivot: Solved, changed: Solved[]) => {
    const others = changed.map(({ state }) => state);
    pivots.push(pivot);
    // The last equation was solved when the one before it was put in.
    if (
      pivots.length === members.length &&
      steps.at(-1)?.lines.some(([[term]]) => term.unknown?.state === labelOf(chain.states, pivot.state))
    )
      return;
    steps.push({
      kind: "eliminate",
      text: words.eliminate(labelsOf(chain.states, [pivot.state]), labelsOf(chain.states, others)),
      lines: [pivot, ...changed].map((each) => [[unknown(each.state)], sum(each, unknown)]),
    });
  };
  const system = { moves: chain.moves, blocks: { starts: Int32Array.of(0, members.length), members } };
  const [x] = solveExactly(system, side, [given], { record });
  const lines = pivots
    .filter(({ terms }) => terms.length > 0)
    .reverse()
    .map(
      (pivot): Line => [
        [unknown(pivot.state)],
        sum(pivot, (other, weight = ONE) => ({ factors: [weight, x[other]] })),
        [number(x[pivot.state])],
      ],
    );
  if (lines.length > 0) steps.push({ kind: "substitute", text: words.substitute, lines });
  return { x, steps };
}

function unknowns(chain: Chain<Fraction>, symbol: string): Unknown {
  return (state, factor = ONE) => ({
    factors: factor.n === factor.d ? [] : [factor],
    unknown: { symbol, state: labelOf(chain.states, state) },
  });
}

/** What multiplies a state's own unknown: 1 where self-loops are on the other side, and for rates their sum. */
function outRate(chain: Chain<Fraction>, state: number): Fraction {
  return chain.stay ? ONE : rowSums(chain.moves)[state];
}

const number = (value: Fraction): Term => ({ factors: [value] });
const remark = (text: string): Step => ({ kind: "remark", text, lines: [] });
