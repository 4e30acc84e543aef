import { labelOf } from "../core/labels.js";
import { sequenceStart } from "../core/sequences.js";
import type { Decoding } from "./infer.js";

/** A run of one state. `start` and `end` are its first and its last step, counted from 0 within its sequence. */
export interface Segment {
  sequence: number;
  state: string;
  start: number;
  end: number;
}

export type Path = Pick<Decoding, "states" | "path" | "ends">;

/**
 * A decoded path as its runs.
 *
 * @example
 * const model = { initial: [0.5, 0.5], transition: [[0.9, 0.1], [0.1, 0.9]], emission: { kind: "poisson", rates: [1, 9] } };
 * segments(decode(model, [0, 1, 1, 8, 11])); // => [{ state: "0", start: 0, end: 2 }, { state: "1", start: 3, end: 4 }]
 */
export function segments(decoding: Path): Segment[] {
  return [...eachSegment(decoding)];
}

export function* eachSegment({ states, path, ends }: Path): Generator<Segment> {
  for (const [sequence, last] of ends.entries()) {
    const first = sequenceStart(ends, sequence);
    for (let start = first, next = first; start < last; start = next) {
      while (next < last && path[next] === path[start]) next++;
      yield { sequence, state: labelOf(states, path[start]), start: start - first, end: next - 1 - first };
    }
  }
}
