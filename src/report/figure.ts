import type { Chain } from "../chain/model.js";
import type { PolicyMap } from "./decision-figures.js";
import type { Pictures, Unrolling } from "./field-figures.js";

/** All the words in a figure but the states' labels. They come in English, and a renderer takes others. */
export interface Words {
  title: string;
  /** The axes. */
  x?: string;
  y?: string;
  /** What the dashed lines or the ticks stand for. */
  key?: string;
  /** What the whiskers or the bands stand for. */
  interval?: string;
  /** What is singled out: the spectral gap, or the mixing time. */
  mark?: string;
  /** The kinds of state in a diagram. */
  closed?: string;
  transient?: string;
  absorbing?: string;
  /** Says what was left out or merged. */
  note?: string;
  /** The text alternative. By default it is the title and the leading values. */
  description?: string;
}

/** A picture as plain data, already cut to what can be seen. It survives `structuredClone`. */
export type Figure =
  Graph | Series | Eigenvalues | Heatmap | Bars | Regimes | Trellis | PolicyMap | Pictures | Unrolling;

export interface Graph {
  kind: "graph";
  words: Words;
  /** `group` counts the closed classes from 0, and is -1 for a transient state. */
  nodes: { label: string; group: number; absorbing: boolean }[];
  edges: { from: number; to: number; weight: number }[];
}

export interface Series {
  kind: "series";
  words: Words;
  x: number[];
  /** `state` is the column that a line came from. `level` draws a dashed line at that height, and `lower` and `upper` a band. A value that is not finite leaves a hole. */
  lines: {
    label: string;
    values: number[];
    state?: number;
    level?: number;
    lower?: number[];
    upper?: number[];
    dots?: boolean;
  }[];
  /** A dashed curve to compare with. */
  reference?: number[];
  /** A place on the x axis to single out. */
  mark?: number;
  log?: boolean;
  /** A `trace` has thin lines, and an axis that need not reach 0. With `steps`, each value holds until the next `x`. */
  look?: "trace" | "steps";
}

export interface Eigenvalues {
  kind: "eigenvalues";
  words: Words;
  time: Chain["time"];
  /** `[re, im]`, the leading ones first. */
  values: [number, number][];
  gap: number | null;
}

export interface Heatmap {
  kind: "heatmap";
  words: Words;
  /** The label of each row and column of cells; where states were merged, that of the first. */
  rows: string[];
  columns: string[];
  /** Row after row. */
  values: Float64Array;
}

export interface Bars {
  kind: "bars";
  words: Words;
  /** `level` draws a tick to compare with, and `lower` and `upper` a whisker. */
  bars: { label: string; value: number; state: number; level?: number; lower?: number; upper?: number }[];
  /** Makes the axis reach this far, so that it holds still while the bars move. */
  reach?: number;
}

/** Observations coloured by their hidden state, above the states' probabilities. Long series are merged into bins. */
export interface Regimes {
  kind: "regimes";
  words: Words;
  states: string[];
  /** The first step of each bin, and then the end of the last. */
  edges: number[];
  /** What the axis calls each bin, if not its step. */
  names?: string[];
  /** The steps at which a new sequence starts. */
  breaks: number[];
  /** Each bin's state. */
  path: number[];
  /** Each bin's least and greatest value in some columns. With `symbols`, values are positions among them. */
  panels: { label: string; low: number[]; high: number[]; symbols?: string[] }[];
  /** For each state, its mean probability in each bin. */
  shares: number[][];
}

/** Viterbi's recursion on a few steps. */
export interface Trellis {
  kind: "trellis";
  words: Words;
  states: string[];
  /** What was seen at each step. */
  seen: string[];
  /** By step and state: the logarithm of the best path's probability, and the state that it came from, or -1. */
  scores: number[][];
  sources: number[][];
  path: number[];
}

const KINDS = new Set([
  "graph",
  "series",
  "eigenvalues",
  "heatmap",
  "bars",
  "regimes",
  "trellis",
  "policy-map",
  "pictures",
  "unrolling",
]);

export function isFigure(block: { kind: string }): block is Figure {
  return KINDS.has(block.kind);
}
