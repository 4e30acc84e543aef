import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setThreads } from "ergodic";
import { segment } from "ergodic/field";
import { readImage } from "ergodic/io";
import { encode } from "jpeg-js";
import { PNG } from "pngjs";
import { assertClose, assertRefuses, ergodic, ergodicJson, folderWith, uniforms } from "./support.js";

const regionAt = (x, y) => (Math.hypot(x - 0.3, y - 0.4) < 0.25 ? 3 : x + y > 1.3 ? 0 : x > 0.65 ? 2 : 1);

function scene(width, height, colours, noise) {
  const random = uniforms(width);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const truth = new Uint8Array(width * height).map((_, at) => regionAt((at % width) / width, at / width / height));
  const channels = colours[0].length;
  const values = new Float64Array(truth.length * channels).map(
    (_, at) => colours[truth[Math.floor(at / channels)]][at % channels] + noise * normal(),
  );
  return { truth, image: { width, height, channels, values } };
}

const shareRight = (labels, truth) => truth.filter((label, at) => label === labels[at]).length / truth.length;
const GREYS = [[0], [1], [2], [3]];
const COLOURS = [
  [30, 30, 90],
  [200, 40, 40],
  [40, 200, 90],
  [230, 230, 60],
];

test("four regions in noise as large as their contrast are found, alike on any number of threads", () => {
  const { truth, image } = scene(413, 301, GREYS, 1);
  const [one, two] = [1, 2].map((threads) => {
    setThreads(threads);
    return segment(image, { labels: 4 });
  });
  assert.deepEqual(one, two);
  assert.ok(shareRight(one.labeling, truth) > 0.99);
  assertClose(
    one.regions.map(({ mean, covariance }) => [mean[0], covariance.values[0]]),
    GREYS.map(([grey]) => [grey, 1]),
    0,
    0.05,
  );
});

for (const neighbors of [4, 8]) {
  test(`the energy is that of the labels, and single pixels have little left to gain, with ${neighbors} neighbors`, () => {
    const { image } = scene(130, 110, GREYS, 0.6);
    const { labeling, regions, energy, energies } = segment(image, { labels: 4, neighbors, smoothness: 1 });
    const straight = neighbors === 4 ? 1 : Math.SQRT2 - 1;
    const cost = (at, label) => {
      const [mean, variance] = [regions[label].mean[0], regions[label].covariance.values[0]];
      return (Math.log(2 * Math.PI * variance) + (image.values[at] - mean) ** 2 / variance) / 2;
    };
    const bonds = (at, label) => {
      let sum = 0;
      for (let around = 0; around < 9; around++) {
        const [x, y] = [(at % 130) + (around % 3) - 1, Math.floor(at / 130) + Math.floor(around / 3) - 1];
        if (around === 4 || x < 0 || x >= 130 || y < 0 || y >= 110 || labeling[y * 130 + x] === label) continue;
        sum += around % 2 ? straight : neighbors === 8 ? straight / Math.SQRT2 : 0;
      }
      return sum;
    };
    assertClose(
      energy,
      labeling.reduce((sum, label, at) => sum + cost(at, label) + bonds(at, label) / 2, 0),
      1e-10,
    );
    assert.ok(energies.every((each, round) => round === 0 || each <= energies[round - 1] + 1e-3));
    const own = (at, label) => cost(at, label) + bonds(at, label);
    const gain = (label, at) => own(at, label) - Math.min(...regions.map((_, other) => own(at, other)));
    assert.ok(labeling.reduce((sum, label, at) => sum + gain(label, at), 0) < 1e-3 * labeling.length);
  });
}

test("a clean image keeps lines of one pixel, and says when it has too few regions", () => {
  const values = new Uint8Array(200 * 100).map((_, at) => (at % 10 === 3 ? 0 : 255));
  const { labeling, regions, notes } = segment({ width: 200, height: 100, channels: 1, values }, { labels: 3 });
  assert.deepEqual([labeling, regions.length], [values.map((value) => value / 255), 2]);
  assert.match(notes[0], /only 2 regions/);
  assert.equal(segment({ width: 1, height: 1, channels: 1, values: [0] }, { labels: 2 }).regions.length, 1);
  assertRefuses(
    () => segment({ width: 2, height: 1, channels: 1, values: [0, Number.NaN] }, { labels: 2 }),
    "bad-number",
    /column 2/,
  );
});

test("regions that differ in spread alone, or are small and faint, are found", () => {
  const disc = (radius) => (x, y) => Number(Math.hypot(x - 60, y - 70) < radius);
  const cases = [
    [disc(40), [128, 128], [8, 30]],
    [disc(14), [100, 135], [30, 30]],
    [(x, y) => (x > 120) + 2 * (y > 120), [90, 90, 160, 160], [5, 20, 5, 20]],
  ];
  for (const [labelAt, means, spreads] of cases) {
    const random = uniforms(3);
    const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
    const truth = new Uint8Array(240 * 240).map((_, at) => labelAt(at % 240, Math.floor(at / 240)));
    const values = Float64Array.from(truth, (label) => means[label] + spreads[label] * normal());
    const { labeling } = segment({ width: 240, height: 240, channels: 1, values }, { labels: means.length });
    for (const label of means.keys()) {
      const own = labeling.filter((_, at) => truth[at] === label).sort();
      const count = (labels) => labels.filter((each) => each === own[own.length >> 1]).length;
      assert.ok(count(own) > 0.85 * Math.max(own.length, count(labeling)), `region ${label} of ${means}`);
    }
  }
});

const { truth, image } = scene(96, 64, COLOURS, 10);
const data = Buffer.from(
  new Uint8ClampedArray(4 * truth.length).map((_, at) => (at % 4 === 3 ? 255 : image.values[at - (at >> 2)])),
);
const picture = { width: 96, height: 64, data };
const FILES = { "colour.png": PNG.sync.write(picture), "colour.jpg": encode(picture, 95).data };

test("the command segments PNG and JPEG, into a table or a picture", async () => {
  const cwd = folderWith(FILES);
  for (const name of Object.keys(FILES)) {
    ergodicJson(["segment", name, "--labels", "4", "-o", "out.csv"], { cwd });
    const rows = readFileSync(join(cwd, "out.csv"), "utf8").trim().split("\n");
    assert.equal(rows.length, 64);
    assert.ok(
      shareRight(
        rows.flatMap((row) => row.split(",").map(Number)),
        truth,
      ) > 0.995,
    );
  }
  ergodicJson(["segment", "colour.png", "--labels", "4", "-o", "out.png"], { cwd });
  assertClose(PNG.sync.read(readFileSync(join(cwd, "out.png"))).data.subarray(0, 3), COLOURS[truth[0]], 0, 1);
});

test("sixteen bits, transparency and PGM are read as they are", async () => {
  const read = async (bytes) => (await readImage({ name: "image", bytes })).image;
  const deep = { width: 2, height: 1, data: Buffer.from(Uint16Array.of(3, 4095).buffer) };
  const settings = { colorType: 0, inputColorType: 0, inputHasAlpha: false, bitDepth: 16 };
  assertClose(await read(PNG.sync.write(deep, settings)), { channels: 1, values: [3, 4095], white: 65_535 });
  assertClose(
    (await read(PNG.sync.write({ width: 2, height: 1, data: Buffer.from([0, 0, 0, 0, 0, 0, 0, 51]) }))).values,
    [255, 204],
  );
  assertClose((await read(Buffer.concat([PNG.sync.write(deep, settings), Buffer.from("more")]))).values, [3, 4095]);
  assertClose((await read(Buffer.from("P5\n# a comment\n2 1\n255\n\n\x07"))).values, [10, 7]);
});

test("a damaged or huge image is refused", () => {
  const [png, jpeg] = Object.values(FILES);
  const changed = (file, at, ...bytes) =>
    Buffer.concat([file.subarray(0, at), Buffer.from(bytes), file.subarray(at + bytes.length)]);
  const files = {
    "short.png": [png.subarray(0, 900), /damaged/],
    "flipped.png": [changed(png, 500, png[500] ^ 1), /damaged/],
    "short.jpg": [jpeg.subarray(0, jpeg.length >> 1), /damaged/],
    "huge.png": [changed(png, 16, 0, 1, 0, 0, 0, 1, 0, 0), /65,536 by 65,536 pixels, and the limit/],
    "huge.jpg": [changed(jpeg, jpeg.indexOf(Buffer.from([255, 192])) + 5, 200, 0, 200, 0), /limit of 64 million/],
    "text.png": ["a,b\n", /not a PNG/],
  };
  const cwd = folderWith(Object.fromEntries(Object.entries(files).map(([name, [bytes]]) => [name, bytes])));
  for (const [name, [, cause]] of Object.entries(files)) {
    const { status, stderr } = ergodic(["segment", name, "--labels", "2"], { cwd });
    assert.equal(status, 2, stderr);
    assert.match(stderr, cause);
  }
});

test("a JPEG is read upright, by its EXIF orientation", async () => {
  const jpeg = FILES["colour.jpg"];
  const { image: stored } = await readImage({ name: "a.jpg", bytes: jpeg });
  // Where the first stored row and the first stored column are shown, from the table of the EXIF standard.
  const sides = [
    "top left",
    "top right",
    "bottom right",
    "bottom left",
    "left top",
    "right top",
    "right bottom",
    "left bottom",
  ];
  for (const [at, words] of sides.entries()) {
    const exif = Buffer.from(
      `ffe10022457869660000 4d4d002a00000008 0001 011200030000000100 0${at + 1}0000 00000000`.replaceAll(" ", ""),
      "hex",
    );
    const { image } = await readImage({
      name: "a.jpg",
      bytes: Buffer.concat([jpeg.subarray(0, 2), exif, jpeg.subarray(2)]),
    });
    const { width, height, values } = image;
    assert.deepEqual([width, height], at < 4 ? [96, 64] : [64, 96]);
    const expected = values.map((_, place) => {
      const [x, y] = [Math.floor(place / 3) % width, Math.floor(place / 3 / width)];
      const [row, column] = words
        .split(" ")
        .map((side) => ({ top: y, bottom: height - 1 - y, left: x, right: width - 1 - x })[side]);
      return stored.values[3 * (96 * row + column) + (place % 3)];
    });
    assert.deepEqual(values, expected, words);
  }
});
