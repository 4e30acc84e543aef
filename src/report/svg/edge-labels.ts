import type { Graph } from "../figure.js";
import type { Layout, Point } from "./layout.js";

const LABEL: Point = [36, 13];
/** Places to try along an edge. Off the middle, the labels of two opposite edges do not meet. */
const PLACES = [0.35, 0.5, 0.25, 0.62, 0.17, 0.74];

/**
 * Graphviz's spring layout lets labels pile up, far from their edges. This puts each on its edge, the heaviest first,
 * and leaves out one that has no free place.
 */
export function withLabels(layout: Layout, { edges }: Graph, sizes: Point[]): Layout {
  const taken = layout.nodes.map((centre, state) => ({ centre, size: sizes[state] }));
  const isFree = (place: Point) =>
    taken.every(({ centre, size }) =>
      [0, 1].some((axis) => 2 * Math.abs(place[axis] - centre[axis]) > size[axis] + LABEL[axis]),
    );
  const routes = layout.edges.map((route) => ({ ...route }));
  for (const at of [...edges.keys()].sort((a, b) => edges[b].weight - edges[a].weight)) {
    const { curve } = routes[at];
    const isLoop = edges[at].from === edges[at].to;
    const [x, y] = curve[3];
    const places: Point[] = isLoop
      ? [
          [x + LABEL[0] / 2 + 2, y],
          [x + 6, y - 16],
          [x + 6, y + 16],
        ]
      : PLACES.map((share) => along(curve, share));
    const label = places.find(isFree);
    if (label) taken.push({ centre: label, size: LABEL });
    routes[at].label = label;
  }
  const width = Math.max(layout.width, ...taken.map(({ centre, size }) => centre[0] + size[0] / 2));
  return { ...layout, width, edges: routes };
}

/** The point at `t` on a curve's first cubic piece. */
function along([a, b, c, d]: Point[], t: number): Point {
  const s = 1 - t;
  const at = (axis: number) => s ** 3 * a[axis] + 3 * s * t * (s * b[axis] + t * c[axis]) + t ** 3 * d[axis];
  return [at(0), at(1)];
}
