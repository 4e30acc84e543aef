import { useRef, useState } from "preact/hooks";
import { brief } from "../../../report/svg/drawing.js";
import { ARROW, TURNS } from "../../../report/svg/policy-map.js";
import type { Frame } from "./jobs.js";
import { brush, change, world } from "./state.js";
import { words } from "./words.js";
import { painted } from "./world.js";

const KINDS: Record<string, string> = { "#": "wall", G: "goal", H: "hole" };
/** With more columns, a cell has room for its arrow alone. */
const MOST_NUMBERED = 12;

/** The world as buttons to paint on, with the values and arrows of a frame. */
export function Board({ frame }: { frame?: Frame }) {
  const { rows } = world.value;
  const say = words.value;
  const [width, symbols] = [rows[0].length, [...rows.join("")]];
  const cells = frame?.map.width === width && frame.map.cells.length === symbols.length ? frame.map.cells : [];
  const most = Math.max(...cells.map(({ value = 0 }) => Math.abs(value))) || 1;
  const [focus, setFocus] = useState(0);
  const strokes = useRef(0);
  const paint = (cell: number) => {
    if (world.value.rows.join("")[cell] !== brush.value)
      change({ rows: painted(world.value.rows, cell, brush.value) }, `stroke ${strokes.current}`);
  };
  const onKeyDown = (event: KeyboardEvent, cell: number) => {
    const by = { ArrowUp: -width, ArrowDown: width, ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by === undefined) return;
    event.preventDefault();
    ((event.currentTarget as Element).parentElement?.children[cell + by] as HTMLElement | undefined)?.focus();
  };
  return (
    <div class={width > MOST_NUMBERED ? "board fine" : "board"} style={{ "--across": width, "--down": rows.length }}>
      {symbols.map((symbol, cell) => {
        const { value, moves = [] } = (symbol in KINDS ? undefined : cells[cell]) ?? {};
        const arrows = moves.length < 4 ? moves : [];
        const facts = [say.cells[symbol], value !== undefined && brief(value), say.moves[arrows[0]]].filter(Boolean);
        return (
          <button
            type="button"
            key={cell}
            class={[KINDS[symbol] ?? ((value ?? 0) < 0 ? "loses" : "gains"), cell === frame?.cell && "here"]
              .filter(Boolean)
              .join(" ")}
            style={{ "--shade": `${Math.round((50 * Math.abs(value ?? 0)) / most)}%` }}
            aria-label={`${say.cell(Math.floor(cell / width) + 1, (cell % width) + 1)}: ${facts.join(", ")}`}
            tabIndex={cell === Math.min(focus, symbols.length - 1) ? 0 : -1}
            onFocus={() => setFocus(cell)}
            onKeyDown={(event) => onKeyDown(event, cell)}
            onPointerDown={({ pointerType, button }) => {
              strokes.current++;
              if (pointerType === "mouse" && button === 0) paint(cell);
            }}
            onPointerEnter={({ pointerType, buttons }) => pointerType === "mouse" && buttons === 1 && paint(cell)}
            onClick={() => {
              strokes.current++;
              paint(cell);
            }}
          >
            <svg viewBox="-20 -20 40 40" aria-hidden="true">
              {arrows.map((move, rank) => (
                <path
                  key={rank}
                  d={ARROW}
                  class={rank > 0 ? "tie" : undefined}
                  style={{ rotate: `${TURNS[move]}deg` }}
                />
              ))}
              {value !== undefined && (
                <text class="worth" y="16">
                  {brief(value)}
                </text>
              )}
              {symbol === "S" && (
                <text class="start" x="-14" y="-11">
                  S
                </text>
              )}
              {(symbol === "G" || symbol === "H") && (
                <text class="pay" y="4">
                  {symbol === "G" ? "+1" : "−1"}
                </text>
              )}
              {cell === frame?.cell && <rect x="-18.5" y="-18.5" width="37" height="37" rx="3" />}
            </svg>
          </button>
        );
      })}
    </div>
  );
}
