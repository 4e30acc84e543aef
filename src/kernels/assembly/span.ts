/** An array that the caller owns. It is a bare address: no length is kept, and no bound is checked. */
@unmanaged
@final
export class Span<T> {
  @inline
  @operator("[]")
  get(index: i32): T {
    return load<T>(this.address(index));
  }

  @inline
  @operator("[]=")
  set(index: i32, value: T): void {
    store<T>(this.address(index), value);
  }

  @inline
  address(index: i32): usize {
    return changetype<usize>(this) + <usize>index * sizeof<T>();
  }

  /** The array that starts at `index`. */
  @inline
  from(index: i32): Span<T> {
    return changetype<Span<T>>(this.address(index));
  }

  /** The 16 bytes at `index`. */
  @inline
  lanes(index: i32): v128 {
    return v128.load(this.address(index));
  }

  @inline
  setLanes(index: i32, value: v128): void {
    v128.store(this.address(index), value);
  }
}

export type Doubles = Span<f64>;
export type Floats = Span<f32>;
export type Integers = Span<i32>;
export type Shorts = Span<u16>;
export type Bytes = Span<u8>;

/** Brings memory into the cache. WebAssembly has no instruction for that, but a load is kept as it might trap. */
export function readThrough(start: usize, bytes: usize): void {
  for (let at = start, end = start + bytes; at < end; at += 64) load<u8>(at);
}

/** The same for three stretches, which the processor then fetches side by side. */
export function readAbreast(first: usize, second: usize, third: usize, bytes: usize): void {
  for (let at: usize = 0; at < bytes; at += 64) {
    load<u8>(first + at);
    load<u8>(second + at);
    load<u8>(third + at);
  }
}

/** So many entries leave room for the vectors in a second-level cache. */
const MOST_FETCHED: i32 = 2 ** 15;

/**
 * Fetches a matrix's entries: 4 bytes of place each, and unless `values` is 0, a double. Amid scattered reads and writes
 * the processor does not see that they come in order, and fetches them late.
 */
export function fetchEntries(places: usize, values: usize, count: i32): void {
  const bytes = 4 * min(count, MOST_FETCHED);
  if (values) readAbreast(places, values, values + bytes, bytes);
  else readThrough(places, bytes);
}

/** `memory.copy` on shared memory is far slower. */
export function copyInto<T>(into: Span<T>, from: Span<T>, count: i32): void {
  let at = 0;
  for (; at + 4 <= count; at += 16 / sizeof<T>()) into.setLanes(at, from.lanes(at));
  for (; at < count; at++) into[at] = from[at];
}
