import type { EventChunk } from "../chain/continuous/events.js";
import type { PathStream } from "../chain/simulate.js";
import { digitsOf } from "../core/digits.js";
import { labelOf } from "../core/labels.js";
import type { PathChunk } from "../random/walks.js";
import { labelCell } from "./write-csv.js";

/**
 * Paths as CSV in pieces, a row for each step, with the columns `path`, `step` and `state`. For a chain of rates
 * there is a row for each event, with its `time` in place of the step. A path that is still running at the end gets a
 * last row then, which repeats its state.
 *
 * @example
 * const stream = simulateStream({ a: { b: 1 }, b: { a: 1 } }, { from: "a", steps: 1 });
 * [...writePaths(stream)].join(""); // => "path,step,state\n0,0,a\n0,1,b\n"
 */
export function* writePaths(stream: PathStream, separator: "," | "\t" = ","): Generator<string> {
  yield `${["path", stream.time === "discrete" ? "step" : "time", "state"].join(separator)}\n`;
  const endings = new Array<string>(stream.states.size);
  for (const chunk of stream) {
    const { path, step, indices, times, until, isLast } = chunk as PathChunk & Partial<EventChunk>;
    const opening = `${path}${separator}`;
    let text = "";
    for (let at = 0; at < indices.length; at++) {
      endings[indices[at]] ??= `${separator}${labelCell(labelOf(stream.states, indices[at]))}\n`;
      text += opening + (times ? digitsOf(times[at]) : step + at) + endings[indices[at]];
    }
    if (isLast && until !== times?.at(-1)) text += opening + until + endings[indices[indices.length - 1]];
    yield text;
  }
}
