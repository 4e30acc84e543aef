// A saved text model is JSON whose last member, `data`, lists pieces of base64. Together they hold each level's
// starts, tokens and counts as little-endian 32-bit integers, and then the vocabulary as a JSON list in UTF-8.
// The pieces are decoded one at a time, so a model may be larger than any string, and no number is parsed.
import { lazy } from "../core/cache.js";
import { InputError } from "../core/errors.js";
import { type Level, RESERVED, requireTextModel, SPLITS, type TextModel } from "../text/model.js";
import { opened } from "./opening.js";
import { damaged, decoding } from "./reading.js";
import { FORMAT, isObject, type Members, readSavedModel, requireKind } from "./saved.js";
import type { Source } from "./source.js";
import { decode, toUtf8 } from "./text.js";

const PIECE = 3 * 2 ** 15;
const LONGEST_HEADER = 2 ** 14;
const [QUOTE, CLOSING] = [0x22, 0x5d];
const WHAT = "text model";

const base64 = lazy(() => import("@exodus/bytes/base64.js"));

/** A text model as the pieces of a file. */
export async function writeTextModel(model: TextModel): Promise<Iterable<string>> {
  requireTextModel(model);
  const { toBase64 } = await base64();
  const { vocabulary, levels, ...about } = model;
  const words = new TextEncoder().encode(JSON.stringify(vocabulary));
  const sizes = levels.map(({ tokens, discounts }) => ({ size: tokens.length, discounts }));
  const header = JSON.stringify({ format: FORMAT, ...about, levels: sizes, vocabularyBytes: words.length });
  const arrays = [...levels.flatMap(({ starts, tokens, counts }) => [starts, tokens, counts]), words];
  return (function* () {
    let separator = `${header.slice(0, -1)},"data":[\n`;
    for (const { buffer, byteOffset, byteLength } of arrays) {
      const bytes = new Uint8Array(buffer, byteOffset, byteLength);
      for (let at = 0; at < byteLength; at += PIECE) {
        yield `${separator}"${toBase64(bytes.subarray(at, at + PIECE))}"`;
        separator = ",\n";
      }
    }
    yield "\n]}\n";
  })();
}

/**
 * The model that `writeTextModel` wrote.
 *
 * @example
 * import { trainText } from "ergodic/text";
 * const bytes = new TextEncoder().encode([...(await writeTextModel(trainText("to be or not to be")))].join(""));
 * (await readTextModel({ name: "model.json", bytes })).tokens; // => 7
 */
export function readTextModel(source: Source): Promise<TextModel> {
  return opened(source, async (whole) => {
    const bytes = await toUtf8(whole.bytes);
    const opening = /^\s*\{[^\x80-\uffff]*?"data"\s*:\s*\[/.exec(
      String.fromCharCode(...bytes.subarray(0, LONGEST_HEADER)),
    );
    if (!opening) {
      // The general reader says what else the file is.
      return readSavedModel(whole, "text", () => {
        throw new InputError("bad-file", "This is not a text model.", "Give a file that text train wrote.");
      });
    }
    return decoding(WHAT, async () => {
      const [start, end] = [opening[0].length, bytes.lastIndexOf(CLOSING)];
      const { data, length, after } = await decodePieces(bytes, start, end);
      const header = JSON.parse(opening[0] + decode(bytes.subarray(after)).replace(/^[^\]]*/, ""));
      requireKind(header, ["text"]);
      return checked(header, data.subarray(0, length));
    });
  });
}

async function decodePieces(bytes: Uint8Array, start: number, end: number) {
  const { fromBase64 } = await base64();
  if (end < start) throw damaged(WHAT, "its data does not end");
  const data = new Uint8Array(Math.ceil(0.75 * (end - start)));
  let [length, at] = [0, start];
  for (; at < end && bytes[at] !== CLOSING; at++) {
    if (bytes[at] !== QUOTE) continue;
    const close = bytes.indexOf(QUOTE, at + 1);
    if (close < 0) throw damaged(WHAT, "its data does not end");
    const piece = fromBase64(decode(bytes.subarray(at + 1, close)));
    data.set(piece, length);
    length += piece.length;
    at = close;
  }
  return { data, length, after: at };
}

function checked(header: Members, data: Uint8Array): TextModel {
  const { unit, split, lowercase, tokens, passages, levels: sizes, vocabularyBytes } = header;
  const expect = (holds: unknown, part: string) => {
    if (!holds) throw damaged(WHAT, `its ${part} are not valid`);
  };
  expect((unit === "word" || unit === "character") && SPLITS.includes(split as "lines"), "rules");
  expect(Array.isArray(sizes) && sizes.length > 0 && sizes.every(isObject), "levels");
  let [offset, parents] = [0, 1];
  const integers = (length: number) => {
    offset += 4 * length;
    expect(offset <= data.length, "sizes");
    return new Int32Array(data.buffer, offset - 4 * length, length);
  };
  const levels = (sizes as { size: number; discounts: number[] }[]).map(({ size, discounts }) => {
    expect(discounts.length === 3 && discounts.every((each, at) => each > 0 && each < at + 1), "discounts");
    const starts = integers(parents + 1);
    parents = size;
    return { starts, tokens: integers(size), counts: integers(size), discounts };
  });
  expect(offset + Number(vocabularyBytes) === data.length, "sizes");
  const vocabulary: string[] = JSON.parse(decode(data.subarray(offset)));
  const isToken = (token: unknown) => typeof token === "string" && token !== "";
  expect(vocabulary[0] === RESERVED[0] && vocabulary.every(isToken), "tokens");
  expect(levels[0].tokens.length === vocabulary.length - 1, "tokens");
  for (const level of levels) expect(isSound(level, vocabulary.length), "counts");
  return {
    kind: "text",
    unit,
    split,
    lowercase: lowercase === true,
    vocabulary,
    levels,
    tokens,
    passages,
  } as TextModel;
}

function isSound({ starts, tokens, counts }: Level, vocabularySize: number): boolean {
  let at = 0;
  for (let node = 1; node < starts.length; node++) {
    const end = starts[node];
    if (end < at || end > tokens.length) return false;
    for (let last = -1; at < end; last = tokens[at++]) {
      if (tokens[at] <= last || tokens[at] >= vocabularySize || counts[at] < 1) return false;
    }
  }
  return starts[0] === 0 && at === tokens.length;
}

/** The text of a file, which may be gzipped. */
export function readText(source: Source, { encoding }: { encoding?: string } = {}): Promise<string> {
  return opened(source, async ({ bytes }) => decode(await toUtf8(bytes, encoding)));
}
