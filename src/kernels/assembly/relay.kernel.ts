import { copyInto, Doubles, Integers } from "./span";
import { Paths } from "./walk.kernel";
import { AT_HUB, AT_TARGET, enlist, Walker, walkAlone, walkTogether } from "./walker";

/**
 * One long path on a chain too large for the cache. A stretch runs from a hub to the first hub after its least length, and
 * has a stream of its own, keyed by the hub and the number of the departure. So the next stretch from every hub can be drawn
 * ahead, on any thread, and the path is joined from them. Each is used once and in order, so the path's law is kept.
 */
@unmanaged
export class Relay {
  paths!: Paths;
  hubs!: i32;
  /** The least length grows to this with the departures, so that a short path draws little in vain. */
  least!: i32;
  /** The most states of a stretch that are drawn ahead. The path's own walker finishes a longer one. */
  room!: i32;
  /** For each hub a walker, a row of `room` states, and the number of the departure that they are for. */
  walkers!: Integers;
  stretches!: Integers;
  departures!: Doubles;
  /** The hub whose stretch is being copied, or -1; how much of it has been; how many are being drawn; their hubs. */
  cursor!: Integers;
  /** Scratch: a place for each hub, and one more for each thread. */
  lanes!: Integers;
}

const HUB = 0;
const COPIED = 1;
const DRAWING = 2;
const LIST = 3;

export function startRelay(relay: Relay, path: i32): void {
  relay.cursor[HUB] = -1;
  relay.cursor[DRAWING] = 0;
  for (let hub = 0; hub < relay.hubs; hub++) {
    relay.departures[hub] = 0;
    orderStretch(relay, path, hub);
  }
}

/**
 * Like `extendPaths` for the one walker `index`, whose states go to the first row. Where it must wait for a stretch, it
 * returns how many turns of `drawStretches` should finish that, and is then called again with `resumes`. Else 0.
 */
export function extendRelay(relay: Relay, index: i32, path: i32, room: i32, stops: bool, resumes: bool): i32 {
  const walk = relay.paths.walk;
  const cursor = relay.cursor;
  const walker = Walker.at(relay.paths.walkers, index);
  if (resumes) dropDrawn(relay);
  else walker.length = 0;
  while (walker.length < room && !walker.hasEnded) {
    if (cursor[HUB] < 0 && Walker.halts(walk, walker.node, AT_HUB)) {
      const hub = walker.node / walk.hubSpacing;
      const ahead = Walker.at(relay.walkers, hub);
      if (!ahead.hasEnded) return max(ahead.least - ahead.length, 0) + (3 * walk.hubSpacing) / 2;
      cursor[HUB] = hub;
      cursor[COPIED] = 0;
    }
    if (cursor[HUB] >= 0) copyStretch(relay, path, walker, room, stops);
    else walkAlone(walk, walker, relay.paths.states, room, AT_HUB | (stops ? AT_TARGET : 0));
    walker.hasEnded = stops ? walk.targets[walker.node] : 0;
  }
  relay.paths.lengths[0] = walker.hasEnded ? -walker.length : walker.length;
  return 0;
}

/** The stretches are dealt to the `hands` in turn, since the older ones have less left to draw. */
export function drawStretches(hand: i32, _first: i32, _last: i32, relay: Relay, hands: i32, turns: i32): void {
  const lanes = relay.lanes.from(hand * (relay.hubs / hands + 1));
  let count = 0;
  for (let at = hand; at < relay.cursor[DRAWING]; at += hands) lanes[count++] = relay.cursor[LIST + at];
  walkTogether(relay.paths.walk, relay.walkers, relay.stretches, lanes, count, relay.room, false, turns);
}

function dropDrawn(relay: Relay): void {
  const list = relay.cursor.from(LIST);
  let count = 0;
  for (let at = 0; at < relay.cursor[DRAWING]; at++) {
    list[count] = list[at];
    count += <i32>!Walker.at(relay.walkers, list[at]).hasEnded;
  }
  relay.cursor[DRAWING] = count;
}

function orderStretch(relay: Relay, path: i32, hub: i32): void {
  const walker = Walker.at(relay.walkers, hub);
  relay.departures[hub] += 1;
  walker.start(<u64>relay.paths.walk.seed, path, hub, <u64>relay.departures[hub]);
  walker.node = hub * relay.paths.walk.hubSpacing;
  walker.hasEnded = 0;
  const least = min((relay.departures[hub] - 1) * relay.paths.walk.hubSpacing, relay.least);
  enlist(relay.paths.walk, walker, hub * relay.room, <i32>least);
  relay.cursor[LIST + relay.cursor[DRAWING]] = hub;
  relay.cursor[DRAWING] += 1;
}

function copyStretch(relay: Relay, path: i32, walker: Walker, room: i32, stops: bool): void {
  const cursor = relay.cursor;
  const ahead = Walker.at(relay.walkers, cursor[HUB]);
  const from = relay.stretches.from(cursor[HUB] * relay.room + cursor[COPIED]);
  const to = relay.paths.states.from(walker.length);
  const targets = relay.paths.walk.targets;
  let count = min(ahead.length - cursor[COPIED], room - walker.length);
  for (let at = 0; stops && at < count; at++) if (targets[from[at]] !== 0) count = at + 1;
  copyInto<i32>(to, from, count);
  walker.node = to[count - 1];
  walker.length += count;
  cursor[COPIED] += count;
  if (cursor[COPIED] < ahead.length) return;
  walker.s0 = ahead.s0;
  walker.s1 = ahead.s1;
  walker.s2 = ahead.s2;
  walker.s3 = ahead.s3;
  orderStretch(relay, path, cursor[HUB]);
  cursor[HUB] = -1;
}
