import rainfall from "../../../../examples/alofi-rainfall.csv";
import subscriptions from "../../../../examples/subscriptions.csv";

export const EXAMPLES = { subscriptions, rainfall };
export type Example = keyof typeof EXAMPLES;

export const COLUMNS = ["id", "time", "state", "weight", "by"] as const;
/** The other settings, each with its choices, or with none if it is typed. */
export const SETTINGS = {
  timeout: [],
  step: [],
  start: [],
  end: [],
  mergeRepeats: ["yes"],
  bins: [],
  missing: [],
  labels: ["keep", "merge"],
  ties: ["file-order"],
  incomplete: ["drop"],
  dates: ["day-first", "month-first", "year-first"],
  layout: ["long", "wide", "paths"],
  periods: [],
  path: [],
  separator: [],
  sheet: [],
  decimal: ["point", "comma"],
  encoding: [],
} satisfies Record<string, string[]>;

export type Setting = (typeof COLUMNS)[number] | keyof typeof SETTINGS;

/** Files that were dropped, one of the examples, or the counts that a link holds as an `ergodic/1` file. */
export type Data = { files: File[]; key: number } | { example: Example } | { json: string; name: string };

export interface Model {
  data: Data;
  /** As they were typed or chosen. */
  settings: Partial<Record<Setting, string>>;
  order: number;
  segment?: string;
}

export const HIGHEST_ORDER = 3;

export function exampleModel(example: Example): Model {
  return { data: { example }, settings: example === "subscriptions" ? { by: "channel" } : {}, order: 1 };
}

/** A link may come from anyone, so each field is checked. */
export function fromStored(stored: unknown): Model {
  const { example = "subscriptions", json, name = "", settings = {}, order = 1, segment } = stored as Stored;
  const texts = [json ?? "", name, segment ?? "", ...Object.values(settings)];
  const isSound =
    texts.every((text) => typeof text === "string") &&
    Object.hasOwn(EXAMPLES, example) &&
    typeof settings === "object" &&
    Object.keys(settings).every((key) => Object.hasOwn(SETTINGS, key) || COLUMNS.some((column) => column === key)) &&
    Number.isInteger(order) &&
    order >= 1 &&
    order <= HIGHEST_ORDER;
  if (!isSound) throw new TypeError("The link does not hold a log.");
  return { data: json === undefined ? { example } : { json, name }, settings, order, segment };
}

type Stored = Partial<Omit<Model, "data"> & { example: Example; json: string; name: string }>;
