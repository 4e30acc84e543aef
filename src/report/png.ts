/** Twice the pixels keep text sharp in slides and in print. */
const ZOOM = 2;
/** Left to itself, the rasteriser sets a line with any such letter in the first font that has it, often a serif. */
const EAST_ASIAN = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/u;
const EAST_ASIAN_FONTS = "'Noto Sans CJK SC', 'PingFang SC', 'Microsoft YaHei', ";

/**
 * A standalone SVG as a PNG of twice its size, in the system's fonts. In Node only.
 *
 * @example
 * (await renderPng(await plot("diagram", [[0, 1], [1, 0]])))[0]; // => 0x89
 */
export async function renderPng(svg: string): Promise<Uint8Array> {
  const { Resvg } = await import("@resvg/resvg-js");
  const source = EAST_ASIAN.test(svg) ? svg.replace('font-family="', `$&${EAST_ASIAN_FONTS}`) : svg;
  return new Resvg(source, { fitTo: { mode: "zoom", value: ZOOM }, logLevel: "off" }).render().asPng();
}

/** What a `.png` or `.svg` file of this picture holds. */
export async function pictureFile(svg: string, file: string): Promise<string | Uint8Array> {
  return /\.png$/i.test(file) ? renderPng(svg) : `${svg}\n`;
}
