import type { Shaping } from "../chain/estimator.js";
import type { Labels } from "../core/labels.js";
import type { Sequences } from "../core/sequences.js";

/** Labels, and for each item the index of its own. */
export interface Coded {
  labels: Labels;
  codes: Int32Array;
}

/**
 * What was observed, in order. `values` are indices of `states`, none of them missing: a missing value, a long gap or
 * a time-out has ended one sequence and begun the next, so any two neighbours in a sequence are a move. A move has the
 * weight and the segment of the event that it leaves.
 */
export interface Log extends Sequences {
  states: Labels;
  /** Whose each sequence is. The sequences of one id stand together, in order of time. */
  ids?: Coded;
  /** Where a sequence has a place of its own, as in a genome: how many of its id's events, known or not, come before it. */
  offsets?: Int32Array;
  /** For each event: as it was written, or for dates in seconds since 1970. */
  times?: Float64Array;
  /** The times are dates. */
  dated?: boolean;
  /** For each event. Without them, each weighs 1. */
  weights?: Float64Array;
  /** For each event. */
  segments?: Coded;
  /** For each event, the place from 0 of the row that it came from, where the data were rows. */
  rows?: Int32Array;
  /** How the sequences were made, which a fitted model remembers. */
  shaping?: Shaping;
  /** What was assumed, dropped or cut. */
  notes?: string[];
}

export type { Shaping };

export function isLog(data: unknown): data is Log {
  const { values, ends, states } = (data ?? {}) as Partial<Log>;
  return values instanceof Int32Array && ends instanceof Int32Array && states !== undefined;
}
