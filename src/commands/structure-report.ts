import type { Class, Classification } from "../chain/classify.js";
import type { Imbalance } from "../chain/recurrence.js";
import type { Language } from "../core/language.js";
import { listed } from "../core/words.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { amount, type Blocks, counts, lists, note, table, texts } from "../report/blocks.js";
import { VERDICT_WORDS } from "./verdict-words.js";

/** What kind of chain it is, and what that means for its long run, in plain words. */
export function verdict({ states, time, classes, absorbing }: Classification, language: Language = "en"): Blocks {
  const words = VERDICT_WORDS[language];
  const closed = classes.filter(({ recurrent }) => recurrent);
  const transient = states.size - closed.reduce((sum, each) => sum + each.states.length, 0);
  const chain = words.chain(states.size, time === "continuous");
  const period = closed.find(({ period }) => period !== null && period > 1)?.period;
  const oneEnd = period ? words.cycles(period) : words.settles;
  const say = (...sentences: (string | false)[]) => [note(sentences.filter(Boolean).join(words.between))];

  if (classes.length === 1)
    return say(words.irreducible(chain, time === "continuous" ? undefined : period ? "periodic" : "aperiodic"), oneEnd);
  if (absorbing.length === closed.length && transient > 0)
    return say(words.absorbing(chain, absorbing), closed.length > 1 && words.endsDiffer);
  if (closed.length === 1) return say(words.oneClass(chain, transient), oneEnd);
  return say(
    words.classes(chain, closed.length, transient),
    words.longRunsDiffer,
    Boolean(period) && words.classCycles,
  );
}

/** The classes, if there is more to say of them than the verdict does. */
export function classBlocks({ classes, time }: Classification): Blocks {
  const kindOf = ({ recurrent, states }: Class) =>
    !recurrent ? "transient" : states.length === 1 ? "absorbing" : "closed";
  const columns = {
    kind: texts(classes.map(kindOf)),
    size: counts(classes.map(({ states }) => states.length)),
    period: time === "discrete" && counts(classes.map(({ period }) => period)),
    states: lists(classes.map(({ states }) => states)),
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

/** `imbalance` is told in English only. */
export function propertyBlocks(
  kind: Classification,
  imbalance?: Imbalance<Scalar> | null,
  language: Language = "en",
): Blocks {
  const words = VERDICT_WORDS[language];
  const per = kind.time === "discrete" ? "a step" : "a unit of time";
  return [
    kind.reversible && note(words.reversible),
    imbalance &&
      note(
        `It is not reversible. Detailed balance fails most from ${imbalance.from} to ${imbalance.to}: `,
        amount(imbalance.flow),
        ` ${per} flows that way, and `,
        amount(imbalance.flowBack),
        " back.",
      ),
    imbalance === undefined && !kind.reversible && note(words.irreversible),
    kind.doublyStochastic && note(words.uniform(kind.irreducible)),
  ];
}
