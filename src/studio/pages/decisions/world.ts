/** A grid world as the page holds it, and as a link stores it. Each row is a string of `.#SGH`. */
export interface World {
  rows: string[];
  discount: number;
  slip: number;
  stepReward: number;
}

export const BRUSHES = ["#", "G", "H", "S", "."] as const;
export type Brush = (typeof BRUSHES)[number];

export const SIDES = { least: 2, most: 20 };
/** A learner's run, and value iteration, end after so many steps. */
export const LAST_STEP = { sweeps: 500, learner: 200_000 };

export const EXAMPLES = {
  classic: { rows: ["...G", ".#.H", "S..."], discount: 0.95, slip: 0.2, stepReward: -0.04 },
  cliff: { rows: ["........", "........", "........", "SHHHHHHG"], discount: 0.95, slip: 0.1, stepReward: -0.02 },
  lake: { rows: ["S...", ".H.H", "...H", "H..G"], discount: 0.98, slip: 0.3, stepReward: 0 },
  maze: {
    rows: [".......#G", "..#....#.", "S.#....#.", "..#......", ".....#...", "........."],
    discount: 0.95,
    slip: 0,
    stepReward: 0,
  },
} satisfies Record<string, World>;

export function painted(rows: string[], cell: number, brush: Brush): string[] {
  const width = rows[0].length;
  const cells = [...rows.join("")].map((symbol) => (brush === "S" && symbol === "S" ? "." : symbol));
  cells[cell] = brush;
  return rows.map((_, row) => cells.slice(row * width, (row + 1) * width).join(""));
}

export function resized(rows: string[], height: number, width: number): string[] {
  return Array.from({ length: height }, (_, row) => (rows[row] ?? "").slice(0, width).padEnd(width, "."));
}

export function canPaint(rows: unknown): rows is string[] {
  const fits = (count: number) => count >= 1 && count <= SIDES.most;
  const isRow = (row: unknown) => typeof row === "string" && /^[.#SGH]+$/.test(row) && fits(row.length);
  return Array.isArray(rows) && fits(rows.length) && rows.every((row) => isRow(row) && row.length === rows[0].length);
}

export function fromStored(stored: unknown): World {
  const { rows, discount = 0.95, slip = 0, stepReward = 0 } = stored as World;
  const isWithin = (value: unknown, least: number) => typeof value === "number" && value >= least && value <= 1;
  if (canPaint(rows) && isWithin(discount, 0) && isWithin(slip, 0) && isWithin(stepReward, -1))
    return { rows, discount, slip, stepReward };
  throw new RangeError("This is not a grid world.");
}
