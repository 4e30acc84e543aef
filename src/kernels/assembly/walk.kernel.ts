import { Doubles, Integers, Span } from "./span";
import { AT_TARGET, Walk, Walker, walkAlone, walkTogether } from "./walker";

/** Some paths, side by side. Each has a walker, and a row of `stride` places in `states`. */
@unmanaged
export class Paths {
  walk!: Walk;
  walkers!: Integers;
  states!: Integers;
  /** How many states each path got in the last call, negated if the last of them is a target. */
  lengths!: Integers;
  /** Scratch, a place for each path. */
  list!: Integers;
}

/** Puts each walker at the node `start`, with the stream of its path. */
export function startPaths(_band: i32, first: i32, last: i32, paths: Paths, firstPath: i32, start: i32): void {
  for (let index = first; index < last; index++) {
    const walker = Walker.at(paths.walkers, index);
    walker.start(<u64>paths.walk.seed, firstPath + index, 0, 0);
    walker.node = start;
    walker.hasArrived = 0;
  }
}

/** Gives each path that has not arrived up to `room` more states. */
export function extendPaths(
  _band: i32,
  first: i32,
  last: i32,
  paths: Paths,
  room: i32,
  stops: bool,
  together: bool,
): void {
  const walk = paths.walk;
  const list = changetype<Span<Walker>>(paths.list.from(first));
  const halt = stops ? AT_TARGET : 0;
  let count = 0;
  for (let index = first; index < last; index++) {
    const walker = Walker.at(paths.walkers, index);
    walker.out = paths.states.from(index * room);
    walker.length = 0;
    if (walker.hasArrived) continue;
    if (together) list[count++] = walker;
    else walkAlone(walk, walker, room, halt);
  }
  walkTogether(walk, list, count, room, halt);
  for (let index = first; index < last; index++) {
    const walker = Walker.at(paths.walkers, index);
    walker.hasArrived = stops ? walk.targets[walker.node] : 0;
    paths.lengths[index] = walker.hasArrived ? -walker.length : walker.length;
  }
}

/** Counts the states of `count` rows. Row `r` belongs to group `(offset + r) % groups`, and a band is some groups. */
export function countVisits(
  _band: i32,
  first: i32,
  last: i32,
  visits: Doubles,
  size: i32,
  groups: i32,
  offset: i32,
  states: Integers,
  lengths: Integers,
  count: i32,
  stride: i32,
): void {
  for (let group = first; group < last; group++) {
    const tally = visits.from(group * size);
    for (let row = (group - offset + groups) % groups; row < count; row += groups) {
      const path = states.from(row * stride);
      for (let at = 0, length = abs(lengths[row]); at < length; at++) tally[path[at]] += 1;
    }
  }
}
