import type { Class, Classification } from "../chain/classify.js";
import type { Imbalance } from "../chain/recurrence.js";
import { counted, listed } from "../core/words.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { amount, type Blocks, counts, note, table, texts } from "../report/blocks.js";

/** What kind of chain it is, and what that means for its long run, in plain words. */
export function verdict({ states, time, classes, absorbing }: Classification): Blocks {
  const closed = classes.filter(({ recurrent }) => recurrent);
  const transient = states.size - closed.reduce((sum, each) => sum + each.states.length, 0);
  const chain = `This ${time === "continuous" ? "continuous-time " : ""}chain of ${counted(states.size, "state")}`;
  const leaves = `leaves ${transient === 1 ? "its one transient state" : `its ${counted(transient, "transient state")}`} for good`;
  const periods = [...new Set(closed.map(({ period }) => period ?? 1))].filter((period) => period > 1);
  const oneEnd =
    periods.length === 0
      ? "From any start it approaches the same stationary distribution."
      : `The share of time in each state approaches one stationary distribution, but the distribution after n steps can cycle for ever, with period ${periods[0]}.`;

  if (classes.length === 1) {
    const kind =
      time === "continuous" ? "irreducible" : `irreducible and ${periods.length > 0 ? "periodic" : "aperiodic"}`;
    return [note(`${chain} is ${kind}: every state can reach every other. ${oneEnd}`)];
  }
  if (absorbing.length === closed.length && transient > 0) {
    const ends = closed.length === 1 ? `ends in ${absorbing[0]}` : `ends in one of the states ${listed(absorbing)}`;
    return [
      note(
        `${chain} is absorbing: sooner or later it ${ends}, and stays there.`,
        closed.length > 1 && " The chance of each end depends on the start.",
      ),
    ];
  }
  if (closed.length === 1)
    return [note(`${chain} is reducible: it ${leaves}, and ends in its one closed class. ${oneEnd}`)];
  return [
    note(
      `${chain} is reducible, with ${counted(closed.length, "closed class", "closed classes")}`,
      transient > 0
        ? `: it ${leaves}, and stays in the class that it enters.`
        : ": it stays in the one where it starts.",
      " Each has a stationary distribution of its own, so the long run depends on the start.",
      periods.length > 0 && " In a periodic class, the distribution after n steps can cycle for ever.",
    ),
  ];
}

/** The classes, if there is more to say of them than the verdict does. */
export function classBlocks({ classes, time }: Classification): Blocks {
  const kindOf = ({ recurrent, states }: Class) =>
    !recurrent ? "transient" : states.length === 1 ? "absorbing" : "closed";
  const columns = {
    kind: texts(classes.map(kindOf)),
    size: counts(classes.map(({ states }) => states.length)),
    period: time === "discrete" && counts(classes.map(({ period }) => period)),
    states: texts(classes.map(({ states }) => listed(states))),
  };
  const cycles = classes
    .flatMap(({ cyclicClasses }, at) => (cyclicClasses ? [{ cyclicClasses, at }] : []))
    .slice(0, MOST_CYCLES);
  return [
    classes.length > 1 &&
      table({ size: classes.length, names: classes.map((_, at) => String(at + 1)) }, columns, { head: "class" }),
    ...cycles.map(({ cyclicClasses, at }) => {
      const turns = cyclicClasses.slice(0, MOST_CYCLES).map((turn) => `{${listed(turn, 4)}}`);
      const rest = cyclicClasses.length > MOST_CYCLES ? ` → … (${cyclicClasses.length} in all)` : "";
      return note(`${classes.length > 1 ? `Class ${at + 1}` : "It"} moves round ${turns.join(" → ")}${rest} and back.`);
    }),
  ];
}

const MOST_CYCLES = 6;

export function propertyBlocks(kind: Classification, imbalance?: Imbalance<Scalar> | null): Blocks {
  const per = kind.time === "discrete" ? "a step" : "a unit of time";
  return [
    kind.reversible && note("It is reversible: in the long run, the flow between any two states is the same each way."),
    imbalance &&
      note(
        `It is not reversible. Detailed balance fails most from ${imbalance.from} to ${imbalance.to}: `,
        amount(imbalance.flow),
        ` ${per} flows that way, and `,
        amount(imbalance.flowBack),
        " back.",
      ),
    imbalance === undefined && !kind.reversible && note("It is not reversible."),
    kind.doublyStochastic &&
      note(
        `It is doubly stochastic, so the uniform distribution is ${kind.irreducible ? "the stationary one" : "one of the stationary ones"}.`,
      ),
  ];
}
