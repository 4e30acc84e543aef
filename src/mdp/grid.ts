import { InputError } from "../core/errors.js";
import { indicesWhere } from "../core/labels.js";
import { badValue, checkKeys, numberFrom } from "../core/options.js";
import { counted, quote } from "../core/words.js";
import type { Mdp } from "./model.js";
import { OutcomeList } from "./outcome-list.js";

export interface GridOptions {
  /** The chance of going sideways, half of it to each side. The default is 0. */
  slip?: number;
  /** What every move earns, beside what its cell pays. The default is 0. */
  stepReward?: number;
}

/** Where the states of a grid world lie. */
export interface Grid {
  readonly width: number;
  /** Each cell as it was drawn, row after row. */
  readonly cells: readonly string[];
  /** Each cell's state, or -1 for a wall. */
  readonly stateAt: Int32Array;
}

export type GridWorld = Mdp & { readonly grid: Grid };

export const MOVES = ["up", "right", "down", "left"] as const;
const STEPS = [
  [-1, 0],
  [0, 1],
  [1, 0],
  [0, -1],
];
const PAYMENTS = new Map([
  ["G", 1],
  ["H", -1],
]);
const CELL = /^([.#SFGH]|[-+]?\d+(\.\d+)?)$/;
const KEY =
  "Draw . for floor, # for a wall, S for the start, G for a goal and H for a hole, or numbers between spaces.";

/**
 * A grid world from a drawing: `.` (or `F`) is floor, `#` a wall and `S` the start. Entering a goal `G` pays 1 and a
 * hole `H` -1; where spaces part the cells, a number pays itself. Each of those ends the episode. The states are
 * called `r1c1`, `r1c2`, ... from the top left, and the sets `goal` and `hole` name the ends that pay and the others.
 *
 * @example
 * solve(gridWorld("S.G\n.#H"), { discount: 0.5 }).value; // => [0.5, 1, 0, 0.25, 0]
 */
export function gridWorld(drawing: string, options: GridOptions = {}): GridWorld {
  checkKeys("gridWorld", options, ["slip", "stepReward"]);
  const slip = numberFrom(options.slip ?? 0, "slip", 0, 1);
  const { stepReward = 0 } = options;
  if (!Number.isFinite(stepReward)) throw badValue(stepReward, "stepReward", "a finite number");
  const { width, cells } = cellsOf(drawing);
  const open = indicesWhere(cells.length, (cell) => cells[cell] !== "#");
  const stateAt = new Int32Array(cells.length).fill(-1);
  for (const [state, cell] of open.entries()) stateAt[cell] = state;
  const pays = Float64Array.from(
    open,
    (cell) => PAYMENTS.get(cells[cell]) ?? (cells[cell] === "." ? Number.NaN : Number(cells[cell])),
  );

  const list = new OutcomeList();
  for (const [state, cell] of open.entries()) {
    const [row, column] = [Math.floor(cell / width), cell % width];
    for (let move = 0; move < 4 && Number.isNaN(pays[state]); move++) {
      for (let turn = -1; turn <= 1; turn++) {
        const [down, across] = STEPS[(move + turn + 4) % 4];
        const beside =
          column + across >= 0 && column + across < width ? stateAt[(row + down) * width + column + across] : -1;
        const next = beside >= 0 ? beside : state;
        list.add(state, move, next, turn === 0 ? 1 - slip : slip / 2, stepReward + (pays[next] || 0));
      }
    }
  }
  const names = Array.from(open, (cell) => `r${Math.floor(cell / width) + 1}c${(cell % width) + 1}`);
  const sets = new Map([
    ["goal", indicesWhere(open.length, (state) => pays[state] > 0)],
    ["hole", indicesWhere(open.length, (state) => pays[state] <= 0)],
  ]);
  const { model } = list.finish(
    { labels: { size: open.length, names, sets } },
    { labels: { size: 4, names: MOVES } },
    {},
  );
  const start = cells.indexOf("S");
  return { ...model, ...(start >= 0 && { start: stateAt[start] }), grid: { width, cells, stateAt } };
}

function cellsOf(drawing: string): { width: number; cells: string[] } {
  if (typeof drawing !== "string" || drawing.trim() === "")
    throw new InputError("bad-shape", "The grid is not drawn.", KEY);
  const isSpaced = /\S[ \t]+\S/.test(drawing);
  const cells: string[] = [];
  let [width, hasStart] = [0, false];
  for (const [at, text] of drawing
    .toUpperCase()
    .split(/\r\n?|\n/)
    .entries()) {
    if (text.trim() === "") continue;
    if (text.trim().includes("\t\t")) throw new InputError("bad-file", "A cell is empty.", KEY, { line: at + 1 });
    const row = isSpaced ? text.trim().split(/\s+/) : [...text.trim()];
    width ||= row.length;
    if (row.length !== width) {
      const problem = `This row has ${counted(row.length, "cell")}, and the first has ${width}.`;
      throw new InputError("bad-shape", problem, "Fill the gaps with # for a wall.", { line: at + 1 });
    }
    for (const [column, cell] of row.entries()) {
      const where = { line: at + 1, column: column + 1 };
      if (!CELL.test(cell)) throw new InputError("bad-file", `${quote(cell)} is no kind of cell.`, KEY, where);
      if (cell === "S" && hasStart) throw new InputError("bad-file", "This is a second start.", "Draw one S.", where);
      hasStart ||= cell === "S";
      cells.push(cell);
    }
  }
  return { width, cells };
}
