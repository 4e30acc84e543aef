import { useLayoutEffect, useRef } from "preact/hooks";
import { useWidth } from "../../card.js";
import { theme } from "../../settings.js";
import { PLANES } from "./targets.js";
import type { Frame, landscape } from "./walking.js";
import { words } from "./words.js";

type Landscape = ReturnType<typeof landscape>;

/** How many of the last steps are joined by a line. */
const TAIL = 12;
const SHADES = 6;

/** The density in shades, every draw as a dot, and what each chain has just tried. */
export function Scene({ land, frame }: { land?: Landscape; frame?: Frame }) {
  const [box, width] = useWidth();
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    if (canvas.current && width && land && frame?.model.target === land.target)
      paint(canvas.current, width, land, frame);
  }, [land, frame, width, theme.value]);
  return (
    <div ref={box} class="plane">
      <canvas ref={canvas} role="img" aria-label={words.value.scene} />
    </div>
  );
}

function paint(canvas: HTMLCanvasElement, width: number, land: Landscape, { model, step, paths, trials }: Frame): void {
  const height = (width * land.height) / land.width;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const colour = (name: string) => style.getPropertyValue(`--ergodic-${name}`);
  pen.drawImage(shaded(land), 0, 0, width, height);

  const { x: across, y: down } = PLANES[model.target];
  const placed = (x: number, y: number): [number, number] => [
    (width * (x - across[0])) / (across[1] - across[0]),
    (height * (down[1] - y)) / (down[1] - down[0]),
  ];
  const disc = ([x, y]: [number, number], radius: number) => {
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  };
  pen.globalAlpha = Math.max(0.3, 0.8 - step / 2000);
  // Step by step, so that no chain hides the others.
  const colours = paths.map((_, chain) => colour(`color-${chain}`));
  for (let at = 0; at <= step; at++) {
    for (const [chain, { x, y }] of paths.entries()) {
      const [left, top] = placed(x[at], y[at]);
      pen.fillStyle = colours[chain];
      pen.fillRect(left - 1.25, top - 1.25, 2.5, 2.5);
    }
  }

  pen.globalAlpha = 1;
  for (const [chain, { x, y }] of paths.entries()) {
    const here = placed(x[step], y[step]);
    pen.strokeStyle = pen.fillStyle = colours[chain];
    pen.lineWidth = 1.25;
    pen.beginPath();
    for (let at = Math.max(0, step - (model.sampler === "walk" ? TAIL : 1)); at <= step; at++)
      pen.lineTo(...placed(x[at], y[at]));
    pen.stroke();
    for (let at = 0; at < trials[chain].length; at += 2) {
      const [left, top] = placed(trials[chain][at], trials[chain][at + 1]);
      if (model.sampler === "nuts") disc([left, top], 2.5);
      else pen.stroke(new Path2D(`M${left - 4},${top - 4}l8,8m0,-8l-8,8`));
    }
    pen.fillStyle = colour("ink");
    disc(here, 7);
    pen.fillStyle = colours[chain];
    disc(here, 5.5);
  }
}

const pictures = new WeakMap<Landscape, OffscreenCanvas>();

/** Bands of a grey that shows on light and on dark paper. The root keeps the tails in sight. */
function shaded(land: Landscape): OffscreenCanvas {
  const picture = pictures.get(land) ?? new OffscreenCanvas(land.width, land.height);
  if (pictures.has(land)) return picture;
  const image = new ImageData(land.width, land.height);
  for (const [at, height] of land.heights.entries())
    image.data.set([125, 135, 148, (150 * Math.round(SHADES * height ** 0.35)) / SHADES], 4 * at);
  picture.getContext("2d")?.putImageData(image, 0, 0);
  pictures.set(land, picture);
  return picture;
}
