import { type Choice, type Grid, type Held, isGrid, MOST_EDITED, type Model } from "./model.js";

/** The model in a link of version 1, as docs/workbench.md gives it. Fields may be added, but none may change. */
type Stored = Omit<Model, "source"> & (Grid | { json: string });

export function toStored({ source, ...rest }: Model): Stored | undefined {
  if (isGrid(source)) return { ...source, ...rest };
  return source.json === undefined ? undefined : { json: source.json, ...rest };
}

/** A link may come from anyone, so each field is checked. */
export function fromStored(value: unknown): Model {
  const stored = value as Stored;
  const { damping = 1, from = 0, to = 0, span, name, example } = stored;
  const source = "json" in stored ? heldIn(stored.json) : gridIn(stored);
  const size = isGrid(source) ? source.states.length : Infinity;
  const isChoice = (choice: Choice) => isText(choice) || isPosition(choice, size);
  demand(typeof damping === "number" && damping >= 0 && damping <= 1);
  demand((from === null || isChoice(from)) && isChoice(to) && isText(name ?? "") && isText(example ?? ""));
  demand(span === undefined || (typeof span === "number" && span > 0));
  return { source, damping, from, to, span, name, example };
}

function heldIn(json: string): Held {
  demand(JSON.parse(json).format);
  return { id: Math.random(), files: [new File([json], "link.json")], options: {}, json };
}

function gridIn({ states, cells, time = "discrete", sets }: Grid): Grid {
  const size = states.length;
  const isRow = (row: unknown) => Array.isArray(row) && row.length === size && row.every(isText);
  demand(size >= 1 && size <= MOST_EDITED && isRow(states) && cells.length === size && cells.every(isRow));
  demand(time === "discrete" || time === "continuous");
  demand(sets?.every(([name, members]) => isText(name) && members.every((state) => isPosition(state, size))) ?? true);
  return { states, cells, time, sets };
}

const isText = (value: unknown) => typeof value === "string";
const isPosition = (value: number, size: number) => Number.isInteger(value) && value >= 0 && value < size;

function demand(condition: unknown): void {
  if (!condition) throw new TypeError("The link does not hold a chain.");
}
