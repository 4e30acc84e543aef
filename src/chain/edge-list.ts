import type { Labels } from "../core/labels.js";
import type { Arithmetic, Scalar } from "../linalg/arithmetic.js";
import { entryAt, forEachEntry } from "../linalg/matrix.js";
import { badEntry, type Draft, type Kind, requireSize } from "./draft.js";
import { EntryList, widened } from "./entry-list.js";
import { cleanLabel, mergeTwins, type Twins } from "./names.js";

/** Whole numbers below this are looked up in an array, which is several times faster than a `Map`. */
const LARGEST_LISTED = 2 ** 25;

/** Edges between labelled states, as they are read. */
export class EdgeList<N extends Scalar> {
  private readonly entries: EntryList<N>;
  /** Each state's label, in the order of first sight. A small whole number is held as a number. */
  private readonly labels: (string | number)[] = [];
  /** A state's index plus 1, by its number. */
  private byNumber = new Int32Array(16);
  private readonly byText = new Map<string, number>();
  /** The states that edges leave, each time that it changes. */
  private readonly sources = new Set<number>();
  private lastFrom: unknown = Symbol();
  private lastSource = -1;

  constructor(
    field: Arithmetic<N>,
    private readonly clean: (label: unknown) => string = cleanLabel,
  ) {
    this.entries = new EntryList(field);
  }

  /** Returns the edge's value as a double. */
  add(from: unknown, to: unknown, cell: unknown): number {
    if (from !== this.lastFrom) {
      this.lastFrom = from;
      this.lastSource = this.declare(from);
      this.sources.add(this.lastSource);
    }
    const target = this.declare(to);
    const value = this.entries.add(this.lastSource, target, cell);
    // Checked here, before a repeat of the edge can hide it.
    if (value < 0 && target !== this.lastSource) {
      throw badEntry(value).at({ row: this.clean(from), column: this.clean(to) });
    }
    return value;
  }

  /** The index of a state, which is new if the label is. */
  declare(label: unknown): number {
    const number = listedNumber(label);
    if (number >= 0) {
      if (number >= this.byNumber.length) this.byNumber = widened(this.byNumber, Math.min(2 * number, LARGEST_LISTED));
      this.byNumber[number] ||= this.append(number) + 1;
      return this.byNumber[number] - 1;
    }
    const known = this.byText.get(label as string);
    if (known !== undefined) return known;
    const name = this.clean(label);
    const index = name !== label && listedNumber(name) >= 0 ? this.declare(name) : this.byText.get(name);
    if (index !== undefined) return index;
    this.byText.set(name, this.labels.length);
    return this.append(name);
  }

  has(label: string): boolean {
    return this.byText.has(label) || this.byNumber[listedNumber(label)] > 0;
  }

  /** The states stand in numeric order if all are whole numbers. Otherwise those that edges leave come first. */
  draft(kind: Kind | undefined, twins: Twins = "keep"): Draft<N> {
    const { states, places, notes } = this.byText.size === 0 ? this.numbered() : this.named(twins);
    this.entries.renumber(places);
    return { states, ...this.entries.finish(states.size), kind, layout: "edges", notes };
  }

  private append(label: string | number): number {
    requireSize(this.labels.length + 1);
    return this.labels.push(label) - 1;
  }

  private numbered(): { states: Labels; places: Int32Array; notes: string[] } {
    const size = this.labels.length;
    const numbers = Int32Array.from(this.labels as number[]).sort();
    const places = new Int32Array(size);
    for (let place = 0; place < size; place++) places[this.byNumber[numbers[place]] - 1] = place;
    const states = numbers[size - 1] === size - 1 ? { size } : { size, names: Array.from(numbers, String) };
    return { states, places, notes: [] };
  }

  private named(twins: Twins): { states: Labels; places: Int32Array; notes: string[] } {
    const order = [...this.sources];
    for (let state = 0; state < this.labels.length; state++) if (!this.sources.has(state)) order.push(state);
    const labels = order.map((state) => String(this.labels[state]));
    const { names, places: merged, notes } = mergeTwins(labels, twins);
    const places = new Int32Array(order.length);
    for (let at = 0; at < order.length; at++) places[order[at]] = merged[at];
    return { states: { size: names.length, names }, places, notes };
  }
}

/** The graph in which each edge leads both ways. A self-loop counts once, and a symmetric matrix is such a graph. */
export function bothWays<N extends Scalar>(draft: Draft<N>): Draft<N> {
  const { matrix, states, notes } = draft;
  const entries = EntryList.of(matrix);
  const { toNumber } = entries.field;
  let isSymmetric = draft.layout !== "edges";
  forEachEntry(matrix, (row, column, value) => {
    isSymmetric &&= toNumber(entryAt(matrix, column, row)) === toNumber(value);
    if (row !== column) entries.add(column, row, value);
  });
  const kind = draft.kind === "rate" ? "rate" : "weight";
  return { states, matrix: isSymmetric ? matrix : entries.finish(states.size).matrix, kind, layout: "edges", notes };
}

/** The whole number that a label is, or is the usual spelling of; otherwise -1. */
function listedNumber(label: unknown): number {
  if (typeof label === "number")
    return label >= 0 && label < LARGEST_LISTED && Number.isInteger(label) ? label | 0 : -1;
  if (typeof label !== "string" || label.length === 0 || label.length > 8) return -1;
  let number = 0;
  for (let at = 0; at < label.length; at++) {
    const digit = label.charCodeAt(at) - 48;
    if (digit < 0 || digit > 9 || (at > 0 && number === 0)) return -1;
    number = 10 * number + digit;
  }
  return number < LARGEST_LISTED ? number : -1;
}
