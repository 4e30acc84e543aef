import { readAmount } from "../../../chain/amount.js";
import type { Chain } from "../../../chain/model.js";
import type { ReadOptions } from "../../../io/read.js";

/** The editor, the diagram and a bar for each state go up to this size. */
export const MOST_EDITED = 30;

/** The time slider of a chain of rates has this many steps. */
export const MOMENTS = 100;

/** A matrix as it is typed. Each row is divided by its sum, unless the cells are rates. */
export interface Grid {
  states: string[];
  cells: string[][];
  time: Chain["time"];
  /** Named sets of states, such as the labels of a PRISM model. */
  sets?: [name: string, states: number[]][];
}

/** A file too large for the editor. It crosses to the worker by reference, and is read there. */
export interface Held {
  id: number;
  files: File[];
  options: ReadOptions;
  /** The chain in the project's JSON format, if that might fit in a link. */
  json?: string;
}

/** A state by its position, or a state or a named set by its label. */
export type Choice = number | string;

export interface Model {
  source: Grid | Held;
  damping: number;
  /** `null` starts in every state alike. */
  from: Choice | null;
  to: Choice;
  /** For a chain of rates, where the time slider ends. By default, where the chain has settled. */
  span?: number;
  /** The name of a file, or the key of an example. */
  name?: string;
  example?: string;
}

export const isGrid = (source: Grid | Held): source is Grid => "cells" in source;

export type Fault = "number" | "negative" | "zeroRow" | "noName" | "sameName";

export interface CheckedRow {
  /** NaN for a cell that is not a number. */
  values: number[];
  sum: number;
  cellFaults: (Fault | undefined)[];
  nameFault?: Fault;
  fault?: Fault;
}

/** What each row amounts to, and what in it must be mended before the engine can take it. */
export function check({ states, cells, time }: Grid): CheckedRow[] {
  const names = states.map((name) => name.trim().normalize("NFC"));
  return cells.map((texts, row) => {
    const values = texts.map((text, column) => (time === "continuous" && column === row ? 0 : amountIn(text)));
    const sum = values.reduce((total, value) => total + value, 0);
    const cellFaults = values.map((value) => (value >= 0 ? undefined : value < 0 ? "negative" : "number"));
    const nameFault = !names[row] ? "noName" : names.indexOf(names[row]) < row ? "sameName" : undefined;
    const sumFault = time === "discrete" && sum === 0 ? "zeroRow" : undefined;
    return { values, sum, cellFaults, nameFault, fault: nameFault ?? cellFaults.find(Boolean) ?? sumFault };
  });
}

function amountIn(text: string): number {
  try {
    return text.trim() === "" ? 0 : readAmount(text).value;
  } catch {
    return Number.NaN;
  }
}

/** `block` written over the cells from this place on. */
export function withCells(grid: Grid, top: number, left: number, block: string[][]): Grid {
  const written = (texts: string[], row: number) =>
    texts.map((text, column) => block[row - top][column - left] ?? text);
  return { ...grid, cells: grid.cells.map((texts, row) => (block[row - top] ? written(texts, row) : texts)) };
}

/** The new state leads to the first, so the chain stays valid. */
export function withNewState(grid: Grid, nameOf: (count: number) => string): Grid {
  const { states, cells } = grid;
  let count = states.length + 1;
  while (states.includes(nameOf(count))) count++;
  const added = ["1", ...states.map(() => "0")];
  return { ...grid, states: [...states, nameOf(count)], cells: [...cells.map((row) => [...row, "0"]), added] };
}

export function withoutState(model: Model, grid: Grid, gone: number): Model {
  const others = <T>(items: T[]) => items.filter((_, at) => at !== gone);
  const moved = (state: number) => (state > gone ? state - 1 : state);
  const kept = <C extends Choice | null>(choice: C) =>
    typeof choice !== "number" ? choice : choice === gone ? 0 : moved(choice);
  const source: Grid = {
    ...grid,
    states: others(grid.states),
    cells: others(grid.cells).map(others),
    sets: grid.sets?.map(([name, states]) => [name, states.filter((state) => state !== gone).map(moved)]),
  };
  return { ...model, source, from: kept(model.from), to: kept(model.to) };
}
