import { instance } from "@viz-js/viz";
import type { Graph } from "../figure.js";
import { withLabels } from "./edge-labels.js";

export type Point = [x: number, y: number];

/** In pixels, with y downward. A `curve` is a start and then three points for each cubic piece. */
export interface Layout {
  width: number;
  height: number;
  nodes: Point[];
  edges: { curve: Point[]; tip: Point; label?: Point }[];
}

/** Layers keep labels clear of each other, but their time grows steeply with the edges; springs are quick. */
const [MOST_LAYERED, MOST_LABELLED] = [45, 120];
const MOST_IN_RING = 30;
const ACROSS = "rankdir=LR nodesep=0.22 ranksep=0.25";
const DOWN = "rankdir=TB nodesep=0.3 ranksep=0.25";
const RING = "layout=neato";
const SPRINGS = "layout=neato overlap=vpsc sep=0.5 start=1";
/** A layout that must shrink below `LEGIBLE` gives way to the next, if that is larger by the factor `WORTHWHILE`. */
const [LEGIBLE, WORTHWHILE, TALLEST] = [0.72, 1.2, 720];
const POINTS_PER_INCH = 72;
const MOST_REMEMBERED = 16;

const graphviz = instance();
const remembered = new Map<string, Layout>();

/**
 * Where Graphviz puts nodes of the given sizes. It sees neither labels nor weights, so no label can be read as DOT,
 * and a change of probabilities alone keeps the picture still and costs nothing.
 */
export async function layOut(graph: Graph, sizes: Point[], room: number): Promise<Layout> {
  const { edges } = graph;
  const count = sizes.length;
  const moves = edges.filter(({ from, to }) => from !== to);
  const isRow = moves.every(({ from, to }) => Math.abs(from - to) === 1);
  const isRound = moves.every(({ from, to }) => [1, count - 1].includes(Math.abs(from - to)));
  const loose = count <= MOST_IN_RING && (isRound || moves.length > count ** 2 / 4) ? RING : SPRINGS;
  const choices = moves.length > MOST_LAYERED ? [loose] : [ACROSS, DOWN, ...(isRound && count > 8 ? [loose] : [])];
  const scaleOf = ({ width, height }: Layout) => Math.min(room / width, Math.max(room, TALLEST) / height);
  let best: Layout | undefined;
  for (const settings of choices) {
    const placed = await layoutOf(dotOf(edges, sizes, settings, isRow));
    const layout = settings === loose && edges.length <= MOST_LABELLED ? withLabels(placed, graph, sizes) : placed;
    if (!best || scaleOf(layout) > WORTHWHILE * scaleOf(best)) best = layout;
    if (scaleOf(best) >= LEGIBLE) break;
  }
  return best as Layout;
}

/** In a row, every edge is given in rising order, which keeps the states in theirs. */
function dotOf(edges: Graph["edges"], sizes: Point[], settings: string, isRow: boolean): string {
  const label = settings === ACROSS || settings === DOWN ? 'label="0.0000"' : "";
  const spacing = sizes.reduce((most, [width]) => Math.max(most, width), 0) + (edges.length <= MOST_LABELLED ? 72 : 30);
  const radius = spacing / (2 * Math.sin(Math.PI / Math.max(2, sizes.length)));
  const inches = (pixels: number) => (pixels / POINTS_PER_INCH).toFixed(3);
  const node = ([width, height]: Point, state: number) => {
    const angle = (2 * Math.PI * state) / sizes.length;
    const pin =
      settings === RING ? `pos="${inches(radius * Math.sin(angle))},${inches(radius * Math.cos(angle))}!"` : "";
    return `${state} [width=${inches(width)} height=${inches(height)} ${pin}]`;
  };
  const edge = ({ from, to }: Graph["edges"][number], at: number) =>
    isRow && from > to ? `${to} -> ${from} [id=${at} dir=back]` : `${from} -> ${to} [id=${at}]`;
  return `digraph {
    graph [${settings}] node [label="" fixedsize=true]
    edge [arrowsize=0.8 fontsize=14 len=${inches(1.5 * spacing)} ${label}]
    ${sizes.map(node).join(" ")} ${edges.map(edge).join(" ")}
  }`;
}

async function layoutOf(dot: string): Promise<Layout> {
  const layout = remembered.get(dot) ?? parsed((await graphviz).renderString(dot, { format: "json0" }));
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  remembered.set(dot, layout);
  return layout;
}

function parsed(json: string): Layout {
  type Placed = { id: string; pos: string; lp?: string };
  const { bb, objects, edges = [] }: { bb: string; objects: Placed[]; edges?: Placed[] } = JSON.parse(json);
  const [left, bottom, right, top] = bb.split(",").map(Number);
  const pointOf = (text: string): Point => {
    const [x, y] = text.split(",").slice(-2).map(Number);
    return [x - left, top - y];
  };
  const routes = edges
    .sort((a, b) => Number(a.id) - Number(b.id))
    .map(({ pos, lp }) => {
      const [tip, ...curve] = pos.split(" ").map(pointOf);
      return { tip, curve: pos.startsWith("s") ? curve.reverse() : curve, label: lp ? pointOf(lp) : undefined };
    });
  return { width: right - left, height: top - bottom, nodes: objects.map(({ pos }) => pointOf(pos)), edges: routes };
}
