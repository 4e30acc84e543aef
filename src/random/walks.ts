import { progress, type Watched } from "../core/progress.js";
import { type Arena, withArena } from "../kernels/arena.js";
import { evenBands, expectWork, runBands, threadCount } from "../kernels/bands.js";
import { kernels } from "../kernels/engine.js";
import type { Integers, Span } from "../kernels/span.js";
import type { AliasTables } from "./alias.js";

/** Random walks on alias tables. A path depends on the tables, the seed and its own number, and on nothing else. */
export interface Walks extends Watched {
  tables: AliasTables;
  /** If there is one, `tables` holds only what it leaves over. */
  guide?: Uint8Array;
  /** The nodes below this are states, and this one leads to each path's first state. */
  size: number;
  seed: number;
  paths: number;
  /** How many states of each path are dropped, and how many are then kept at most. */
  skip: number;
  keep: number;
  /** 1 for each state that ends a path, once it is kept. */
  targets?: Uint8Array;
}

/** The states from number `step` on of `count` paths from `path` on, in rows of `stride`. It is good until the next. */
export interface Batch {
  path: number;
  step: number;
  count: number;
  stride: number;
  states: Integers;
  /** How much of each row is filled, negated if the path ends on a target there. */
  lengths: Integers;
}

/** A stretch of one path. */
export interface PathChunk {
  path: number;
  /** The step of the first state. */
  step: number;
  /** Positions in the list of states. */
  indices: Int32Array;
  /** The last of them is a target, so the path ends here. */
  arrived: boolean;
}

const BATCH_STATES = 2 ** 19;
const MOST_SIDE_BY_SIDE = 2 ** 13;
/** A kernel call is kept short, and its row in the cache. A walker holds this length in 16 bits. */
const LONGEST_ROW = 2 ** 15;
/** More slots than this outgrow the caches, so that each step waits for memory. */
const CACHED_SLOTS = 2 ** 17;
/** As in the kernels. */
const WALKER_WORDS = 16;
/** All but one stretch in 400 reach a hub within this many times the hubs' spacing. */
const STRETCH = 6;
/** Stretches are made longer by so many states in all at most. With more hubs, short ones keep the threads busy too. */
const LENGTHENING = 2 ** 20;
/** Fewer stretches than this are not worth another thread. */
const FEWEST_LANES = 4;
/** The work of one step of a stretch; see `Bands`. */
const RELAY_WORK = 6;

/** Shows `take` every kept state, on all threads, in no useful order. No row is longer than `longest`. */
export function forEachBatch(walks: Walks, longest: number, take: (batch: Batch) => void): void {
  withArena((arena) => {
    const space = load(arena, walks);
    for (const batch of batches(walks, () => space, MOST_SIDE_BY_SIDE, Math.min(longest, LONGEST_ROW))) take(batch);
  });
}

/** The same states path by path. The kernels' memory cannot be held over a `yield`, so it is saved and loaded again. */
export function* chunksOf(walks: Walks): Generator<PathChunk> {
  const together = walks.keep <= LONGEST_ROW && !isRelayed(walks) ? Math.floor(BATCH_STATES / walks.keep) : 1;
  // Enough at a time to pay for loading the tables and the stretches.
  const enough = Math.max(BATCH_STATES, walks.tables.chances.length / 4, 2 * walks.size);
  let space: Space;
  let saved: Saved | undefined;
  const source = batches(walks, () => space, Math.min(together, MOST_SIDE_BY_SIDE), LONGEST_ROW);
  for (let isDone = false; !isDone; ) {
    const chunks: PathChunk[] = [];
    withArena((arena) => {
      space = load(arena, walks, saved);
      for (let held = 0; held < enough && !isDone; ) {
        const next = source.next();
        if (next.done) isDone = true;
        else held += addChunks(chunks, next.value);
      }
      if (!isDone) saved = space.changing.map((span) => span.copy());
    });
    yield* chunks;
  }
}

/** Returns the memory that they take, in states. */
function addChunks(chunks: PathChunk[], { path, step, count, stride, states, lengths }: Batch): number {
  const filled = lengths.view();
  const all = states.part(0, (count - 1) * stride + Math.abs(filled[count - 1])).copy();
  for (let row = 0; row < count; row++) {
    const indices = all.subarray(row * stride, row * stride + Math.abs(filled[row]));
    chunks.push({ path: path + row, step, indices, arrived: filled[row] < 0 });
  }
  return all.length + 40 * count;
}

const isLarge = ({ tables }: Walks) => tables.chances.length > CACHED_SLOTS;

/** On a large chain, a path goes on as a relay once it has as many states as the chain, which pays for starting one. */
const isRelayed = (walks: Walks) => isLarge(walks) && walks.skip + walks.keep > walks.size;

function* batches(walks: Walks, space: () => Space, sideBySide: number, longest: number): Generator<Batch> {
  const { skip, keep, targets, paths } = walks;
  const end = skip + keep;
  const handover = isRelayed(walks) ? walks.size : end;
  const stepWork = walks.guide ? 3 : 15;

  /** Runs `extend` over the states from `first` to `last`, while a path is left. Returns whether one is. */
  function* cover(
    path: number,
    count: number,
    first: number,
    last: number,
    extend: (room: number, stops: number) => void,
  ) {
    for (let at = first; at < last; ) {
      progress(walks, "simulating", path * end + count * at, paths * end);
      const room = Math.min(at < skip ? skip - at : longest, last - at, LONGEST_ROW, Math.floor(BATCH_STATES / count));
      extend(room, Number(targets !== undefined && at >= skip));
      const { states, lengths } = space();
      const isLeft = lengths
        .part(0, count)
        .view()
        .some((length) => length > 0);
      if (at >= skip) yield { path, step: at - skip, count, stride: room, states, lengths };
      if (!isLeft) return false;
      at += room;
    }
    return true;
  }

  for (let path = 0; path < paths; path += sideBySide) {
    const count = Math.min(sideBySide, paths - path);
    runBands("startPaths", evenBands(0, count, 25), space().paths, path);
    const isLeft = yield* cover(path, count, 0, handover, (room, stops) => {
      const bands = evenBands(0, count, 10 + room * stepWork, walks.guide ? 1 : Math.min(32, Math.ceil(count / 4)));
      runBands("extendPaths", bands, space().paths, room, stops);
    });
    if (!isLeft || handover === end) continue;
    for (const [index, length] of space().lengths.part(0, count).copy().entries()) {
      if (length <= 0) continue;
      kernels().startRelay(space().relay, path + index);
      yield* cover(path + index, 1, handover, end, (room, stops) => relayOn(space(), index, path + index, room, stops));
    }
  }
}

function relayOn({ relay, drawing }: Space, index: number, path: number, room: number, stops: number): void {
  for (let resumes = 0; ; resumes = 1) {
    const turns = kernels().extendRelay(relay, index, path, room, stops, resumes);
    if (turns === 0) return;
    // No stretch depends on which thread draws it.
    const count = drawing.view()[0];
    const hands = Math.min(threadCount(), Math.ceil(count / FEWEST_LANES));
    const edges = new Array<number>(hands + 1).fill(0);
    runBands("drawStretches", { edges, work: count * turns * RELAY_WORK }, relay, hands, turns);
  }
}

type Space = ReturnType<typeof load>;
type Saved = ReturnType<Span["copy"]>[];

function load(arena: Arena, walks: Walks, saved?: Saved) {
  const { tables, size, seed } = walks;
  const count = Math.min(walks.paths, MOST_SIDE_BY_SIDE);
  // More hubs let more stretches be drawn at once, and fewer spread the cost of starting each.
  const hubSpacing = 2 ** Math.min(6, Math.max(2, Math.round(Math.log2(size) / 2) - 2));
  const hubs = isRelayed(walks) ? Math.ceil(size / hubSpacing) : 0;
  const least = Math.floor(hubSpacing * Math.min(STRETCH, LENGTHENING / size));
  const room = least + STRETCH * hubSpacing;
  if (hubs > 0) expectWork(walks.paths * (walks.skip + walks.keep) * RELAY_WORK);
  const [slots, chances] = [arena.copy(tables.slots), arena.copy(tables.chances)];
  const [guide, targets] = [walks.guide, walks.targets].map((bytes) => arena.copy(bytes ?? new Uint8Array()));
  const [width, widthBits] = [tables.width, Math.max(8, Math.ceil(Math.log2(tables.width)))];
  const walk = arena.record("Walk", { seed, size, width, widthBits, slots, chances, guide, targets, hubSpacing });
  const own = { walkers: arena.integers(WALKER_WORDS * count), lengths: arena.integers(count) };
  const states = arena.integers(Math.min(BATCH_STATES, count * (walks.skip + walks.keep)));
  const paths = arena.record("Paths", {
    walk,
    guided: Number(guide.length > 0),
    states,
    list: arena.integers(count),
    ...own,
  });
  const ahead = {
    walkers: arena.integers(WALKER_WORDS * hubs),
    stretches: arena.integers(room * hubs),
    departures: arena.doubles(hubs),
    cursor: arena.integers(3 + hubs),
  };
  const lanes = arena.integers(hubs + threadCount());
  const relay = arena.record("Relay", { paths, hubs, least, room, lanes, ...ahead });
  const changing: Span[] = [...Object.values(own), ...Object.values(ahead)];
  for (const [at, values] of saved?.entries() ?? []) changing[at].view().set(values);
  return { paths, relay, states, lengths: own.lengths, drawing: ahead.cursor.part(2), changing };
}
