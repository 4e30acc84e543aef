import type { Trellis } from "../figure.js";
import { element } from "../markup.js";
import { brief, type Canvas, type Drawing, fitted, widthOf } from "./drawing.js";
import { stroke } from "./plot.js";

const [ROW, TOP, NODE_WIDTH, NODE_HEIGHT] = [54, 44, 46, 24];
/** A step needs this much room for its numbers. A longer trellis goes on below, from the last step of the part above. */
const LEAST_COLUMN = 72;

export function drawTrellis(
  { states, seen, scores, sources, path }: Trellis,
  { width: room, words, palette }: Canvas,
): Drawing {
  const labels = states.map((label) => fitted(label, room / 5));
  const left = Math.max(...labels.map(widthOf)) + 10;
  const fitting = Math.max(2, Math.floor((room - left) / LEAST_COLUMN));
  const parts = Math.max(1, Math.ceil((path.length - 1) / (fitting - 1)));
  const across = Math.ceil((path.length - 1) / parts) + 1;
  const column = Math.min(120, (room - left) / across);
  const partHeight = TOP + (states.length - 0.4) * ROW;
  const body = Array.from({ length: parts }, (_, part) => {
    const first = part * (across - 1);
    const steps = [...path.keys()].slice(first, first + across);
    const x = (step: number) => left + (step - first + 0.5) * column;
    const y = (state: number) => part * partHeight + TOP + state * ROW;
    const node = (step: number, state: number) => {
      const [source, isChosen] = [sources[step][state], path[step] === state];
      const colour = isChosen ? palette.colour(1) : palette.muted;
      const way = { x1: x(step - 1) + NODE_WIDTH / 2, y1: y(source), x2: x(step) - NODE_WIDTH / 2, y2: y(state) };
      const box = {
        x: x(step) - NODE_WIDTH / 2,
        y: y(state) - NODE_HEIGHT / 2,
        width: NODE_WIDTH,
        height: NODE_HEIGHT,
        rx: 12,
      };
      const line = { stroke: colour, "stroke-width": isChosen ? 2.5 : 1 };
      return [
        step > first && source >= 0 && element("line", { ...way, ...line }),
        element("rect", { ...box, ...line, fill: palette.paper, "data-state": state }),
        element("text", { x: x(step), y: y(state) + 4, "font-size": 11 }, brief(scores[step][state])),
      ];
    };
    return [
      labels.map((label, state) => element("text", { x: left - 4, y: y(state) + 4, "text-anchor": "end" }, label)),
      steps.map((step) => [
        element("text", { x: x(step), y: y(0) - 24, "font-weight": 600 }, fitted(seen[step] || "–", column - 4)),
        states.map((_, state) => node(step, state)),
      ]),
    ];
  });
  return {
    width: left + across * column,
    height: parts * partHeight,
    body,
    legend: [
      { label: words.mark ?? "", sample: stroke(palette.colour(1)) },
      { label: words.key ?? "", sample: stroke(palette.muted) },
    ],
    summary: path.map((state, step) => `${seen[step]}: ${states[state]}`),
  };
}
