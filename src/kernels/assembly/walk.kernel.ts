import { Bytes, Integers, Span } from "./span";
import { AT_TARGET, enlist, stateAfter, Walk, Walker, walkAlone, walkTogether } from "./walker";

/** Some paths, side by side. Each has a walker, and a row in `states`. */
@unmanaged
export class Paths {
  walk!: Walk;
  guided!: bool;
  walkers!: Integers;
  states!: Integers;
  /** How many states each path got in the last call, negated if the last of them is a target. */
  lengths!: Integers;
  /** Scratch, a place for each path. */
  list!: Integers;
}

/** As in `guide.ts`. */
const GUIDE_BITS: i32 = 10;
const UNGUIDED: i32 = 255;

/** Puts each walker at the node after the states, which leads to the first, with the stream of its path. */
export function startPaths(_band: i32, first: i32, last: i32, paths: Paths, firstPath: i32): void {
  for (let index = first; index < last; index++) {
    const walker = Walker.at(paths.walkers, index);
    walker.start(<u64>paths.walk.seed, firstPath + index, 0, 0);
    walker.node = paths.walk.size;
    walker.hasEnded = 0;
    walker.draw = 0;
  }
}

/** Gives each path that has not arrived up to `room` more states. */
export function extendPaths(_band: i32, first: i32, last: i32, paths: Paths, room: i32, stops: bool): void {
  const walk = paths.walk;
  const list = paths.list.from(first);
  let count = 0;
  for (let index = first; index < last; index++) {
    const walker = Walker.at(paths.walkers, index);
    const out = paths.states.from(index * room);
    walker.length = 0;
    if (walker.hasEnded) continue;
    if (paths.guided) walkGuided(walk, walker, out, room, stops);
    else if (last - first === 1) walkAlone(walk, walker, out, room, stops ? AT_TARGET : 0);
    else {
      enlist(walk, walker, index * room, room);
      list[count++] = index;
    }
  }
  walkTogether(walk, paths.walkers, paths.states, list, count, room, stops, i32.MAX_VALUE);
  for (let index = first; index < last; index++) {
    const walker = Walker.at(paths.walkers, index);
    walker.hasEnded = stops ? walk.targets[walker.node] : 0;
    paths.lengths[index] = walker.hasEnded ? -walker.length : walker.length;
  }
}

/** `walkAlone` for a chain with a guide table. */
function walkGuided(walk: Walk, walker: Walker, out: Integers, room: i32, stops: bool): void {
  const stride = walk.size + 1;
  let length = 0;
  while (length < room) {
    const targets = stops ? walk.targets : changetype<Bytes>(0);
    const place = followGuide(
      changetype<Integers>(walker),
      walk.guide,
      stride,
      targets,
      out.address(length),
      out.address(room),
    );
    length = <i32>((place - out.address(0)) >> 2);
    if (out[length - 1] === UNGUIDED) out[length - 1] = stateAfter(walk, walker, walker.node);
    walker.node = out[length - 1];
    if (stops && walk.targets[walker.node] !== 0) break;
  }
  walker.length = length;
}

/**
 * Writes states from `place` on, until `end`, a target or `UNGUIDED`, and returns the place after them. It is exported
 * so that it stays a function of its own, small enough to keep its variables in registers.
 */
export function followGuide(
  record: Integers,
  guide: Bytes,
  stride: i32,
  targets: Bytes,
  place: usize,
  end: usize,
): usize {
  const walker = changetype<Walker>(record);
  let spare = walker.draw;
  let state = walker.node;
  do {
    // A draw serves six steps. The 1 above its bits marks how many are left.
    if (spare <= 1) spare = (walker.next() >> 4) | ((<u64>1) << 60);
    const next = <i32>guide.from((<i32>spare & ((1 << GUIDE_BITS) - 1)) * stride)[state];
    spare >>= GUIDE_BITS;
    store<i32>(place, next);
    place += 4;
    if (next === UNGUIDED) break;
    state = next;
    if (changetype<usize>(targets) !== 0) if (targets[next] !== 0) break;
  } while (place < end);
  walker.draw = spare;
  walker.node = state;
  return place;
}

/**
 * Counts the states of `count` rows. Row `r` belongs to group `(offset + r) % groups`, and a band is some groups.
 * A count has two words, since whole numbers add faster than doubles. Four steps in a row count in tables that
 * lie `apart`, so that a state that repeats does not wait for its own count.
 */
export function countVisits(
  _band: i32,
  first: i32,
  last: i32,
  visits: Integers,
  size: i32,
  apart: i32,
  groups: i32,
  offset: i32,
  states: Integers,
  lengths: Integers,
  count: i32,
  stride: i32,
): void {
  for (let group = first; group < last; group++) {
    const tally = changetype<Span<i64>>(visits).from(group * size);
    for (let row = (group - offset + groups) % groups; row < count; row += groups) {
      const path = states.from(row * stride);
      const length = abs(lengths[row]);
      let at = 0;
      for (; at + 4 <= length; at += 4) {
        tally[path[at]] += 1;
        tally[path[at + 1] + apart] += 1;
        tally[path[at + 2] + 2 * apart] += 1;
        tally[path[at + 3] + 3 * apart] += 1;
      }
      for (; at < length; at++) tally[path[at]] += 1;
    }
  }
}
