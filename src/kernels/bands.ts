import { assert } from "../core/errors.js";
import { wholeNumber } from "../core/options.js";
import { MOST_BANDS } from "./board.js";
import { engine } from "./engine.js";
import type { Kernels } from "./generated/signatures.js";
import { numberOf, type Span } from "./span.js";

/**
 * A range cut into bands: band `b` is `[edges[b], edges[b + 1])`. The cut depends on the problem alone, never on
 * the number of threads, and partial sums are combined in band order. That keeps every result the same to the bit.
 */
export interface Bands {
  edges: ArrayLike<number>;
  /** The work in all, in inner-loop steps of about a nanosecond. */
  work: number;
  /** What the caller does while other threads begin. Bands may wait for it, so it must not fail. */
  meanwhile?(): void;
}

type Banded = {
  [Name in keyof Kernels]: Parameters<Kernels[Name]> extends [number, number, number, ...infer Rest] ? Rest : never;
};

/** Some kernels keep scratch for each thread, so their number is capped. */
const MOST_THREADS = 16;
/** A band of this much work dwarfs the cost of claiming it. */
const BAND_WORK = 100_000;
/** Starting a worker takes about as long as this much work. */
const STARTING_WORK = 20_000_000;

let chosenThreads: number | undefined;
let workSeen = 0;

/**
 * Sets how many threads large jobs use, the caller's included, up to 16. The default is the number of cores.
 * No result depends on it.
 *
 * @example
 * setThreads(1); // => undefined
 */
export function setThreads(threads: number | undefined): void {
  chosenThreads = threads === undefined ? undefined : Math.min(wholeNumber(threads, "threads", 1), MOST_THREADS);
}

/** How many threads may run bands now. In a kernel, `thread` is below this. */
export function threadCount(): number {
  return chosenThreads ?? Math.min(engine().pool.cores, MOST_THREADS);
}

/** Cuts `[first, last)` evenly, at multiples of `grain` from `first`. */
export function evenBands(first: number, last: number, workEach: number, grain = 1): Bands {
  const work = (last - first) * workEach;
  const width = Math.max(1, Math.ceil((last - first) / bandCount(work) / grain)) * grain;
  const edges = [first];
  for (let edge = first + width; edge < last; edge += width) edges.push(edge);
  edges.push(last);
  return { edges, work };
}

/** Cuts the rows of a sparse matrix into bands of about equal numbers of entries. */
export function rowBands(starts: ArrayLike<number>, workEach = 1, most = 256): Bands {
  const rows = starts.length - 1;
  const before = (row: number) => starts[row] - starts[0] + row;
  const work = before(rows) * workEach;
  const count = Math.min(bandCount(work), most);
  const edges = [0];
  for (let band = 1; band <= count; band++) {
    let [low, high] = [edges[band - 1], rows];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (before(middle) * count < before(rows) * band) low = middle + 1;
      else high = middle;
    }
    edges.push(low);
  }
  return { edges, work };
}

/** Announces work to come, so that workers start while the caller is still preparing it. */
export function expectWork(work: number): void {
  if (work >= STARTING_WORK) engine().pool.start(threadCount());
}

/** Calls `kernel(band, first, last, ...parameters)` for every band, on all threads if that pays. */
export function runBands<Name extends keyof Kernels>(kernel: Name, bands: Bands, ...parameters: Banded[Name]): void {
  const { pool, kernels } = engine();
  const { edges, work, meanwhile } = bands;
  assert(edges.length - 1 <= MOST_BANDS, "a job's bands fit the board");
  const numbers = (parameters as (number | Span)[]).map(numberOf);
  const call = kernels[kernel] as (...parameters: number[]) => void;
  const runBand = (band: number) => call(band, edges[band], edges[band + 1], ...numbers);
  if (edges.length > 2 && threadCount() > 1) {
    workSeen += work;
    expectWork(workSeen);
    pool.run({ kernel, edges, parameters: numbers, meanwhile }, threadCount(), runBand);
  } else {
    meanwhile?.();
    for (let band = 0; band < edges.length - 1; band++) runBand(band);
  }
}

function bandCount(work: number): number {
  return Math.max(1, Math.min(Math.floor(work / BAND_WORK), 256));
}
