import { Bytes, Doubles, Integers, Span } from "./span";
import { Stream } from "./stream";

/** A random walk on alias tables. The nodes from `size` up are no states: the walk passes through them in no time. */
@unmanaged
export class Walk {
  seed!: f64;
  size!: i32;
  width!: i32;
  /** At least 8, and enough to hold a slot's number. */
  widthBits!: i32;
  slots!: Integers;
  chances!: Doubles;
  /** Empty but for a small chain. */
  guide!: Bytes;
  /** 1 for each state that ends a path. */
  targets!: Bytes;
  /** Every state whose number is a multiple of this power of two is a hub. */
  hubSpacing!: i32;
}

/** What halts a walker before its room is full. */
export const AT_TARGET: i32 = 1;
export const AT_HUB: i32 = 2;

const NODE_MASK: i32 = (1 << 28) - 1;
const MOST_LANES: i32 = 64;

/** One path, or one stretch of it, in 64 bytes. */
@unmanaged
export class Walker extends Stream {
  node!: i32;
  length!: i32;
  hasEnded!: i16;
  /** With others: the length from which a hub halts it, and where its states go. */
  least!: u16;
  row!: i32;
  /** A draw that waits for its slot to come from memory; with a guide table, the bits left of the last one. */
  draw!: u64;
  slot!: u64;

  @inline
  static at(walkers: Integers, index: i32): Walker {
    return changetype<Walker>(walkers.address(16 * index));
  }

  /** All but the top 8 bits of a draw, as a fraction of the width, pick the slot. Fixed shifts are faster. */
  @inline
  static slotOf(walk: Walk, node: i32, draw: u64): i32 {
    const width = walk.width;
    if (width <= 256) return node * width + <i32>((((draw << 8) >> 8) * <u64>(<u32>width)) >> 56);
    const bits = <u64>walk.widthBits;
    return node * width + <i32>((((draw << 8) >> bits) * <u64>width) >> (64 - bits));
  }

  /** The top 8 bits of a draw pick one of the slot's nodes, without a branch; on a tie, more bits do. */
  @inline
  choose(walk: Walk, node: i32, draw: u64, slot: u64): i32 {
    const own = <i32>slot & NODE_MASK;
    const alias = <i32>(slot >> 28) & NODE_MASK;
    let next = select<i32>(own, alias, draw < slot);
    if ((draw ^ slot) >> 56 === 0) {
      const rest = walk.chances[Walker.slotOf(walk, node, draw)] * 256 - <f64>(<u32>(slot >> 56));
      next = this.isBelow(rest) ? own : alias;
    }
    return next;
  }

  @inline
  static halts(walk: Walk, state: i32, halt: i32): bool {
    return (
      ((halt & AT_TARGET) !== 0 && walk.targets[state] !== 0) ||
      ((halt & AT_HUB) !== 0 && (state & (walk.hubSpacing - 1)) === 0)
    );
  }
}

/** Fills `out` from `walker.length` up to `room`, unless the walker halts before. */
export function walkAlone(walk: Walk, walker: Walker, out: Integers, room: i32, halt: i32): void {
  while (walker.length < room) {
    walker.node = stateAfter(walk, walker, walker.node);
    out[walker.length++] = walker.node;
    if (Walker.halts(walk, walker.node, halt)) break;
  }
}

/** The next state by the alias tables. */
export function stateAfter(walk: Walk, walker: Walker, node: i32): i32 {
  do {
    const draw = walker.next();
    node = walker.choose(walk, node, draw, changetype<Span<u64>>(walk.slots)[Walker.slotOf(walk, node, draw)]);
  } while (node >= walk.size);
  return node;
}

/** Readies a walker for `walkTogether`. If no hub is to halt it, `least` is the room of its row. */
export function enlist(walk: Walk, walker: Walker, row: i32, least: i32): void {
  walker.least = <u16>least;
  walker.row = row;
  walker.length = 0;
  walker.draw = walker.next();
  walker.slot = Walker.slotOf(walk, walker.node, walker.draw);
}

/**
 * Does what `walkAlone` would for the first `count` walkers in `list`, in turns. One walker must wait for memory at
 * every step of a large chain; the waits of many overlap. It goes on until all have ended, or each has had about `turns`.
 */
export function walkTogether(
  walk: Walk,
  walkers: Integers,
  out: Integers,
  list: Integers,
  count: i32,
  room: i32,
  stops: bool,
  turns: i32,
): void {
  const slots = changetype<Span<u64>>(walk.slots);
  const size = walk.size;
  const hubMask = walk.hubSpacing - 1;
  const targets = walk.targets;
  for (let left = <i64>turns * ((count + MOST_LANES - 1) / MOST_LANES); left > 0 && count > 0; left--) {
    const lanes = min(count, MOST_LANES);
    for (let lane = 0; lane < lanes; lane++) {
      const walker = Walker.at(walkers, list[lane]);
      walker.slot = slots[<i32>walker.slot];
    }
    for (let lane = lanes - 1; lane >= 0; lane--) {
      const walker = Walker.at(walkers, list[lane]);
      const node = walker.choose(walk, walker.node, walker.draw, walker.slot);
      walker.node = node;
      if (node < size) {
        const length = walker.length + 1;
        walker.length = length;
        out[walker.row + length - 1] = node;
        const isOver = ((node & hubMask) | <i32>(length < <i32>walker.least)) === 0;
        if (isOver || length === room || (stops && targets[node] !== 0)) {
          walker.hasEnded = 1;
          list[lane] = list[--count];
          continue;
        }
      }
      const draw = walker.next();
      walker.draw = draw;
      walker.slot = Walker.slotOf(walk, node, draw);
    }
  }
}
