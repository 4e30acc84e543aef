/** Twice the pixels keep text sharp in slides and in print. */
const ZOOM = 2;

/**
 * A standalone SVG as a PNG of twice its size, in the system's fonts. In Node only.
 *
 * @example
 * (await renderPng(await plot("diagram", [[0, 1], [1, 0]])))[0]; // => 0x89
 */
export async function renderPng(svg: string): Promise<Uint8Array> {
  const { Resvg } = await import("@resvg/resvg-js");
  return new Resvg(svg, { fitTo: { mode: "zoom", value: ZOOM }, logLevel: "off" }).render().asPng();
}
