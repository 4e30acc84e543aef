import casino from "../../../../examples/casino.json" with { type: "json" };
import earthquakes from "../../../../examples/earthquakes.csv";
import throws from "../../../../examples/throws.csv";

/** What the page shows, and what a link of version 1 holds, as docs/hmm.md gives it. Fields may be added, but none may change. */
export interface Setup {
  example?: Example;
  name: string;
  /** The observations. A file that is large or is not text has no link. */
  table: string | File;
  columns?: string[];
  id?: string;
  index?: string;
  /** A saved model, to use in place of a fit. */
  json?: string;
  /** With 0, BIC chooses. */
  states: number;
  emission?: (typeof EMISSIONS)[number];
}

export const EMISSIONS = ["gaussian", "poisson", "categorical", "mixture"] as const;
export const [MOST_STATES, SHOWN_SEGMENTS] = [8, 10];

const boxes = {
  states: ["A", "B", "C"],
  initial: [0.2, 0.4, 0.4],
  transition: [
    [0.5, 0.2, 0.3],
    [0.3, 0.5, 0.2],
    [0.2, 0.3, 0.5],
  ],
  emission: {
    kind: "categorical",
    symbols: ["red", "white"],
    probabilities: [
      [0.5, 0.5],
      [0.4, 0.6],
      [0.7, 0.3],
    ],
  },
};

export const EXAMPLES = {
  earthquakes: {
    name: "earthquakes.csv",
    table: earthquakes,
    columns: ["count"],
    index: "year",
    states: 3,
    emission: "poisson" as const,
  },
  casino: {
    name: "throws.csv",
    table: throws,
    json: JSON.stringify(casino),
    states: 2,
    emission: "categorical" as const,
  },
  boxes: { name: "balls.csv", table: "ball\nred\nwhite\nred\n", json: JSON.stringify(boxes), states: 2 },
};
export type Example = keyof typeof EXAMPLES;

export const exampleSetup = (example: Example): Setup => ({ ...EXAMPLES[example], example });

/** A link may come from anyone, so each field is checked. */
export function checked(value: unknown): Setup {
  const { example, name = "link.csv", table, columns, id, index, json, states = 2, emission } = value as Setup;
  const texts = [name, table, ...(columns ?? []), id ?? "", index ?? "", json ?? ""];
  const isSound =
    texts.every((text) => typeof text === "string") &&
    Array.isArray(columns ?? []) &&
    Number.isInteger(states) &&
    states >= 0 &&
    states <= MOST_STATES &&
    (emission === undefined || EMISSIONS.includes(emission)) &&
    (example === undefined || Object.hasOwn(EXAMPLES, example));
  if (!isSound) throw new TypeError("The link does not hold observations.");
  return { example, name, table, columns, id, index, json, states, emission };
}
