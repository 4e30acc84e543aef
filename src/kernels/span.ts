export type Elements = Float64Array | Float32Array | Int32Array | Uint16Array | Uint8Array;

export interface ElementsOf<T extends Elements> {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): T;
  readonly BYTES_PER_ELEMENT: number;
}

/** An array in the kernels' memory. It holds an address, because a view would go stale when that memory grows. */
export class Span<T extends Elements = Elements> {
  readonly memory: { readonly buffer: ArrayBuffer };
  readonly type: ElementsOf<T>;
  readonly address: number;
  readonly length: number;

  constructor(memory: { readonly buffer: ArrayBuffer }, type: ElementsOf<T>, address: number, length: number) {
    this.memory = memory;
    this.type = type;
    this.address = address;
    this.length = length;
  }

  /** Good until the next allocation. */
  view(): T {
    return new this.type(this.memory.buffer, this.address, this.length);
  }

  /** A copy that outlives the arena. */
  copy(): T {
    return this.view().slice() as T;
  }

  part(first: number, last = this.length): Span<T> {
    return new Span(this.memory, this.type, this.address + first * this.type.BYTES_PER_ELEMENT, last - first);
  }

  /** Lets a span be passed straight to a kernel. */
  valueOf(): number {
    return this.address;
  }
}

/** What a kernel is given for a value. `Number` would do, at ten times the cost. */
export function numberOf(value: number | Span): number {
  return typeof value === "object" ? value.address : value;
}

export type Doubles = Span<Float64Array>;
export type Floats = Span<Float32Array>;
export type Integers = Span<Int32Array>;
export type Shorts = Span<Uint16Array>;
export type Bytes = Span<Uint8Array>;

/** The address of a record that the kernels declare as the class `Name`. */
export type Pointer<Name extends string> = number & { readonly to: Name };
