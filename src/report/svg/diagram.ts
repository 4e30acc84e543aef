import type { Graph } from "../figure.js";
import { element } from "../markup.js";
import { brief, type Canvas, type Drawing, fitted, widthOf } from "./drawing.js";
import { type Layout, layOut, type Point } from "./layout.js";

const LONGEST_LABEL = 130;
const PADDING = 8;

export async function drawDiagram(graph: Graph, { width: room, words, palette }: Canvas): Promise<Drawing> {
  const { nodes, edges } = graph;
  const labels = nodes.map(({ label }) => fitted(label, LONGEST_LABEL));
  // Sizes come in steps, so that typing a letter seldom moves anything.
  const sizes = labels.map((label): Point => [Math.max(40, 12 * Math.ceil((1.15 * widthOf(label) + 16) / 12)), 40]);
  const layout = await layOut(graph, sizes, room);
  const heaviest = edges.reduce((most, { weight }) => Math.max(most, weight), 0);
  const texts = edges.map(({ from, to, weight }) => `${nodes[from].label} → ${nodes[to].label}: ${brief(weight)}`);

  const isLabelled = layout.edges.some(({ label }) => label);
  const pen = (weight: number) => ({
    fill: "none",
    stroke: palette.muted,
    "stroke-width": 0.8 + (1.7 * weight) / heaviest,
  });
  const opacityOf = (weight: number) => !isLabelled && 0.15 + (0.75 * weight) / heaviest;

  const arrows = edges.map(({ from, to, weight }, at) => {
    const { curve, tip } = layout.edges[at];
    const d = `M${pathOf(curve.slice(0, 1))}C${pathOf(curve.slice(1))}`;
    return element(
      "g",
      { class: "edge", "data-from": from, "data-to": to, fill: palette.muted, opacity: opacityOf(weight) },
      element("title", {}, texts[at]),
      element("path", { d, ...pen(weight) }),
      element("polygon", { points: pathOf(arrowhead(curve[curve.length - 1], tip)) }),
    );
  });
  const weights = layout.edges.map(({ label }, at) => {
    if (!label) return undefined;
    const [[x, y], text] = [label, brief(edges[at].weight)];
    // A line that showed above a decimal point would make a colon of it.
    const backing = {
      x: x - 0.47 * widthOf(text),
      y: y - 6,
      width: 0.94 * widthOf(text),
      height: 11,
      fill: palette.paper,
    };
    return [element("rect", backing), element("text", { x, y: y + 4 }, text)];
  });

  const shape = ({ group, absorbing }: Omit<Graph["nodes"][number], "label">, rx: number, ry: number, cx = 0) => {
    const colour = group < 0 ? palette.muted : palette.colour(group);
    const outline = { stroke: colour, "stroke-width": 1.5, "stroke-dasharray": group < 0 && "4 2.5" };
    const inset = Math.min(3.5, ry / 2.5);
    return [
      element("ellipse", { cx, rx, ry, fill: palette.paper }),
      element("ellipse", { class: "shape", cx, rx, ry, fill: colour, "fill-opacity": 0.14, ...outline }),
      absorbing && element("ellipse", { cx, rx: rx - inset, ry: ry - inset, fill: "none", stroke: colour }),
    ];
  };
  const circles = nodes.map((node, state) => {
    const [x, y] = layout.nodes[state];
    return element(
      "g",
      { class: "node", "data-state": state, "data-x": x, "data-y": y, transform: `translate(${pathOf([[x, y]])})` },
      element("title", {}, node.label),
      shape(node, sizes[state][0] / 2, sizes[state][1] / 2),
      element("text", { y: 4.5, "font-size": 13 }, labels[state]),
    );
  });

  const kinds = [
    { label: words.closed, node: nodes.find(({ group, absorbing }) => group >= 0 && !absorbing) },
    { label: words.absorbing, node: nodes.find(({ absorbing }) => absorbing) },
    { label: words.transient, node: nodes.find(({ group }) => group < 0) },
  ];
  const isReducible = nodes.some(({ group }) => group !== 0);
  const classes = kinds.flatMap(({ label, node }) =>
    isReducible && label && node ? { label, sample: shape(node, 8, 7, 9) } : [],
  );
  const strengths = (isLabelled ? [] : [heaviest / 10, heaviest / 2, heaviest]).map((weight) => ({
    label: brief(weight),
    sample: element("path", { d: "M0,0h18", ...pen(weight), opacity: opacityOf(weight) }),
  }));
  const { scale, ...size } = fitInto(layout, room);
  const transform = `scale(${scale.toFixed(4)}) translate(${PADDING},${PADDING})`;
  return {
    ...size,
    body: element(
      "g",
      { class: "diagram", transform },
      arrows,
      element("g", { "pointer-events": "none" }, weights),
      circles,
    ),
    legend: [...classes, ...strengths],
    summary: texts,
  };
}

/** A small diagram grows a little, and a large one shrinks to fit. */
function fitInto(layout: Layout, room: number) {
  const [width, height] = [layout.width + 2 * PADDING, layout.height + 2 * PADDING];
  const scale = Math.min(1.25, room / width);
  return { scale, width: width * scale, height: height * scale };
}

function arrowhead([x, y]: Point, tip: Point): Point[] {
  const [across, down] = [0.42 * (tip[1] - y), 0.42 * (x - tip[0])];
  return [tip, [x + across, y + down], [x - across, y - down]];
}

function pathOf(points: Point[]): string {
  return points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");
}
