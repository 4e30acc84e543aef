import type { Image } from "../core/image.js";
import { required } from "../core/options.js";
import { counted } from "../core/words.js";
import { distinctColours, painted } from "../field/paint.js";
import { type Segmentation, segment } from "../field/segment.js";
import { labelsEnding, readImage, writeLabels } from "../io/image.js";
import { amount, amounts, counts, facts, shares, table } from "../report/blocks.js";
import { command, type Input } from "./command.js";
import { choice, number } from "./option.js";

const imageFile: Input<Image> = {
  help: "a PNG, JPEG or PGM file, grey or colour",
  async read([argument], _given, open) {
    const { image, notes } = await readImage(await open(argument));
    return { value: image, notes };
  },
};

/** Under this key, the pixels stay out of the JSON. */
const PIXELS = Symbol("pixels");
type Shown = Omit<Segmentation, "labeling"> & { [PIXELS]: { labeling: Uint8Array; picture(): Image } };

export default command({
  summary: "split an image into regions, with a Markov random field",
  examples: ["segment examples/shapes.png --labels 4 -o regions.png"],
  inputs: { image: imageFile },
  options: {
    labels: number("how many regions to look for", "K"),
    smoothness: number("what a boundary costs for each pixel of its length (default: 2)", "B"),
    neighbors: number("of each pixel: 4, which is the default, or 8", "N"),
    colors: choice("paint each region in its mean colour (the default), or in one of its own", ["mean", "distinct"]),
  },
  run({ image }, { labels, neighbors, colors, ...options }): Shown {
    const wanted = required(labels, "labels", "the number of regions to look for");
    const { labeling, ...result } = segment(image, { ...options, labels: wanted, neighbors: neighbors as 4 | 8 });
    const means = result.regions.map(({ mean }) => mean.map((value) => (255 * value) / (image.white ?? 255)));
    const palette = colors === "distinct" ? distinctColours(means.length) : means;
    return { ...result, [PIXELS]: { labeling, picture: () => painted(labeling, image.width, palette) } };
  },
  describe(result, { image }, _options, draw) {
    const { width, height, regions, energy, boundaryEnergy, energies } = result;
    const channels = (image.channels === 1 ? ["grey"] : ["red", "green", "blue"]).flatMap((name, at) => [
      [name, amounts(regions.map(({ mean }) => mean[at]))] as const,
      [
        "±",
        amounts(regions.map(({ covariance }) => Math.sqrt(covariance.values[at * (covariance.rows + 1)]))),
      ] as const,
    ]);
    const sizes = regions.map(({ pixels }) => pixels);
    const columns = [
      ["pixels", counts(sizes)],
      ["share", shares(sizes.map((size) => size / (width * height)))],
    ] as const;
    return [
      draw?.picturesFigure("The image and its regions", { image, regions: result[PIXELS].picture() }),
      facts({
        image: `${width} by ${height} pixels`,
        energy: [
          amount(energy),
          ", of which ",
          amount(boundaryEnergy),
          " on boundaries, after ",
          counted(energies.length, "round"),
        ],
      }),
      table({ size: regions.length }, [...columns, ...channels], { head: "region" }),
    ];
  },
  output: {
    help: "write the regions as a .png picture, or as a .csv of their numbers",
    check: labelsEnding,
    write: (result: Shown, file: string) =>
      writeLabels(file, result[PIXELS].labeling, result.width, result[PIXELS].picture),
  },
});
