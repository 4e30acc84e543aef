// Life for the report's figures, through the hooks that they carry.
import { effect } from "@preact/signals";
import type { Graph, Series } from "../../../report/figure.js";
import { step } from "./state.js";
import type { Frame } from "./work/findings.js";

/** A smaller flow would be a speck. */
const LEAST_FLOW = 0.004;
/** The walker stands on the top of a state. */
const PERCH = 21;

/** Shades each state by its probability, and puts the walker in its place. */
export function showFrame(diagram: Element, { probabilities, walker }: Frame): void {
  const most = Math.max(1 / 3, ...probabilities);
  for (const [state, shape] of diagram.querySelectorAll<SVGElement>(".node .shape").entries()) {
    shape.style.fillOpacity = String(0.04 + (0.5 * (probabilities[state] ?? 0)) / most);
  }
  const dot = diagram.querySelector<SVGElement>(".walker") ?? add(diagram, "circle", { class: "walker", r: 6 });
  dot.style.display = walker < 0 ? "none" : "";
  dot.style.offsetPath = `path("M${perchOf(diagram, walker)}h0.01")`;
}

/** Sends the probability along the arrows from the frame before, and the walker along the one that it took. */
export function showMove(
  diagram: Element,
  edges: Graph["edges"],
  before: Frame,
  { previous, walker }: Frame,
  duration: number,
): void {
  const curves = diagram.querySelectorAll(".edge path");
  const curveOf = (edge: number) => curves[edge]?.getAttribute("d") ?? "";
  const travel = (dot: Element | null, path: string, opacity = [1, 1]) =>
    dot?.animate(
      { offsetPath: [`path("${path}")`, `path("${path}")`], offsetDistance: ["0%", "100%"], opacity },
      { duration, easing: "ease-in-out" },
    );

  for (const [edge, { from, weight }] of edges.entries()) {
    const flow = before.probabilities[from] * weight;
    if (!(flow >= LEAST_FLOW)) continue;
    const drop = add(diagram, "circle", { class: "flow", r: 1.5 + 9 * Math.sqrt(flow) });
    travel(drop, curveOf(edge), [0, 0.6, 0.6, 0.6, 0])?.addEventListener("finish", () => drop.remove());
  }
  // A walker that forgot where it was may have had no arrow.
  const taken = curveOf(edges.findIndex(({ from, to }) => from === previous && to === walker)).replace("M", "L");
  travel(diagram.querySelector(".walker"), `M${perchOf(diagram, previous)}${taken}L${perchOf(diagram, walker)}`);
}

/** Keeps a line at the player's step in a figure over steps. */
export function followStep(svg: SVGSVGElement, { x }: Series, last = x[x.length - 1]): () => void {
  const [left, top, right, bottom] = (svg.dataset.frame ?? "").split(" ").map(Number);
  const line = add(svg, "path", { class: "playhead" });
  const stop = effect(() => {
    const share = step.value / last;
    line.setAttribute("d", share > 0 && share <= 1 ? `M${left + share * (right - left)},${top}V${bottom}` : "M0,0");
  });
  return () => {
    stop();
    line.remove();
  };
}

function perchOf(diagram: Element, state: number): string {
  const { x = 0, y = 0 } = diagram.querySelector<SVGElement>(`.node[data-state="${state}"]`)?.dataset ?? {};
  return `${x},${Number(y) - PERCH}`;
}

function add(parent: Element, name: string, attributes: Record<string, string | number>): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  return parent.appendChild(element);
}
