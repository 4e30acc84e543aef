import type { PolicyMap } from "../decision-figures.js";
import { element } from "../markup.js";
import { brief, type Canvas, type Drawing } from "./drawing.js";

export const ARROW = "M0 7V-7M-4.5-2.5 0-7 4.5-2.5";
export const TURNS: Record<string, number> = { up: 0, right: 90, down: 180, left: 270 };
/** Below this many pixels a cell has room for its arrow alone. */
const NUMBERED = 40;

export function drawPolicyMap({ width: across, cells }: PolicyMap, { width, palette }: Canvas): Drawing {
  const down = cells.length / across;
  const side = Math.floor(Math.min(72, width / across, 640 / down));
  const most =
    cells.reduce((most, { value = 0 }) => (Number.isFinite(value) ? Math.max(most, Math.abs(value)) : most), 0) || 1;
  const shade = (value: number) => ({
    fill: palette.colour(value < 0 ? 1 : 0),
    "fill-opacity": 0.55 * Math.min(1, Math.abs(value) / most) || 0,
  });
  const isNumbered = side >= NUMBERED;
  const body = cells.map(({ symbol, value, moves = [] }, at) => {
    const pays = symbol === "G" || Number(symbol) > 0;
    const end = { fill: symbol === "#" ? palette.muted : palette.colour(pays ? 2 : 1) };
    const isFloor = value !== undefined || /^[.SF]$/.test(symbol);
    const arrows = moves.map((move, rank) =>
      element("path", {
        d: ARROW,
        transform: `translate(${side / 2},${side * (isNumbered ? 0.38 : 0.5)}) rotate(${TURNS[move]}) scale(${(side / (isNumbered ? 44 : 28)).toFixed(2)})`,
        fill: "none",
        stroke: palette.ink,
        "stroke-width": 1.6,
        "stroke-linecap": "round",
        "stroke-opacity": rank > 0 && 0.4,
      }),
    );
    return element(
      "g",
      { transform: `translate(${(at % across) * side},${Math.floor(at / across) * side})` },
      element("rect", { width: side, height: side, stroke: palette.rule, ...(isFloor ? shade(value ?? 0) : end) }),
      arrows,
      isNumbered && value !== undefined && element("text", { x: side / 2, y: side - 6, "font-size": 11 }, brief(value)),
      isNumbered && symbol === "S" && element("text", { x: 9, y: 14, "font-weight": 700 }, "S"),
      !isFloor &&
        symbol !== "#" &&
        side >= 12 &&
        element(
          "text",
          { x: side / 2, y: side * 0.62, "font-size": side / 2.8, "font-weight": 700, fill: palette.paper },
          symbol,
        ),
    );
  });
  const values = cells.flatMap(({ value }) => (Number.isFinite(value) ? [value as number] : []));
  const swatch = (value: number) => ({
    label: brief(value),
    sample: element("rect", { y: -7, width: 18, height: 14, stroke: palette.rule, ...shade(value) }),
  });
  return {
    width: side * across,
    height: side * down + 4,
    body,
    legend: isNumbered || values.length === 0 ? [] : [Math.min(...values), Math.max(...values)].map(swatch),
    summary: cells.flatMap(({ value, moves }, at) =>
      moves ? `r${Math.floor(at / across) + 1}c${(at % across) + 1} ${moves[0]} ${brief(value as number)}` : [],
    ),
  };
}
