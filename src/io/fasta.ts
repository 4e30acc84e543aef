import { InputError } from "../core/errors.js";
import { quote } from "../core/words.js";
import { startOf } from "./opening.js";
import { endingOf } from "./source.js";
import { decode } from "./text.js";

export interface FastaRecord {
  /** The first word of its `>` line. */
  name: string;
  line: number;
  /** The codes of its letters, in upper case: lower case only marks repeats. `-` and `*` are kept. */
  letters: Uint8Array;
}

const [FEED, RETURN, SPACE, STAR, DASH, SEMICOLON, MARK] = [10, 13, 32, 42, 45, 59, 62];

/** Whether UTF-8 text is FASTA, by its name or its first line. */
export function isFasta(name: string, bytes: Uint8Array): boolean {
  return (
    /^(fa|fasta|fna|faa|ffn|fas)$/.test(endingOf(name)) || /^\s*>[^\r\n]*([\r\n]+\s*[a-z]{2}|$)/i.test(startOf(bytes))
  );
}

/** The records of FASTA text. Spaces, numbers that count the letters, and lines that start with `;` are passed over. */
export function readFasta(bytes: Uint8Array): FastaRecord[] {
  const letters = new Uint8Array(bytes.length);
  const starts: { name: string; line: number; start: number }[] = [];
  let length = 0;
  for (let at = 0, line = 1; at < bytes.length; at++) {
    const code = bytes[at];
    const upper = code & ~32;
    if ((upper >= 65 && upper <= 90) || code === DASH || code === STAR) {
      if (starts.length === 0) starts.push({ name: "1", line, start: 0 });
      letters[length++] = code < 65 ? code : upper;
    } else if (code === MARK || code === SEMICOLON) {
      const first = at + 1;
      while (at + 1 < bytes.length && bytes[at + 1] !== FEED && bytes[at + 1] !== RETURN) at++;
      const [name] = decode(bytes.subarray(first, at + 1))
        .trim()
        .split(/\s/, 1);
      if (code === MARK) starts.push({ name: name || String(starts.length + 1), line, start: length });
    } else if (code === FEED || (code === RETURN && bytes[at + 1] !== FEED)) line++;
    else if (code > SPACE && (code < 48 || code > 57)) {
      const problem = `${quote(String.fromCharCode(code))} is not a letter of a sequence.`;
      throw new InputError("bad-file", problem, "Remove it, or write N for an unknown base.", { line });
    }
  }
  if (length === 0)
    throw new InputError("bad-file", "The FASTA file holds no sequence.", "Give letters below a > line.");
  return starts.map(({ name, line, start }, at) => ({
    name,
    line,
    letters: letters.subarray(start, starts[at + 1]?.start ?? length),
  }));
}
