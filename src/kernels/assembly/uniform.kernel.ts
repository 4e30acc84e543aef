import { Doubles } from "./span";
import { Stream } from "./stream";

/** Numbers strictly between 0 and 1, from the stream with these keys. `scratch` holds 32 bytes. */
export function fillUniform(
  out: Doubles,
  count: i32,
  scratch: Doubles,
  seed: f64,
  first: f64,
  second: f64,
  block: f64,
): void {
  const stream = changetype<Stream>(scratch);
  // The complement keeps these streams apart from those of walks.
  stream.start(<u64>seed, <u64>first, <u64>second, ~(<u64>block));
  for (let at = 0; at < count; at++) out[at] = (<f64>(<i64>(stream.next() >> 12)) + 0.5) / 4503599627370496.0;
}
