import { Bytes, Doubles, Integers } from "./span";

/** A graph in which each edge is two arcs, and what a search for a maximum flow keeps for each vertex and arc. */
@unmanaged
export class Network {
  size!: i32;
  starts!: Integers;
  heads!: Integers;
  /** The arc that leads back. */
  mates!: Integers;
  weights!: Doubles;
  /** The weights of each vertex's arcs, added up. */
  strengths!: Doubles;
  /** For a field: the most that another label may cost a site, if it is to have any hope. */
  ceilings!: Doubles;
  /** What each arc can still carry. */
  room!: Doubles;
  /** The vertices that take part in a cut. Any other is FREE, and takes all that it is sent. */
  members!: Integers;
  /** What a vertex can still send, or if negative, take. */
  excess!: Doubles;
  /** The arc toward a vertex's root, or one of the marks below. */
  parents!: Integers;
  /** Where a vertex last found a parent, counted from its first arc. */
  cursors!: Integers;
  /** When a vertex was last seen to have a root, and how far away that was. */
  stamps!: Integers;
  depths!: Integers;
  /** A ring of the vertices whose arcs are to be searched, and a stack of those that lost their way to a root. */
  active!: Integers;
  isActive!: Bytes;
  orphans!: Integers;
  front!: i32;
  waiting!: i32;
  orphanCount!: i32;
  time!: i32;
}

const ROOT: i32 = -1;
export const FREE: i32 = -2;
const ORPHAN: i32 = -3;
/** An orphan that has a parent after so many arcs looks no further, or a hub would read all its arcs for each path. */
const ENOUGH_ARCS: i32 = 8;

/**
 * Sends as much excess of the first `count` members as can be taken, along trees that are grown from the senders and mended after each path
 * (Boykov and Kolmogorov 2004, with one forest). Afterwards the vertices that are not FREE are the senders' side of the
 * smallest minimum cut. Returns the excess that is left.
 */
export function sendFlow(net: Network, count: i32): f64 {
  const excess = net.excess;
  const members = net.members;
  const size = net.size;
  for (let at = 0; at < count; at++) if (excess[members[at]] > 0) sendNextDoor(net, members[at]);
  net.front = net.waiting = net.orphanCount = net.time = 0;
  for (let at = 0; at < count; at++) {
    const vertex = members[at];
    net.stamps[vertex] = net.depths[vertex] = 0;
    if (excess[vertex] <= 0) continue;
    net.parents[vertex] = ROOT;
    activate(net, vertex);
  }
  while (net.waiting > 0) {
    const vertex = net.active[net.front];
    net.front = net.front + 1 === size ? 0 : net.front + 1;
    net.waiting--;
    net.isActive[vertex] = 0;
    grow(net, vertex);
  }
  let left: f64 = 0;
  for (let at = 0; at < count; at++) if (net.parents[members[at]] === ROOT) left += excess[members[at]];
  return left;
}

/** Most excess in a noisy image is taken one step away, which needs no tree. */
function sendNextDoor(net: Network, vertex: i32): void {
  const excess = net.excess;
  let left = excess[vertex];
  for (let arc = net.starts[vertex], end = net.starts[vertex + 1]; arc < end; arc++) {
    const head = net.heads[arc];
    const amount = least(least(left, net.room[arc]), -least(excess[head], 0));
    push(net, arc, amount);
    excess[head] += amount;
    left -= amount;
  }
  excess[vertex] = left;
}

function grow(net: Network, vertex: i32): void {
  const parents = net.parents;
  for (let arc = net.starts[vertex], end = net.starts[vertex + 1]; arc < end; arc++) {
    const head = net.heads[arc];
    while (parents[vertex] !== FREE && parents[head] === FREE && net.room[arc] > 0) {
      if (net.excess[head] < 0) {
        augment(net, vertex, arc);
        net.time++;
        while (net.orphanCount > 0) adopt(net, net.orphans[--net.orphanCount]);
      } else {
        parents[head] = net.mates[arc];
        net.stamps[head] = net.stamps[vertex];
        net.depths[head] = net.depths[vertex] + 1;
        activate(net, head);
      }
    }
  }
}

/** Sends what fits from the root of `last`, through it and along `arc`. */
function augment(net: Network, last: i32, arc: i32): void {
  const parents = net.parents;
  const taker = net.heads[arc];
  let amount = least(net.room[arc], -net.excess[taker]);
  let root = last;
  for (; parents[root] !== ROOT; root = net.heads[parents[root]])
    amount = least(amount, net.room[net.mates[parents[root]]]);
  amount = least(amount, net.excess[root]);
  push(net, arc, amount);
  net.excess[taker] += amount;
  for (let vertex = last; vertex !== root; ) {
    const up = parents[vertex];
    push(net, net.mates[up], amount);
    if (net.room[net.mates[up]] === 0) orphan(net, vertex);
    vertex = net.heads[up];
  }
  net.excess[root] -= amount;
  if (net.excess[root] === 0) orphan(net, root);
}

/** Gives an orphan the neighbour that is nearest to a root as its parent, or else frees it and orphans its children. */
function adopt(net: Network, vertex: i32): void {
  const parents = net.parents;
  const first = net.starts[vertex];
  const end = net.starts[vertex + 1];
  let best = FREE;
  let nearest = i32.MAX_VALUE;
  for (let tried = 0, arc = first + net.cursors[vertex]; tried < end - first; tried++, arc++) {
    if (tried >= ENOUGH_ARCS && best !== FREE) break;
    if (arc >= end) arc = first;
    if (parents[net.heads[arc]] === FREE || net.room[net.mates[arc]] === 0) continue;
    const depth = depthOf(net, net.heads[arc]);
    if (depth >= nearest) continue;
    best = arc;
    nearest = depth;
  }
  parents[vertex] = best;
  if (best !== FREE) {
    net.cursors[vertex] = best - first;
    net.stamps[vertex] = net.time;
    net.depths[vertex] = nearest + 1;
    return;
  }
  for (let arc = first; arc < end; arc++) {
    const head = net.heads[arc];
    if (parents[head] === FREE) continue;
    if (net.room[net.mates[arc]] > 0) activate(net, head);
    if (parents[head] === net.mates[arc]) orphan(net, head);
  }
}

/** The steps from a vertex to its root, which are noted along the way, or the largest number if it has none. */
function depthOf(net: Network, start: i32): i32 {
  const parents = net.parents;
  let depth = 0;
  let vertex = start;
  for (; net.stamps[vertex] !== net.time && parents[vertex] !== ROOT; vertex = net.heads[parents[vertex]]) {
    if (parents[vertex] === ORPHAN) return i32.MAX_VALUE;
    depth++;
  }
  depth += net.depths[vertex];
  for (let on = start, left = depth; on !== vertex; on = net.heads[parents[on]]) {
    net.stamps[on] = net.time;
    net.depths[on] = left--;
  }
  return depth;
}

function push(net: Network, arc: i32, amount: f64): void {
  net.room[arc] -= amount;
  net.room[net.mates[arc]] += amount;
}

function orphan(net: Network, vertex: i32): void {
  net.parents[vertex] = ORPHAN;
  net.orphans[net.orphanCount++] = vertex;
}

function activate(net: Network, vertex: i32): void {
  if (net.isActive[vertex]) return;
  const place = net.front + net.waiting++;
  net.active[place >= net.size ? place - net.size : place] = vertex;
  net.isActive[vertex] = 1;
}

/** `min` would spend time on NaN. */
function least(a: f64, b: f64): f64 {
  return f64x2.extract_lane(f64x2.pmin(f64x2.splat(a), f64x2.splat(b)), 0);
}
