import { energy, ising, minimize, potts, sample, segment } from "ergodic/field";
import { range, uniforms } from "../shapes.js";

const sideOf = (sites) => Math.ceil(Math.sqrt(sites));
function grid(sites) {
  const [side, random] = [sideOf(sites), uniforms()];
  return {
    grid: { width: side, height: side },
    labels: 3,
    costs: range(side * side).map(() => range(3).map(() => 4 * random())),
  };
}
function graphOf(sites, neighbour) {
  const random = uniforms();
  return {
    graph: range(sites - 1).map((at) => [at + 1, neighbour(at)]),
    labels: 3,
    costs: range(sites).map(() => range(3).map(() => 4 * random())),
  };
}
const star = (sites) => graphOf(sites, () => 0);
const path = (sites) => graphOf(sites, (at) => at);

/** Smooth shading in noise, with no regions to find, as in a photograph. */
function shading(pixels, channels = 3) {
  const [side, random] = [sideOf(pixels), uniforms()];
  const values = new Uint8Array(side * side * channels).map((_, at) => {
    const [x, y, channel] = [Math.floor(at / channels) % side, Math.floor(at / channels / side), at % channels];
    return 120 + 50 * Math.sin(x / (20 + 9 * channel)) + 50 * Math.cos((x + y) / (45 - 7 * channel)) + 20 * random();
  });
  return { width: side, height: side, channels, values };
}

export default [
  {
    name: "field.potts",
    covers: ["field.energy"],
    shapes: { grid, star: { make: star, size: 30_000 } },
    size: 100_000,
    run(lattice) {
      const field = potts(lattice);
      return energy(field, new Uint8Array(field.sites.size));
    },
  },
  {
    name: "field.minimize",
    shapes: Object.fromEntries([grid, star, path].map((shape) => [shape.name, (sites) => potts(shape(sites))])),
    size: 30_000,
    run: (field) => minimize(field),
  },
  {
    name: "field.sample",
    covers: ["field.ising"],
    shapes: { grid: (sites) => ({ width: sideOf(sites), height: sideOf(sites) }) },
    size: 2000,
    run: (grid) => sample(ising({ grid }), { temperature: 3, sweeps: 50, seed: 1 }),
  },
  {
    name: "field.segment",
    shapes: { shading },
    size: 15_000,
    small: 16,
    run: (image) => segment(image, { labels: 4 }),
  },
  {
    name: "field.segment",
    variant: "labels",
    shapes: { shading: () => shading(10_000) },
    size: 6,
    run: (image, labels) => segment(image, { labels }),
  },
  {
    name: "ergodic segment",
    shapes: { shading: (pixels) => shading(pixels, 1) },
    size: 20_000,
    small: 16,
    files: ({ width, values }) => ({ "image.pgm": [`P5 ${width} ${width} 255\n`, values] }),
    args: "image.pgm --labels 4 -o regions.png",
  },
  {
    name: "ergodic field sample",
    shapes: { grid: sideOf },
    size: 2000,
    files: () => ({}),
    args: (side) => `${side}x${side} --temperature 5 --sweeps 100 --seed 1`,
  },
  {
    name: "ergodic field minimize",
    shapes: { grid: sideOf },
    size: 100_000,
    files: () => ({}),
    args: (side) => `${side}x${side} --external 0.1 -o spins.csv`,
  },
];
