import { InputError } from "../core/errors.js";
import { type Image, requirePixels } from "../core/image.js";
import { checkKeys, numberFrom, wholeNumber } from "../core/options.js";
import type { Watched } from "../core/progress.js";
import { counted } from "../core/words.js";
import { withArena } from "../kernels/arena.js";
import { expectWork } from "../kernels/bands.js";
import { doubles } from "../linalg/arithmetic.js";
import { firstGuess, type Mosaic, noiseOf } from "./guess.js";
import { withMisfits } from "./misfits.js";
import { neighboursOf } from "./model.js";
import { type Region, regionsOf } from "./regions.js";
import { type Bonds, boundaryEnergy, relabelInto } from "./windows.js";

export interface SegmentOptions extends Watched {
  /** How many regions to look for, up to 64. A region need not be in one piece. */
  labels: number;
  /** What a straight boundary costs for each pixel of its length, in log-likelihood; by default 2. */
  smoothness?: number;
  /** By default 4. With 8, a boundary costs more nearly the same in every direction. */
  neighbors?: 4 | 8;
}

export interface Segmentation {
  width: number;
  height: number;
  /** The region of each pixel, row after row. */
  labeling: Uint8Array;
  /** From the darkest to the brightest. */
  regions: Pick<Region, "pixels" | "mean" | "covariance">[];
  /** Minus the log-density of the pixels in their regions, plus `boundaryEnergy`. */
  energy: number;
  boundaryEnergy: number;
  /** The energy after each round on single pixels. */
  energies: number[];
  converged: boolean;
  notes: string[];
}

const [MOST_REGIONS, MOST_CHANNELS] = [64, 16];
/** The rounds at one size of block end when one gains less than this for each block. */
const LEAST_GAIN = 1e-3;
const MOST_ROUNDS = 100;
/** How often labels that are left over look for regions that were missed. */
const MOST_SEARCHES = 3;
/** A region with less than this part of an even share may be a speck of noise. */
const SPECK = 0.01;

/**
 * Splits an image into regions, each with a normal law of its own, under a Potts prior on the labels. After a first
 * guess it finds the laws and the labels in turn, on ever smaller blocks of pixels. It ends near a local minimum.
 *
 * @example
 * const values = [12, 9, 11, 8, 200, 205, 198, 203];
 * segment({ width: 4, height: 2, channels: 1, values }, { labels: 2 }).labeling; // => [0, 0, 0, 0, 1, 1, 1, 1]
 */
export function segment(image: Image, options: SegmentOptions): Segmentation {
  checkKeys("segment", options, ["labels", "smoothness", "neighbors", "onProgress"]);
  const wanted = wholeNumber(options.labels, "labels", 2, MOST_REGIONS);
  const bonds = bondsOf(numberFrom(options.smoothness ?? 2, "smoothness", 0, 1e6), neighboursOf(options.neighbors));
  const grain = grainOf(image);
  const { width, height } = image;
  expectWork(100 * wanted * width * height);
  const noise = noiseOf(image);
  // Rounding to whole values is noise of variance 1/12. Clipping at black or white piles pixels on one value.
  const floor = grain ** 2 / 12 + (Number.isFinite(noise) ? noise / 10 : 0) ** 2;
  return withArena((arena) => {
    arena.require(4 * image.values.length, "Segmenting this image");
    const pixels = arena.array(Float32Array, image.values.length);
    pixels.view().set(image.values);
    const settledFrom = (start: Mosaic) => {
      let mosaic = start;
      let regions = inOrder(mosaic, regionsOf(image, mosaic, wanted, floor));
      for (let round = 0, energies: number[] = []; ; round++) {
        const before = energies.at(-1) ?? Infinity;
        relabelInto(mosaic, image, pixels, regions, bonds, round, options);
        regions = inOrder(mosaic, regionsOf(image, mosaic, regions.length, floor));
        const boundary = boundaryEnergy(mosaic, image, bonds);
        const energy = totalOf(regions) + boundary;
        energies.push(energy);
        const converged = before - energy < LEAST_GAIN * mosaic.labels.length;
        if (!converged && energies.length < MOST_ROUNDS) continue;
        if (mosaic.scale === 1)
          return { labeling: mosaic.labels, regions, energy, boundaryEnergy: boundary, energies, converged };
        [mosaic, energies] = [halved(mosaic, image), []];
      }
    };
    let best = settledFrom(firstGuess(image, wanted, noise));
    for (let search = 0; search < MOST_SEARCHES; search++) {
      const isLarge = best.regions.map((region) => region.pixels * wanted >= SPECK * width * height);
      if (isLarge.filter(Boolean).length === wanted) break;
      // Small regions give their labels up only if no other is left over.
      const mosaic = {
        scale: 1,
        labels: best.regions.length < wanted ? best.labeling : keeping(best.labeling, isLarge),
      };
      const kept = inOrder(mosaic, regionsOf(image, mosaic, wanted, floor));
      const labels = withMisfits(image, mosaic.labels, kept, floor, wanted - kept.length);
      const next = labels && settledFrom({ scale: 1, labels });
      const margin = next && next.regions.length > best.regions.length ? 0 : LEAST_GAIN * width * height;
      if (!next || next.energy >= best.energy - margin) break;
      best = next;
    }
    const notes = [
      best.regions.length < wanted && `Found only ${counted(best.regions.length, "region")} at this \`smoothness\`.`,
      !best.converged && `The energy was still falling after ${MOST_ROUNDS} rounds.`,
    ].filter((note) => typeof note === "string");
    const regions = best.regions.map(({ pixels, mean, covariance }) => ({ pixels, mean, covariance }));
    return { width, height, ...best, regions, notes };
  });
}

/** With 8 neighbours, bonds weigh in inverse proportion to their length, and a straight boundary crosses three. */
function bondsOf(smoothness: number, neighbors: 4 | 8): Bonds {
  const straight = neighbors === 4 ? smoothness : smoothness / (1 + Math.SQRT2);
  return { straight, diagonal: neighbors === 4 ? 0 : straight / Math.SQRT2 };
}

/** Checks an image, and gives the least difference between values that can mean anything. */
function grainOf(image: Image): number {
  const { width, height, channels, values } = image ?? {};
  const fits =
    [width, height, channels].every((count) => Number.isInteger(count) && count > 0) && channels <= MOST_CHANNELS;
  if (fits) requirePixels(width, height);
  if (!fits || values?.length !== width * height * channels) {
    const mend = `Give { width, height, channels, values }, with a value for each of up to ${MOST_CHANNELS} channels of each pixel.`;
    throw new InputError("bad-shape", "The image's values do not fit its size.", mend);
  }
  let [largest, isWhole] = [0, true];
  for (let at = 0; at < values.length; at++) {
    if (!(Math.abs(values[at]) < 1e30)) {
      const where = { row: Math.floor(at / channels / width) + 1, column: (Math.floor(at / channels) % width) + 1 };
      throw new InputError("bad-number", `A pixel has the value ${values[at]}.`, "Give finite numbers.", where);
    }
    largest = Math.max(largest, Math.abs(values[at]));
    isWhole &&= Number.isInteger(values[at]);
  }
  // The kernel holds pixels in single precision.
  return Math.max(Number(isWhole), 1e-6 * largest);
}

/** Drops the labels that no pixel has, and numbers the others by brightness. */
function inOrder({ labels }: Mosaic, found: (Region | undefined)[]): Region[] {
  const regions = found
    .filter((region) => region !== undefined)
    .sort((a, b) => doubles.sum(a.mean) - doubles.sum(b.mean));
  const places = found.map((region) => regions.indexOf(region as Region));
  if (places.some((place, label) => place !== label))
    for (let at = 0; at < labels.length; at++) labels[at] = places[labels[at]];
  return regions;
}

/** Each pixel of a label that is not kept takes that of the pixel before. */
function keeping(labels: Uint8Array, isKept: boolean[]): Uint8Array {
  let last = isKept.indexOf(true);
  return labels.map((label) => {
    if (isKept[label]) last = label;
    return last;
  });
}

function totalOf(regions: Region[]): number {
  return regions.reduce((sum, { energy }) => sum + energy, 0);
}

function halved({ scale, labels }: Mosaic, { width, height }: Image): Mosaic {
  const [before, across, down] = [width / scale, (2 * width) / scale, (2 * height) / scale].map(Math.ceil);
  const finer = new Uint8Array(across * down);
  for (let y = 0; y < down; y++)
    for (let x = 0; x < across; x++) finer[y * across + x] = labels[(y >> 1) * before + (x >> 1)];
  return { scale: scale / 2, labels: finer };
}
