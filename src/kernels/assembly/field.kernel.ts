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
  const ceilings = net.ceilings;
  const members = net.members;
  const offered = costs.from(label * size);
  let count = 0;
  for (let site = 0; site < size; site++) {
    members[count] = site;
    count += i32(<i32>labels[site] !== label) & i32(offered[site] <= ceilings[site]);
  }
  for (let at = 0; at < count; at++) {
    const site = members[at];
    const own = <i32>labels[site];
    let gain = costs[own * size + site] - offered[site];
    for (let arc = net.starts[site], end = net.starts[site + 1]; arc < end; arc++) {
      const other = <i32>labels[heads[arc]];
      // Two other labels pay unless both sites switch: half for each that does not, and half if only one does.
      const share = other === label ? 0.0 : other === own ? 1.0 : 0.5;
      room[arc] = share * weights[arc];
      gain += (1 - share) * weights[arc];
    }
    net.excess[site] = gain;
  }
  const gain = sendFlow(net, count);
  for (let at = 0; at < count; at++) {
    const site = members[at];
    if (gain > least && net.parents[site] !== FREE) {
      labels[site] = <u8>label;
      ceilings[site] = offered[site] + net.strengths[site];
    }
    net.parents[site] = FREE;
    net.excess[site] = -Infinity;
  }
  return gain > least ? gain : 0;
}

/** Comes before the expansions. With many labels, most would cost a site more than all its bonds could give back. */
export function setCeilings(net: Network, costs: Doubles, labels: Bytes): void {
  for (let site = 0; site < net.size; site++)
    net.ceilings[site] = costs[<i32>labels[site] * net.size + site] + net.strengths[site];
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

/** Finds the mates and the strengths, and leaves no members. Heads must rise at each vertex, so that its arcs are met in their own order. */
export function prepareCuts(net: Network): void {
  const next = net.stamps;
  for (let vertex = 0; vertex < net.size; vertex++) next[vertex] = net.starts[vertex];
  for (let arc = 0, end = net.starts[net.size]; arc < end; arc++) net.mates[arc] = next[net.heads[arc]]++;
  for (let vertex = 0; vertex < net.size; vertex++) {
    net.parents[vertex] = FREE;
    net.excess[vertex] = -Infinity;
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
  /** For each region, what a block pays for each of its moments. */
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
  /** For a row of blocks: a row for each sum of products of two among 1 and the channels, as a lower triangle. */
  moments!: Doubles;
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
      momentRows(bench.moments, mosaic, window[0], window[1] + y, width);
      for (let region = 0; region < mosaic.regions; region++) {
        costRow(bench.costs.from((region * height + y) * width), bench.moments, mosaic, region, width);
      }
      const stride = y === 0 || y === height - 1 ? 1 : max(1, width - 1);
      for (let x = 0; x < width; x += stride) leanOutward(bench, mosaic, window, x, y);
    }
    setCeilings(bench.net, bench.costs, bench.labels);
    for (let region = 0; region < mosaic.regions; region++)
      expandLabel(bench.net, bench.costs, bench.labels, region, 1e-6);
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) labels[y * mosaic.across + x] = bench.labels[y * width + x];
    }
  }
}

export function momentRows(moments: Doubles, mosaic: Mosaic, left: i32, top: i32, count: i32): void {
  const channels = mosaic.channels;
  const scale = mosaic.scale;
  for (let i = -1; i < channels; i++) {
    for (let j = -1; j <= i; j++, moments = moments.from(count)) {
      for (let block = 0; block < count; block++) {
        let sum: f64 = 0;
        for (let y = top * scale, bottom = min(y + scale, mosaic.height); y < bottom; y++) {
          for (let x = (left + block) * scale, right = min(x + scale, mosaic.width); x < right; x++) {
            const pixel = mosaic.pixels.from((y * mosaic.width + x) * channels);
            sum += (i < 0 ? 1.0 : <f64>pixel[i]) * (j < 0 ? 1.0 : <f64>pixel[j]);
          }
        }
        moments[block] = sum;
      }
    }
  }
}

/** Minus the log-density of the pixels of `count` blocks in a row. */
export function costRow(costs: Doubles, moments: Doubles, mosaic: Mosaic, region: i32, count: i32): void {
  const terms = ((mosaic.channels + 1) * (mosaic.channels + 2)) >> 1;
  const law = mosaic.laws.from(region * terms);
  for (let block = 0; block < count; block += 2) {
    let sum = f64x2.splat(0);
    for (let term = 0; term < terms; term++)
      sum = f64x2.add(sum, f64x2.mul(f64x2.splat(law[term]), moments.lanes(term * count + block)));
    if (block + 1 < count) costs.setLanes(block, sum);
    else costs[block] = f64x2.extract_lane(sum, 0);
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
