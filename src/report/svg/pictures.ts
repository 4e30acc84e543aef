import { encodePng } from "../../core/image.js";
import type { Pictures } from "../field-figures.js";
import { element } from "../markup.js";
import type { Canvas, Drawing } from "./drawing.js";

const [GAP, TALLEST, CAPTION] = [12, 420, 20];

export async function drawPictures({ pictures }: Pictures, { width: room }: Canvas): Promise<Drawing> {
  const shape = pictures[0].image.height / pictures[0].image.width;
  const width = Math.min((room + GAP) / pictures.length - GAP, TALLEST / shape);
  const height = width * shape;
  const body = pictures.map(async ({ label, image }, at) => {
    const x = at * (width + GAP);
    const href = `data:image/png;base64,${Buffer.from(await encodePng(image)).toString("base64")}`;
    return [
      element("image", { x, width, height, href, style: image.width < width && "image-rendering:pixelated" }),
      element("text", { x: x + width / 2, y: height + 15 }, label),
    ];
  });
  const size = { width: pictures.length * (width + GAP) - GAP, height: height + CAPTION };
  return { ...size, body: await Promise.all(body), legend: [], summary: pictures.map(({ label }) => label) };
}
