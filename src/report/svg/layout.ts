import { instance } from "@viz-js/viz";
import type { Graph } from "../figure.js";

export type Point = [x: number, y: number];

/** In pixels, with y downward. A `curve` is a start and then three points for each cubic piece. */
export interface Layout {
  width: number;
  height: number;
  nodes: Point[];
  edges: { curve: Point[]; tip: Point; label?: Point }[];
}

/** Layers keep labels clear of each other, but their time grows steeply with the edges; springs are quick. */
const [MOST_LAYERED, MOST_LABELLED] = [45, 90];
const POINTS_PER_INCH = 72;
const MOST_REMEMBERED = 16;

const graphviz = instance();
const remembered = new Map<string, Layout>();

/**
 * Where Graphviz puts nodes of the given sizes. It sees neither labels nor weights, so no label can be read as DOT,
 * and a change of probabilities alone keeps the picture still and costs nothing.
 */
export async function layOut({ edges }: Graph, sizes: Point[], room: number): Promise<Layout> {
  const moves = edges.filter(({ from, to }) => from !== to).length;
  if (moves > MOST_LAYERED) return layoutOf(dotOf(edges, sizes, "layout=neato overlap=scale sep=0.6 start=1"));
  const across = await layoutOf(dotOf(edges, sizes, "rankdir=LR nodesep=0.22 ranksep=0.3"));
  if (across.width * 0.7 <= room) return across;
  const down = await layoutOf(dotOf(edges, sizes, "rankdir=TB nodesep=0.22 ranksep=0.25"));
  return down.width < across.width ? down : across;
}

function dotOf(edges: Graph["edges"], sizes: Point[], settings: string): string {
  const label = edges.length <= MOST_LABELLED ? 'label="0.000"' : "";
  const node = ([width, height]: Point, state: number) =>
    `${state} [width=${width / POINTS_PER_INCH} height=${height / POINTS_PER_INCH}]`;
  return `digraph { graph [${settings}] node [label="" fixedsize=true] edge [arrowsize=0.8 fontsize=14 len=1.5 ${label}]
    ${sizes.map(node).join(" ")} ${edges.map(({ from, to }, at) => `${from} -> ${to} [id=${at}]`).join(" ")} }`;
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
      return { tip, curve, label: lp ? pointOf(lp) : undefined };
    });
  return { width: right - left, height: top - bottom, nodes: objects.map(({ pos }) => pointOf(pos)), edges: routes };
}
