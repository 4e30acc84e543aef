import { FREE, Network, sendFlow } from "./flow";
import { Bytes, Doubles, Floats, Integers } from "./span";
import { Thread } from "./thread";

/**
 * Gives `label` to the set of sites for which that lowers a Potts energy most, by a minimum cut (Boykov, Veksler and
 * Zabih 2001), unless the gain is at most `least`. `costs` has a row for each label. Returns the gain.
 */
export function expandLabel(net: Network, costs: Doubles, labels: Bytes, label: i32, least: f64): f64 {
  const size = net.size;
  const heads = net.heads;
  const weights = net.weights;
  const room = net.room;
  const strengths = net.strengths;
  const excess = net.excess;
  let hopes = false;
  for (let site = 0; site < size; site++) {
    const own = <i32>labels[site];
    let gain = own === label ? -Infinity : costs[own * size + site] - costs[label * size + site];
    // With many labels, most sites would lose more than all their bonds could give back. They take any flow.
    excess[site] = -Infinity;
    if (gain < -strengths[site]) continue;
    for (let arc = net.starts[site], end = net.starts[site + 1]; arc < end; arc++) {
      const other = <i32>labels[heads[arc]];
      // Two other labels pay unless both sites switch: half for each that does not, and half if only one does.
      const share = own === label || other === label ? 0.0 : other === own ? 1.0 : 0.5;
      room[arc] = share * weights[arc];
      gain += (1 - share) * weights[arc];
    }
    excess[site] = gain;
    if (gain > 0) hopes = true;
  }
  const gain = hopes ? sendFlow(net) : 0;
  if (gain <= least) return 0;
  for (let site = 0; site < size; site++) if (net.parents[site] !== FREE) labels[site] = <u8>label;
  return gain;
}

/** Lays out the graph of a grid. With a `diagonal` weight other than 0, a site has 8 neighbours. */
export function layGrid(net: Network, width: i32, height: i32, straight: f64, diagonal: f64): void {
  let arc = 0;
  net.size = width * height;
  for (let y = 0, site = 0; y < height; y++) {
    for (let x = 0; x < width; x++, site++) {
      net.starts[site] = arc;
      for (let row = max(0, y - 1); row <= min(height - 1, y + 1); row++) {
        for (let column = max(0, x - 1); column <= min(width - 1, x + 1); column++) {
          const isStraight = (row === y) !== (column === x);
          if (!isStraight && (row === y || diagonal === 0)) continue;
          net.heads[arc] = row * width + column;
          net.weights[arc++] = isStraight ? straight : diagonal;
        }
      }
    }
  }
  net.starts[net.size] = arc;
}

/** Finds the mates and the strengths. Heads must rise at each vertex, so that its arcs are met in their own order. */
export function prepareCuts(net: Network): void {
  const next = net.stamps;
  for (let vertex = 0; vertex < net.size; vertex++) next[vertex] = net.starts[vertex];
  for (let arc = 0, end = net.starts[net.size]; arc < end; arc++) net.mates[arc] = next[net.heads[arc]]++;
  for (let vertex = 0; vertex < net.size; vertex++) {
    net.strengths[vertex] = 0;
    for (let arc = net.starts[vertex]; arc < net.starts[vertex + 1]; arc++) net.strengths[vertex] += net.weights[arc];
  }
}

/** An image in square blocks of pixels, each of which has one label. */
@unmanaged
export class Mosaic {
  pixels!: Floats;
  width!: i32;
  height!: i32;
  channels!: i32;
  /** The side of a block, and how many lie across and down. */
  scale!: i32;
  across!: i32;
  down!: i32;
  labels!: Bytes;
  regions!: i32;
  /** For each region: a constant, its mean, and the rows of a lower triangle that whitens a pixel. */
  laws!: Doubles;
  straight!: f64;
  diagonal!: f64;
  /** The left, top, width and height of each window, in blocks. */
  windows!: Integers;
  /** The address of each thread's `Bench`. */
  benches!: Integers;
}

/** A window as a field of its own. */
@unmanaged
export class Bench {
  net!: Network;
  costs!: Doubles;
  labels!: Bytes;
  /** The shape that `net` is laid out for. */
  width!: i32;
  height!: i32;
}

/** Expands each label once in each window, with all outside it held fixed. No two windows may touch. */
export function relabelWindows(_band: i32, first: i32, last: i32, mosaic: Mosaic): void {
  const bench = changetype<Bench>(mosaic.benches[Thread.index]);
  for (let at = first; at < last; at++) {
    const window = mosaic.windows.from(4 * at);
    const width = window[2];
    const height = window[3];
    if (width !== bench.width || height !== bench.height) {
      layGrid(bench.net, width, height, mosaic.straight, mosaic.diagonal);
      prepareCuts(bench.net);
      bench.width = width;
      bench.height = height;
    }
    const labels = mosaic.labels.from(window[1] * mosaic.across + window[0]);
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) bench.labels[y * width + x] = labels[y * mosaic.across + x];
      for (let region = 0; region < mosaic.regions; region++) {
        costRow(bench.costs.from((region * height + y) * width), mosaic, region, window[0], window[1] + y, width);
      }
      const stride = y === 0 || y === height - 1 ? 1 : max(1, width - 1);
      for (let x = 0; x < width; x += stride) leanOutward(bench, mosaic, window, x, y);
    }
    for (let region = 0; region < mosaic.regions; region++)
      expandLabel(bench.net, bench.costs, bench.labels, region, 1e-6);
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) labels[y * mosaic.across + x] = bench.labels[y * width + x];
    }
  }
}

/** Minus the log-density of the pixels of `count` blocks in a row. */
function costRow(costs: Doubles, mosaic: Mosaic, region: i32, left: i32, top: i32, count: i32): void {
  const channels = mosaic.channels;
  const scale = mosaic.scale;
  const law = mosaic.laws.from(region * (1 + channels + channels * channels));
  const means = law.from(1);
  const whitening = means.from(channels);
  for (let block = 0; block < count; block++) {
    let sum: f64 = 0;
    for (let y = top * scale, bottom = min(y + scale, mosaic.height); y < bottom; y++) {
      for (let x = (left + block) * scale, right = min(x + scale, mosaic.width); x < right; x++) {
        const pixel = mosaic.pixels.from((y * mosaic.width + x) * channels);
        sum += law[0];
        for (let i = 0; i < channels; i++) {
          let white: f64 = 0;
          for (let j = 0; j <= i; j++) white += whitening[i * channels + j] * (<f64>pixel[j] - means[j]);
          sum += 0.5 * white * white;
        }
      }
    }
    costs[block] = sum;
  }
}

/** A site on a window's edge gains by agreeing with each neighbour outside. */
function leanOutward(bench: Bench, mosaic: Mosaic, window: Integers, x: i32, y: i32): void {
  for (let row = y - 1; row <= y + 1; row++) {
    for (let column = x - 1; column <= x + 1; column++) {
      if (row >= 0 && row < window[3] && column >= 0 && column < window[2]) continue;
      if (<u32>(window[0] + column) >= <u32>mosaic.across || <u32>(window[1] + row) >= <u32>mosaic.down) continue;
      const label = <i32>mosaic.labels[(window[1] + row) * mosaic.across + window[0] + column];
      bench.costs[(label * window[3] + y) * window[2] + x] -=
        row === y || column === x ? mosaic.straight : mosaic.diagonal;
    }
  }
}
