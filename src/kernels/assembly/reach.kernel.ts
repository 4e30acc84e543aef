import { Bytes, Integers } from "./span";

const UNSEEN: u8 = 0;
const SEEN: u8 = 1;
const DONE: u8 = 2;
/** Vertices in one call of an inner function, which is optimised only between calls. */
const RUN: i32 = 2048;

/**
 * Up to `rounds` sweeps over a graph, up and down in turn. Band 0 marks what the vertices that are `SEEN` reach, and
 * band 1 what reaches them, each in its own `size` of `marks`. A vertex that starts as `DONE` is left out.
 */
export function sweepReach(
  band: i32,
  _first: i32,
  _last: i32,
  starts: Integers,
  indices: Integers,
  size: i32,
  marks: Bytes,
  rounds: i32,
): void {
  const own = marks.from(band * size);
  for (let round = 0, unseen = 0; round < rounds; round++) {
    for (let at = 0; at < size; at += RUN) {
      if (round & 1) sweep(starts, indices, own, band === 0, size - 1 - at, max(size - 1 - at - RUN, -1), -1);
      else sweep(starts, indices, own, band === 0, at, min(at + RUN, size), 1);
    }
    while (unseen < size && own[unseen] !== UNSEEN) unseen++;
    if (unseen === size) return;
  }
}

function sweep(
  starts: Integers,
  indices: Integers,
  marks: Bytes,
  forward: bool,
  first: i32,
  last: i32,
  step: i32,
): void {
  for (let vertex = first; vertex !== last; vertex += step) {
    if (marks[vertex] !== (forward ? SEEN : UNSEEN)) continue;
    const end = starts[vertex + 1];
    if (forward) {
      marks[vertex] = DONE;
      for (let edge = starts[vertex]; edge < end; edge++) marks[indices[edge]] |= SEEN;
    } else {
      let found: u8 = 0;
      for (let edge = starts[vertex]; edge < end; edge++) found |= marks[indices[edge]];
      marks[vertex] = found & SEEN;
    }
  }
}
