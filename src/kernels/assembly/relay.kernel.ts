import { Doubles, Integers, Span } from "./span";
import { Paths } from "./walk.kernel";
import { AT_HUB, AT_TARGET, HUB_BITS, HUB_MASK, Walker, walkAlone, walkTogether } from "./walker";

/**
 * One long path on a chain too large for the cache. The stretch from each departure from a hub to the next hub has a
 * stream of its own, keyed by the hub and the number of the departure. So the next stretch from every hub can be drawn
 * ahead, many together, and the path is joined from them. Each is used once and in order, so the path's law is kept.
 */
@unmanaged
export class Relay {
  paths!: Paths;
  hubs!: i32;
  /** The most states of a stretch that are drawn ahead. The path's own walker finishes a longer one. */
  room!: i32;
  /** A walker for each hub. Its `length` is 0 once its stretch is used. */
  walkers!: Integers;
  stretches!: Integers;
  departures!: Doubles;
  /** The hub whose stretch is being copied, or -1; how much of it has been; how many hubs are spent; those hubs. */
  cursor!: Integers;
}

const HUB = 0;
const COPIED = 1;
const SPENT = 2;
const LIST = 3;

export function startRelay(relay: Relay): void {
  for (let hub = 0; hub < relay.hubs; hub++) {
    relay.departures[hub] = 0;
    relay.cursor[LIST + hub] = hub;
    Walker.at(relay.walkers, hub).length = 0;
  }
  relay.cursor[HUB] = -1;
  relay.cursor[SPENT] = relay.hubs;
}

/** Like `extendPaths` for the one walker `index`, whose states go to the first row. */
export function extendRelay(relay: Relay, index: i32, path: i32, room: i32, stops: bool): void {
  const walk = relay.paths.walk;
  const cursor = relay.cursor;
  const walker = Walker.at(relay.paths.walkers, index);
  walker.out = relay.paths.states;
  walker.length = 0;
  while (walker.length < room && !walker.hasArrived) {
    if (cursor[HUB] < 0 && (walker.node & HUB_MASK) === 0) {
      cursor[HUB] = walker.node >> HUB_BITS;
      cursor[COPIED] = 0;
      if (Walker.at(relay.walkers, cursor[HUB]).length === 0) drawAhead(relay, path);
    }
    if (cursor[HUB] >= 0) copyStretch(relay, walker, room, stops);
    else walkAlone(walk, walker, room, AT_HUB | (stops ? AT_TARGET : 0));
    walker.hasArrived = stops ? walk.targets[walker.node] : 0;
  }
  relay.paths.lengths[0] = walker.hasArrived ? -walker.length : walker.length;
}

function drawAhead(relay: Relay, path: i32): void {
  const spent = relay.cursor.from(LIST);
  const list = changetype<Span<Walker>>(spent);
  const count = relay.cursor[SPENT];
  for (let at = 0; at < count; at++) {
    const hub = spent[at];
    const walker = Walker.at(relay.walkers, hub);
    relay.departures[hub] += 1;
    walker.start(<u64>relay.paths.walk.seed, path, hub, <u64>relay.departures[hub]);
    walker.node = hub << HUB_BITS;
    walker.out = relay.stretches.from(hub * relay.room);
    list[at] = walker;
  }
  walkTogether(relay.paths.walk, list, count, relay.room, AT_HUB);
  relay.cursor[SPENT] = 0;
}

function copyStretch(relay: Relay, walker: Walker, room: i32, stops: bool): void {
  const cursor = relay.cursor;
  const ahead = Walker.at(relay.walkers, cursor[HUB]);
  const from = relay.stretches.from(cursor[HUB] * relay.room + cursor[COPIED]);
  const to = walker.out.from(walker.length);
  const targets = relay.paths.walk.targets;
  let count = min(ahead.length - cursor[COPIED], room - walker.length);
  for (let at = 0; at < count; at++) {
    to[at] = from[at];
    if (stops && targets[from[at]] !== 0) count = at + 1;
  }
  walker.node = to[count - 1];
  walker.length += count;
  cursor[COPIED] += count;
  if (cursor[COPIED] < ahead.length) return;
  walker.s0 = ahead.s0;
  walker.s1 = ahead.s1;
  walker.s2 = ahead.s2;
  walker.s3 = ahead.s3;
  ahead.length = 0;
  cursor[LIST + cursor[SPENT]] = cursor[HUB];
  cursor[SPENT] += 1;
  cursor[HUB] = -1;
}
