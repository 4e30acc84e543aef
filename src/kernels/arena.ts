import { assert, InputError } from "../core/errors.js";
import { evenBands, runBands } from "./bands.js";
import { engine } from "./engine.js";
import { layouts, type Records } from "./generated/signatures.js";
import { MOST_PAGES, PAGE_BYTES } from "./pool.js";
import {
  type Bytes,
  type Doubles,
  type Elements,
  type ElementsOf,
  type Integers,
  numberOf,
  type Pointer,
  Span,
} from "./span.js";

/** One page short of what 32 bits address, so that no end address wraps to 0. */
const LIMIT = (MOST_PAGES - 1) * PAGE_BYTES;
/** A cache line, so that two threads never share one by accident. */
const ALIGNMENT = 64;
/** So few lines are cleared without cutting them into bands. */
const SHORT = 4096;
const SYSTEM_PAGE = 4096;

/** The first page is left to the compiler's own data. */
let top = PAGE_BYTES;
/** Memory above this has never been handed out, so it is still zero. */
let touched = top;

let innermost: Arena | undefined;

/** Runs `work` with scratch memory. Calls nest: an outer arena's arrays stay good, but it cannot be added to. */
export function withArena<T>(work: (arena: Arena) => T): T {
  const [mark, outer] = [top, innermost];
  innermost = new Arena();
  try {
    return work(innermost);
  } finally {
    [top, innermost] = [mark, outer];
  }
}

const lastingBuffers = new WeakSet<ArrayBufferLike>();

/**
 * Bytes in the kernels' memory that are never released, for a process with one model: what is read into them needs no
 * copying in. Only shared memory will do, as only its views outlive its growth.
 */
export function lastingBytes(length: number): Uint8Array {
  assert(innermost === undefined, "lasting bytes lie below every arena");
  const bytes = withArena((arena) => arena.bytes(length)).view();
  assert(!(bytes.buffer instanceof ArrayBuffer), "the memory is shared");
  top += Math.ceil(length / ALIGNMENT) * ALIGNMENT;
  lastingBuffers.add(bytes.buffer);
  return bytes;
}

/** Scratch in the kernels' memory. Arrays start as zeros, and all are released when `withArena` returns. */
export class Arena {
  doubles(length: number): Doubles {
    return this.array(Float64Array, length);
  }

  /** Doubles that hold anything, for work that writes each before it reads it. */
  unfilled(length: number): Doubles {
    return this.reserve(Float64Array, length);
  }

  integers(length: number): Integers {
    return this.array(Int32Array, length);
  }

  bytes(length: number): Bytes {
    return this.array(Uint8Array, length);
  }

  array<T extends Elements>(type: ElementsOf<T>, length: number): Span<T> {
    const used = touched;
    const span = this.reserve(type, length);
    const lines = Math.max(0, Math.min(top, used) - span.address) / ALIGNMENT;
    if (lines > SHORT) runBands("clearLines", evenBands(0, lines, 4), span.address);
    else if (lines > 0) engine().kernels.clearLines(0, 0, lines, span.address);
    return span;
  }

  copy<T extends Elements>(source: T): Span<T> {
    const fresh = touched;
    const span = this.reserve(source.constructor as ElementsOf<T>, source.length);
    // The first write to a page costs five times its copy, and only this thread can copy, so all threads do the former.
    const pages = Math.floor((top - fresh) / SYSTEM_PAGE);
    if (pages > SHORT / 8) runBands("touchPages", evenBands(0, pages, SYSTEM_PAGE / 2), fresh, SYSTEM_PAGE);
    span.view().set(source);
    return span;
  }

  /** For an array that the kernels only read: a copy, unless it lies in `lastingBytes`. */
  borrow<T extends Elements>(source: T): Span<T> {
    if (!lastingBuffers.has(source.buffer)) return this.copy(source);
    return new Span(engine().pool.memory, source.constructor as ElementsOf<T>, source.byteOffset, source.length);
  }

  /** Fills one of the kernels' record classes. */
  record<Name extends keyof Records>(name: Name, fields: Records[Name]): Pointer<Name> {
    const { memory, address, length } = this.reserve(Uint8Array, 8 * layouts[name].length);
    const view = new DataView(memory.buffer, address, length);
    let offset = 0;
    for (const [field, width] of layouts[name]) {
      const value = numberOf(fields[field as keyof Records[Name]] as number | Span);
      offset = Math.ceil(offset / width) * width;
      if (width === 8) view.setFloat64(offset, value, true);
      else if (width === 4) view.setUint32(offset, value, true);
      else view.setUint8(offset, value);
      offset += width;
    }
    return address as Pointer<Name>;
  }

  /** How many bytes can still be had. */
  available(): number {
    return LIMIT - top;
  }

  /** Refuses, before any of it is done, work that would need more than is available. `job` starts the message. */
  require(bytes: number, job: string): void {
    if (bytes <= this.available()) return;
    const needed = (Math.ceil(((top + bytes + PAGE_BYTES) / 2 ** 30) * 10) / 10).toFixed(1);
    throw new InputError(
      "too-large",
      `${job} needs at least ${needed} GiB of memory, and WebAssembly can address 4 GiB.`,
      "Give a smaller model, or less data.",
    );
  }

  /** An array that holds anything. */
  reserve<T extends Elements>(type: ElementsOf<T>, length: number): Span<T> {
    assert(this === innermost, "only the innermost arena grows");
    const bytes = Math.ceil((length * type.BYTES_PER_ELEMENT) / ALIGNMENT) * ALIGNMENT;
    this.require(bytes, "This job");
    const { memory } = engine().pool;
    const address = top;
    if (top + bytes > touched) {
      const pages = memory.buffer.byteLength / PAGE_BYTES;
      const missing = Math.ceil((top + bytes) / PAGE_BYTES) - pages;
      // Growing by half again keeps the calls few; a page costs nothing until it is written.
      if (missing > 0) memory.grow(Math.min(missing + (pages >> 1), MOST_PAGES - pages));
      touched = top + bytes;
    }
    top += bytes;
    return new Span(memory, type, address, length);
  }
}
