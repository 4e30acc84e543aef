import { Thread } from "./thread";

export function setThread(index: i32): void {
  Thread.index = index;
}

/** Zeroes the 64-byte lines `[first, last)` from `address`. */
export function clearLines(_band: i32, first: i32, last: i32, address: usize): void {
  // `memory.fill` on shared memory goes a byte at a time.
  const zero = f64x2.splat(0);
  const end = address + ((<usize>last) << 6);
  for (let line = address + ((<usize>first) << 6); line < end; line += 64) {
    v128.store(line, zero);
    v128.store(line, zero, 16);
    v128.store(line, zero, 32);
    v128.store(line, zero, 48);
  }
}

/** Makes the system supply the unused pages `[first, last)` from `address`. */
export function touchPages(_band: i32, first: i32, last: i32, address: usize, pageBytes: usize): void {
  for (let page = first; page < last; page++) store<u8>(address + <usize>page * pageBytes, 0);
}
