import { widened } from "../chain/entry-list.js";
import { TextIndex } from "../chain/text-index.js";
import type { Coded } from "./log.js";

const MOST_SHARED = 2 ** 16;

/** Numbers a column's texts as they come. Empty text is -1. */
export class Coder {
  readonly names: string[] = [];
  length = 0;
  private codes = new Int32Array(64);
  private readonly shared = new Map<string, number>();
  /** The code of each name, and of each other spelling that was met. */
  readonly index = new TextIndex();

  /** `clean` is called once for each spelling, and spellings that it makes alike share a code. */
  constructor(private readonly clean: (text: string) => string = (text) => text.trim().normalize("NFC")) {}

  /** For a program's own strings. Those recur as the same objects, which a `Map` finds without reading them again. */
  addShared(text: string): void {
    const { shared } = this;
    if (shared.size < MOST_SHARED && !shared.has(text)) shared.set(text, this.codeOf(text));
    this.put(shared.size < MOST_SHARED ? (shared.get(text) as number) : this.codeOf(text), 1);
  }

  add(text: string, times = 1): void {
    this.put(this.codeOf(text), times);
  }

  private put(code: number, times: number): void {
    if (this.length + times > this.codes.length) this.codes = widened(this.codes, 2 * (this.length + times));
    for (let repeat = 0; repeat < times; repeat++) this.codes[this.length++] = code;
  }

  finish(): Coded {
    return { labels: { size: this.names.length, names: this.names }, codes: this.codes.subarray(0, this.length) };
  }

  codeOf(text: string): number {
    if (text === "") return -1;
    let code = this.index.get(text);
    if (code >= 0) return code;
    const name = this.clean(text);
    if (name === "") return -1;
    code = name === text ? -1 : this.index.get(name);
    if (code < 0) {
      code = this.names.push(name) - 1;
      if (name !== text) this.index.add(name, code);
    }
    this.index.add(text, code);
    return code;
  }
}
