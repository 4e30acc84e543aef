import type { PathStream } from "../chain/simulate.js";
import { labelOf } from "../core/labels.js";
import { labelCell } from "./write-csv.js";

/**
 * Paths as CSV in pieces, a row for each step, with the columns `path`, `step` and `state`.
 *
 * @example
 * const stream = simulateStream({ a: { b: 1 }, b: { a: 1 } }, { from: "a", steps: 1 });
 * [...writePaths(stream)].join(""); // => "path,step,state\n0,0,a\n0,1,b\n"
 */
export function* writePaths(stream: PathStream, separator: "," | "\t" = ","): Generator<string> {
  yield `${["path", "step", "state"].join(separator)}\n`;
  const endings = new Array<string>(stream.states.size);
  for (const { path, step, indices } of stream) {
    const opening = `${path}${separator}`;
    let text = "";
    for (let at = 0; at < indices.length; at++) {
      endings[indices[at]] ??= `${separator}${labelCell(labelOf(stream.states, indices[at]))}\n`;
      text += opening + (step + at) + endings[indices[at]];
    }
    yield text;
  }
}
