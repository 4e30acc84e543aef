// Tables of counts, and random tables with the same margins.
import { indicesWhere } from "../core/labels.js";
import { partitionBy } from "../graph/graph.js";
import type { Random } from "../random/generator.js";
import { logGamma } from "./special.js";

/** Observations, each in a stratum, in a group and with an outcome. Those of stratum or group -1 are left out. */
export interface Observations {
  strata: Int32Array;
  groups: Int32Array;
  outcomes: Int32Array;
  /** Whole numbers. */
  weights: Float64Array;
}

/** One stratum's groups (rows) by its outcomes (columns). Only those that occur are in it. */
export interface Table {
  stratum: number;
  total: number;
  groups: number[];
  outcomes: number[];
  rowTotals: number[];
  columnTotals: number[];
  /** Row, column and count of each cell that is not empty, one after the other. */
  cells: number[];
}

export type VisitCell = (row: number, column: number, count: number) => void;

/** A table for each stratum, in time that grows with the observations and not with the cells that could be. */
export function tablesOf(observations: Observations): Table[] {
  const { strata, groups, outcomes, weights } = condensed(observations);
  const byGroup = sortedBy(groups);
  const order = sortedBy(byGroup.map((at) => strata[at]));
  const columnOf = new Int32Array(limitOf(outcomes)).fill(-1);
  const cellOf = new Int32Array(columnOf.length).fill(-1);
  const tables: Table[] = [];
  let table: Table | undefined;
  for (let place = 0; place < order.length; place++) {
    const at = byGroup[order[place]];
    if (table?.stratum !== strata[at]) {
      for (const outcome of table?.outcomes ?? []) columnOf[outcome] = cellOf[outcome] = -1;
      table = { stratum: strata[at], total: 0, groups: [], outcomes: [], rowTotals: [], columnTotals: [], cells: [] };
      tables.push(table);
    }
    const { rowTotals, columnTotals, cells } = table;
    const outcome = outcomes[at];
    if (table.groups[rowTotals.length - 1] !== groups[at]) rowTotals[table.groups.push(groups[at]) - 1] = 0;
    if (columnOf[outcome] < 0) {
      columnOf[outcome] = table.outcomes.push(outcome) - 1;
      columnTotals.push(0);
    }
    const row = rowTotals.length - 1;
    if (cellOf[outcome] < 0 || cells[cellOf[outcome]] !== row)
      cellOf[outcome] = cells.push(row, columnOf[outcome], 0) - 3;
    cells[cellOf[outcome] + 2] += weights[at];
    rowTotals[row] += weights[at];
    columnTotals[columnOf[outcome]] += weights[at];
    table.total += weights[at];
  }
  return tables;
}

/** With more observations than there could be cells, adding up those that are alike is much quicker than sorting them. */
function condensed(observations: Observations): Observations {
  const { strata, groups, outcomes, weights } = observations;
  const [depth, height, width] = [strata, groups, outcomes].map(limitOf);
  if (depth * height * width > weights.length) return observations;
  const sums = new Float64Array(depth * height * width);
  for (let at = 0; at < weights.length; at++) {
    if ((strata[at] | groups[at]) >= 0) sums[(strata[at] * height + groups[at]) * width + outcomes[at]] += weights[at];
  }
  const cells = indicesWhere(sums.length, (cell) => sums[cell] > 0);
  return {
    strata: cells.map((cell) => cell / (height * width)),
    groups: cells.map((cell) => (cell / width) % height),
    outcomes: cells.map((cell) => cell % width),
    weights: sums.filter((sum) => sum > 0),
  };
}

/** The positions by rising key and else in their order, without those of key -1. */
export function sortedBy(keys: Int32Array): Int32Array {
  return partitionBy(keys, limitOf(keys)).members;
}

/** One more than the largest key. */
export function limitOf(keys: Int32Array): number {
  let largest = -1;
  for (let at = 0; at < keys.length; at++) if (keys[at] > largest) largest = keys[at];
  return largest + 1;
}

export function forEachCell({ cells }: Table, visit: VisitCell): void {
  for (let at = 0; at < cells.length; at += 3) visit(cells[at], cells[at + 1], cells[at + 2]);
}

/** Drawing a cell's count takes about as long as dealing this many observations. */
const CELL_WORK = 12;

/** The work of one random table, in observations dealt. */
export function dealingWork({ total, groups, outcomes }: Table): number {
  return Math.min(total, CELL_WORK * groups.length * outcomes.length) + CELL_WORK;
}

/** Visits the cells of a table with the same margins, as if the outcomes were dealt to the groups at random. */
export function dealTable(table: Table, random: Random, visit: VisitCell): void {
  (table.total + CELL_WORK === dealingWork(table) ? dealObservations : dealCells)(table, random, visit);
}

/** Room that is kept between tables, of which there may be millions. `tally` is all 0 between them. */
const scratch = { deck: new Int32Array(0), tally: new Int32Array(0) };

function dealObservations({ total, rowTotals, columnTotals }: Table, random: Random, visit: VisitCell): void {
  if (scratch.deck.length < total)
    Object.assign(scratch, { deck: new Int32Array(2 * total), tally: new Int32Array(2 * total) });
  const { deck, tally } = scratch;
  const size = total | 0;
  for (let column = 0, at = 0; column < columnTotals.length; column++) {
    for (const end = (at + columnTotals[column]) | 0; at < end; at++) deck[at] = column;
  }
  for (let row = 0, first = 0, end = 0; row < rowTotals.length; row++, first = end) {
    end = (first + rowTotals[row]) | 0;
    for (let at = first; at < end; at++) {
      const other = end === size ? at : (at + random.uniform() * (size - at)) | 0;
      const column = deck[other];
      deck[other] = deck[at];
      deck[at] = column;
      tally[column]++;
    }
    for (let at = first; at < end; at++) {
      if (tally[deck[at]] > 0) visit(row, deck[at], tally[deck[at]]);
      tally[deck[at]] = 0;
    }
  }
}

/** Cell by cell, each given those before it (Patefield 1981). */
function dealCells({ total, rowTotals, columnTotals }: Table, random: Random, visit: VisitCell): void {
  const left = columnTotals.slice();
  for (let row = 0, below = total; row < rowTotals.length; below -= rowTotals[row++]) {
    for (let column = 0, wanted = rowTotals[row], pool = below; wanted > 0; column++) {
      const count = hypergeometric(pool, left[column], wanted, random);
      if (count > 0) visit(row, column, count);
      pool -= left[column];
      left[column] -= count;
      wanted -= count;
    }
  }
}

/** How many of `taken` from `pool` are among the `marked`: by inversion, outward from the mode. */
function hypergeometric(pool: number, marked: number, taken: number, random: Random): number {
  const others = pool - marked - taken;
  const [least, most] = [Math.max(0, -others), Math.min(marked, taken)];
  if (least === most) return least;
  const mode = Math.floor(((taken + 1) * (marked + 1)) / (pool + 2));
  let up = Math.exp(hypergeometricLogMass(mode, pool, marked, taken));
  let down = up;
  let left = random.uniform() - up;
  for (let high = mode, low = mode; left > 0 && up + down > 1e-18; ) {
    up = high < most ? (up * (marked - high) * (taken - high)) / (++high * (others + high)) : 0;
    if (left <= up) return high;
    down = low > least ? (down * low * (others + low)) / ((marked - --low) * (taken - low)) : 0;
    left -= up + down;
    if (left <= 0) return low;
  }
  return mode;
}

export function hypergeometricLogMass(count: number, pool: number, marked: number, taken: number): number {
  return logChoose(marked, count) + logChoose(pool - marked, taken - count) - logChoose(pool, taken);
}

export function logChoose(of: number, chosen: number): number {
  return logFactorial(of) - logFactorial(chosen) - logFactorial(of - chosen);
}

const factorials: number[] = [];
const MOST_KEPT = 1 << 16;

function logFactorial(count: number): number {
  if (count >= MOST_KEPT) return logGamma(count + 1);
  while (factorials.length <= count) factorials.push(logGamma(factorials.length + 1));
  return factorials[count];
}
