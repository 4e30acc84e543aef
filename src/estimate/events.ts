import type { Twins } from "../chain/names.js";
import { InputError } from "../core/errors.js";
import { labelsOf } from "../core/labels.js";
import { arrange, type Events } from "./arrange.js";
import { banded, quantileBreaks } from "./bins.js";
import type { Coded, Log } from "./log.js";
import { type ArrangeOptions, shapingOf } from "./shaping.js";
import { type StateOptions, settleStates } from "./states.js";

/** Events whose states are still as they were spelt, or are numbers to cut into bands. */
export type RawEvents = Omit<Events, "states"> & { states: Coded | Float64Array };

export function wantsBands({ bins, breaks }: ArrangeOptions): boolean {
  if (bins === undefined || breaks === undefined) return (bins ?? breaks) !== undefined;
  throw new InputError("bad-option", "`bins` and `breaks` are both given.", "Give one of them.");
}

/** The log of these events. `twins` is what to do with doubtful labels unless the options say. */
export function logOfEvents(raw: RawEvents, options: ArrangeOptions, twins: Twins): Log {
  const shaping = shapingOf(options, raw.times && (raw.dated ? "dates" : "numbers"));
  if (raw.states instanceof Float64Array) shaping.breaks ??= quantileBreaks(raw.states, options.bins as number);
  const states =
    raw.states instanceof Float64Array
      ? { ...banded(raw.states, shaping.breaks as number[]), notes: [] }
      : settled(raw.states, options, options.labels ?? twins);
  const segments = raw.segments && settled(raw.segments, {}, options.labels ?? twins, true);
  const events = { ...raw, states, segments: segments && { labels: segments.labels, codes: segments.codes } };
  const log = arrange(events, shaping, options);
  return { ...log, notes: [...states.notes, ...(segments?.notes ?? []), ...(log.notes ?? [])] };
}

function settled({ labels, codes }: Coded, options: StateOptions, twins: Twins, isSegment = false) {
  const uses = new Float64Array(labels.size);
  for (let at = 0; at < codes.length; at++) if (codes[at] >= 0) uses[codes[at]]++;
  const { names, places, notes } = settleStates(labelsOf(labels), uses, options, twins, isSegment);
  const renumbered = new Int32Array(codes.length);
  for (let at = 0; at < codes.length; at++) renumbered[at] = codes[at] < 0 ? -1 : places[codes[at]];
  return { labels: { size: names.length, names }, codes: renumbered, notes };
}
