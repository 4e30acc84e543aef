import { sequenceStart } from "../core/sequences.js";

/** As in `assembly/piece.ts`. */
export const [CONTINUES, GOES_ON, GUESSES_BEFORE, GUESSES_AFTER] = [1, 2, 4, 8];

/** Sequences cut into pieces, so that memory stays small and one long sequence keeps every core busy. */
export interface Pieces {
  edges: Int32Array;
  flags: Uint8Array;
  /** A place among the seams for each piece that has one, else -1. */
  slots: Int32Array;
  sequences: number;
  seams: number;
  longest: number;
  /** How many steps of its neighbours a piece looks at to guess what they would hand it. */
  margin: number;
}

/**
 * A piece has about `entries` entries in all its rows, if that leaves it long enough for a margin. With `keepsExits`,
 * even a whole sequence gets a seam, in which it leaves its last row.
 */
export function cutPieces(ends: Int32Array, stride: number, entries: number, keepsExits: boolean): Pieces {
  const least = Math.max(16, Math.min(2048, Math.floor(2 ** 22 / stride)));
  const most = Math.max(least, Math.min(32768, Math.floor(entries / stride)));
  let count = 0;
  for (let at = 0; at < ends.length; at++) count += Math.ceil((ends[at] - sequenceStart(ends, at)) / most);
  const [edges, flags, slots] = [new Int32Array(count + 1), new Uint8Array(count), new Int32Array(count)];
  let [piece, seams, longest] = [0, 0, 0];
  for (let at = 0; at < ends.length; at++) {
    const start = edges[piece];
    const parts = Math.ceil((ends[at] - start) / most);
    for (let part = 1; part <= parts; part++, piece++) {
      edges[piece + 1] = start + Math.floor(((ends[at] - start) * part) / parts);
      flags[piece] = (part > 1 ? CONTINUES | GUESSES_BEFORE : 0) | (part < parts ? GOES_ON | GUESSES_AFTER : 0);
      slots[piece] = parts > 1 || keepsExits ? seams++ : -1;
      longest = Math.max(longest, edges[piece + 1] - edges[piece]);
    }
  }
  return { edges, flags, slots, sequences: ends.length, seams, longest, margin: count > ends.length ? most >> 4 : 0 };
}
