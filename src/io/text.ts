import { InputError } from "../core/errors.js";
import { badValue } from "../core/options.js";
import { quote } from "../core/words.js";

/** The cells of a line, without the spaces and quotes around them. */
export interface Row {
  cells: string[];
  line: number;
  /** It starts with a `#` or `%` outside quotes, so it may be a comment. */
  marked: boolean;
}

const [TAB, FEED, RETURN, SPACE, QUOTE, HASH, PERCENT] = [...'\t\n\r "#%'].map((each) => each.charCodeAt(0));

/** Text is decoded about this many bytes at a time, so that no copy of a whole file is made. */
const WINDOW = 2 ** 20;

/** No string can be longer than 512 MiB. */
export const LONGEST_TEXT = 500 * 2 ** 20;

/** Text in the encoding that its byte-order mark or `encoding` names, as UTF-8 without a mark. */
export async function toUtf8(bytes: Uint8Array, encoding?: string): Promise<Uint8Array> {
  let text = bytes;
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) text = bytes.subarray(3);
  else if (encoding !== undefined || bytes[0] >= 0xfe) {
    const { TextDecoder, getBOMEncoding, normalizeEncoding } = await import("@exodus/bytes/encoding.js");
    const name = getBOMEncoding(bytes) ?? normalizeEncoding(String(encoding ?? "utf-8"));
    if (!name || name === "replacement") throw badValue(encoding, "encoding", "a name such as windows-1252 or gbk");
    if (name !== "utf-8") text = new TextEncoder().encode(decode(bytes, new TextDecoder(name, { fatal: true })));
  }
  if (!text.subarray(0, 4096).includes(0)) return text;
  const mend = "Give a table as text or .xlsx, or .parquet, .npy or .npz. For UTF-16 text, give `encoding: utf-16le`.";
  throw new InputError("bad-file", "The file holds NUL bytes, so it is binary, and of no known format.", mend);
}

export function decode(
  bytes: Uint8Array,
  decoder: Pick<TextDecoder, "decode" | "encoding"> = new TextDecoder("utf-8", { fatal: true }),
): string {
  if (bytes.length > LONGEST_TEXT) {
    throw new InputError("too-large", "The text is past the limit of 500 MiB.", "Save it as UTF-8 edges, or as .npz.");
  }
  try {
    return decoder.decode(bytes);
  } catch {
    const mend = "Name its encoding, such as `encoding: windows-1252` or `encoding: gbk`, or save it as UTF-8.";
    throw new InputError("bad-file", `The text is not valid ${decoder.encoding.toUpperCase()}.`, mend);
  }
}

/**
 * The lines of UTF-8 text that hold anything, split as in RFC 4180. A space as `separator` stands for any run of spaces
 * and tabs. csv-parse, against which the tests hold this, takes 14 seconds for ten million edges.
 */
export function* splitRows(bytes: Uint8Array, separator: string): Generator<Row> {
  const scanner = new Scanner(separator.charCodeAt(0));
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = start + WINDOW;
    while (end < bytes.length && bytes[end - 1] !== FEED && (bytes[end - 1] !== RETURN || bytes[end] === FEED)) end++;
    scanner.refill(decode(bytes.subarray(start, end)));
    for (let row = scanner.next(); row; row = scanner.next()) if (row.cells.some(Boolean)) yield row;
    if (scanner.rest().length > WINDOW) break;
  }
  if (scanner.rest() === "") return;
  const problem = `A quotation mark is never closed in ${quote(scanner.rest().split(/[\r\n]/, 1)[0])}.`;
  throw new InputError("bad-file", problem, "Close it, or remove it.", { line: scanner.line });
}

class Scanner {
  line = 1;
  private text = "";
  private at = 0;

  constructor(private readonly separator: number) {}

  refill(more: string): void {
    this.text = this.rest() + more;
    // Every scan then stops at a line end, with no test of the length.
    if (!/[\r\n]/.test(more.slice(-1))) this.text += "\n";
    this.at = 0;
  }

  rest(): string {
    return this.text.slice(this.at);
  }

  /** The next row, unless the text ends before it or inside its quotes. */
  next(): Row | undefined {
    const { text, separator } = this;
    if (this.at >= text.length) return undefined;
    const other = separator === SPACE ? TAB : separator;
    const cells: string[] = [];
    let at = this.skipSpaces(this.at);
    let code = this.codeAt(at);
    let lines = 1;
    const marked = code === HASH || code === PERCENT;
    for (;;) {
      const start = at;
      let quoted: string | undefined;
      if (code === QUOTE) {
        const close = this.closingQuote(start);
        const inner = text.slice(start + 1, close < 0 ? text.length : close);
        const breaks = /[\r\n]/.test(inner) ? inner.split(/\r\n?|\n/).length - 1 : 0;
        // Quotes in a comment, or that close before the cell's end as in `"Weird Al" Yankovic`, are plain text.
        if (close >= 0 && this.endsCell(close + 1) && !(marked && breaks > 0)) {
          quoted = inner.includes('"') ? inner.replaceAll('""', '"') : inner;
          at = close;
          lines += breaks;
        } else if (!marked && (close < 0 || breaks > 0)) return undefined;
      }
      while (code !== separator && code !== FEED && code !== RETURN && code !== other) code = text.charCodeAt(++at);
      cells.push((quoted ?? text.slice(start, at)).trim());
      if (code === FEED || code === RETURN) break;
      at = this.skipSpaces(at + 1);
      code = this.codeAt(at);
      if (separator === SPACE && (code === FEED || code === RETURN)) break;
    }
    this.at = at + (code === RETURN && this.codeAt(at + 1) === FEED ? 2 : 1);
    this.line += lines;
    return { cells, line: this.line - lines, marked };
  }

  private endsCell(at: number): boolean {
    const next = this.skipSpaces(at);
    const code = this.codeAt(next);
    return code === FEED || code === RETURN || (this.separator === SPACE ? next > at : code === this.separator);
  }

  private codeAt(at: number): number {
    return at < this.text.length ? this.text.charCodeAt(at) : FEED;
  }

  private skipSpaces(from: number): number {
    let at = from;
    while (this.codeAt(at) === SPACE || (this.separator === SPACE && this.codeAt(at) === TAB)) at++;
    return at;
  }

  private closingQuote(opening: number): number {
    let at = this.text.indexOf('"', opening + 1);
    while (at >= 0 && this.codeAt(at + 1) === QUOTE) at = this.text.indexOf('"', at + 2);
    return at;
  }
}
