// Runs the kernels' recursions over all the observations. A chain soon forgets where it was, so each piece of a long
// sequence guesses from a margin what its neighbours would hand it, and all pieces run at once. No guess is trusted:
// each seam is then compared with what the neighbour did hand on, entry by entry and relative to its size. Where
// they differ, the piece is run again from the true row. A step never widens such a difference (it is a contraction
// in Hilbert's projective metric), so the result is that of one unbroken pass, to rounding.
import { stepCount } from "../core/observations.js";
import type { Arena } from "../kernels/arena.js";
import { evenBands, expectWork, rowBands, runBands, threadCount } from "../kernels/bands.js";
import { elementaryTable } from "../kernels/elementary.js";
import { kernels } from "../kernels/engine.js";
import type { Bytes, Doubles, Integers, Pointer } from "../kernels/span.js";
import { ABSENT, CHUNK, type Emitter } from "./emitters/emitter.js";
import { MoveBlocks, type Moves, strideOf } from "./moves.js";
import { CONTINUES, cutPieces, GOES_ON, GUESSES_AFTER, GUESSES_BEFORE, type Pieces } from "./pieces.js";

/** As in `assembly/hidden.kernel.ts`. */
const [FORWARD, BACKWARD, JOIN, VITERBI] = [1, 2, 4, 8];
const TASKS = { score: FORWARD, filter: FORWARD | JOIN, smooth: FORWARD | BACKWARD | JOIN, decode: VITERBI };
export type Task = keyof typeof TASKS;

const MOST_BANDS = 64;
/** Seams agree if their logarithms do to this, relative to their size: some hundreds of roundings. */
const AGREEMENT = 2 ** -44;

/** About how many nanoseconds a step takes. */
export function stepWork(task: Task, { size, from }: Moves): number {
  return (task === "smooth" ? 3 : 1) * (4 + size + from.length / 8);
}

export interface Outputs {
  posterior?: Doubles;
  path?: Bytes;
  /** Keep the tallies that Baum-Welch needs. */
  tallies?: boolean;
}

/** What the passes of one task share: the pieces, and each thread's scratch. */
export class Course {
  readonly arena: Arena;
  readonly task: Task;
  readonly pieces: Pieces;
  readonly stride: number;
  readonly elementary: Doubles;
  readonly shared: { ones: Doubles; threads: Integers; edges: Integers; slots: Integers; margin: number };
  readonly work: number;
  private readonly jobs: Integers;

  /** `rounds` is about how often it will be run, and `spare` the scratch that its emitters need. */
  constructor(
    arena: Arena,
    task: Task,
    ends: Int32Array,
    moves: Moves,
    { rounds = 1, passes = 1, keepsExits = false, spare = 0 } = {},
  ) {
    [this.arena, this.task, this.stride] = [arena, task, strideOf(moves.size)];
    this.work = stepCount({ ends }) * stepWork(task, moves);
    expectWork(this.work * rounds * passes);
    const { stride } = this;
    this.pieces = cutPieces(ends, stride, task === "decode" ? 2 ** 17 : 2 ** 18, keepsExits);
    const { edges, slots, longest, margin } = this.pieces;
    this.elementary = arena.copy(elementaryTable());
    const ones = arena.doubles(stride);
    const [zero, one] = task === "decode" ? [-Infinity, 0] : [0, 1];
    ones.view().fill(zero).fill(one, 0, moves.size);
    const threads = Array.from({ length: threadCount() }, () => pieceRows(arena, stride, longest, margin, spare));
    this.shared = {
      ones,
      threads: arena.copy(Int32Array.from(threads)),
      edges: arena.copy(edges),
      slots: arena.copy(slots),
      margin,
    };
    this.jobs = arena.integers(4 * MOST_BANDS * passes);
  }

  /** Runs each model over all the observations, side by side. */
  run(passes: Pass[]): void {
    const task = TASKS[this.task];
    for (const pass of passes) pass.flags.view().set(this.pieces.flags);
    this.runBands(passes, () => true);
    if (this.pieces.margin === 0) return;
    const mended = new Map(passes.map((pass) => [pass, pass.mendSeams(task)]));
    if ((task & JOIN) === 0) return;
    this.runBands(passes, (pass, first, last) => mended.get(pass)?.subarray(first, last).includes(1) ?? false);
  }

  private runBands(passes: Pass[], isDue: (pass: Pass, first: number, last: number) => boolean): void {
    const jobs = this.jobs.view();
    let [count, all] = [0, 0];
    for (const pass of passes) {
      const { edges } = pass.bands;
      for (let band = 0; band < edges.length - 1; band++, all++) {
        if (isDue(pass, edges[band], edges[band + 1]))
          jobs.set([pass.record, band, edges[band], edges[band + 1]], 4 * count++);
      }
    }
    const bands = evenBands(0, count, (this.work * passes.length) / all);
    if (count > 0) runBands("runHiddenBands", bands, this.jobs, TASKS[this.task]);
  }
}

export function pieceRows(arena: Arena, stride: number, longest: number, margin: number, spare: number) {
  const rows = longest + 2 * margin + 4;
  const [forward, backward, densities] = [0, 1, 2].map(() => arena.doubles(rows * stride).part((margin + 1) * stride));
  return arena.record("PieceRows", {
    forward,
    backward,
    densities,
    addresses: arena.integers(rows).part(margin),
    shrinks: arena.doubles(rows).part(margin),
    joint: arena.doubles(3 * (CHUNK + 1) * stride),
    spare: arena.doubles(spare),
  });
}

/** One model on a course. */
export class Pass {
  readonly record: Pointer<"HiddenPass">;
  readonly flags: Bytes;
  readonly bands: { edges: ArrayLike<number> };
  private readonly course: Course;
  private readonly moves: Moves;
  private readonly forward: MoveBlocks;
  private readonly backward?: MoveBlocks;
  private readonly spans: Record<"initial" | "stays" | "seams" | "scores" | "tallies" | "totals", Doubles> & {
    marks: Integers;
    path?: Bytes;
  };

  constructor(course: Course, moves: Moves, emitter: Emitter, { posterior, path, tallies }: Outputs = {}) {
    const { arena, stride, pieces, elementary, task } = course;
    [this.course, this.moves] = [course, moves];
    this.forward = new MoveBlocks(arena, moves, elementary);
    if (task === "smooth")
      this.backward = new MoveBlocks(arena, { ...moves, from: moves.to, to: moves.from }, elementary);
    const tallyLength = tallies ? stride + 2 * this.forward.cells + emitter.tallyLength : 0;
    // Each band clears and adds up tallies of its own, which must stay small beside its work.
    const affordable = Math.min(course.work / 16, 2 ** 22) / tallyLength;
    const most = Math.max(2, Math.min(MOST_BANDS, pieces.flags.length, Math.floor(affordable)));
    this.bands = rowBands(pieces.edges, stepWork(task, moves), most);
    this.flags = arena.bytes(pieces.flags.length);
    this.spans = {
      initial: arena.doubles(stride),
      stays: arena.doubles(stride),
      seams: arena.doubles(4 * stride * pieces.seams),
      scores: arena.doubles(pieces.flags.length),
      marks: arena.integers(pieces.flags.length),
      tallies: arena.doubles(tallyLength * (this.bands.edges.length - 1)),
      totals: arena.doubles(tallyLength),
      path,
    };
    // Spreading these two would take longer than a short pass.
    const { ones, threads, edges, slots, margin } = course.shared;
    const { initial, stays, seams, scores, marks } = this.spans;
    this.record = arena.record("HiddenPass", {
      ones,
      threads,
      edges,
      slots,
      margin,
      initial,
      stays,
      seams,
      scores,
      marks,
      forward: this.forward.record,
      backward: (this.backward ?? this.forward).record,
      emitter: emitter.record,
      flags: this.flags,
      posterior: posterior ?? ABSENT,
      path: path ?? ABSENT,
      tallies: tallies ? this.spans.tallies : ABSENT,
      tallyLength,
    });
  }

  /** `initial` may be a row that `exits` gave. */
  load(initial: Float64Array, chances: Float64Array): void {
    this.forward.load(chances);
    this.backward?.load(chances);
    const isInLogs = this.course.task === "decode";
    this.spans.initial.view().set(isInLogs ? initial.map(Math.log) : initial);
    if (!isInLogs) return;
    const { from, to } = this.moves;
    const stays = this.spans.stays.view().fill(-Infinity);
    for (let move = 0; move < from.length; move++)
      if (from[move] === to[move]) stays[to[move]] = Math.log(chances[move]);
  }

  /** Each sequence's log-likelihood, or the logarithm of its likeliest path's probability. */
  scores(): Float64Array {
    const [scores, sums] = [this.spans.scores.view(), new Float64Array(this.course.pieces.sequences)];
    const { flags } = this.course.pieces;
    for (let piece = 0, sequence = 0; piece < flags.length; piece++) {
      sums[sequence] += scores[piece];
      if ((flags[piece] & GOES_ON) === 0) sequence++;
    }
    return sums;
  }

  /** The first step that the model cannot produce, counted through all sequences, or -1. Not after a decode. */
  firstImpossible(): number {
    const piece = this.spans.scores.view().indexOf(-Infinity);
    return piece < 0 ? -1 : this.spans.marks.view()[piece];
  }

  /** With `keepsExits`: a row for each sequence, a multiple of the next state's distribution. Negative entries are logarithms. */
  exits(): Float64Array {
    const [{ pieces, stride }, { size }, seams] = [this.course, this.moves, this.spans.seams.view()];
    const rows = new Float64Array(pieces.sequences * size);
    for (let piece = 0, to = 0; to < rows.length; piece++) {
      if (pieces.flags[piece] & GOES_ON) continue;
      for (let state = 0; state < size; state++) rows[to++] = seams[(4 * pieces.slots[piece] + 1) * stride + state];
    }
    return rows;
  }

  /** The expected number of starts in each state and of each move, and the emitter's tallies. */
  tallies(chances: Float64Array): { starts: Float64Array; moves: Float64Array; emitted: Float64Array } {
    const { totals, tallies } = this.spans;
    kernels().sumTallies(totals, tallies, totals.length, this.bands.edges.length - 1);
    const [sums, { stride }, { places, cells }] = [totals.view(), this.course, this.forward];
    const moves = chances.map(
      (chance, move) => chance * sums[stride + places[move]] + sums[stride + cells + places[move]],
    );
    return { starts: sums.slice(0, this.moves.size), moves, emitted: sums.subarray(stride + 2 * cells) };
  }

  /** Hands each piece that guessed wrongly the true row, in order. Returns 1 for each such piece. */
  mendSeams(task: number): Uint8Array {
    const { flags: kinds, edges } = this.course.pieces;
    const [flags, marks, mended] = [this.flags.view(), this.spans.marks.view(), new Uint8Array(kinds.length)];
    const again = (piece: number, guess: number, part: number) => {
      flags[piece] &= ~guess;
      mended[piece] = 1;
      kernels().runHiddenPiece(this.record, piece, part, ABSENT);
    };
    const hand = (truth: Float64Array, guess: Float64Array) => {
      const differs = !agree(truth, guess, task === VITERBI);
      if (differs) guess.set(truth);
      return differs;
    };
    for (let piece = 0; piece < kinds.length; piece++) {
      if (kinds[piece] & CONTINUES && hand(this.seam(piece - 1, 1), this.seam(piece, 0)))
        again(piece, GUESSES_BEFORE, task & (FORWARD | VITERBI));
    }
    if (this.spans.scores.view().includes(-Infinity)) return mended.fill(0);
    const path = this.spans.path && pathIn(this.spans.path, this.moves.size);
    for (let piece = kinds.length - 1; piece >= 0; piece--) {
      if ((kinds[piece] & GOES_ON) === 0) continue;
      if (task & BACKWARD && hand(this.seam(piece + 1, 3), this.seam(piece, 2))) again(piece, GUESSES_AFTER, BACKWARD);
      if (!path || marks[piece] === path[edges[piece + 1]]) continue;
      marks[piece] = path[edges[piece + 1]];
      again(piece, GUESSES_AFTER, VITERBI);
    }
    return mended;
  }

  private seam(piece: number, row: number): Float64Array {
    const start = (4 * this.course.pieces.slots[piece] + row) * this.course.stride;
    return this.spans.seams.part(start, start + this.moves.size).view();
  }
}

/** The kernels write a path in bytes where those will do. */
export function pathIn({ memory, address, length }: Bytes, size: number): Uint8Array | Int32Array {
  return size <= 256
    ? new Uint8Array(memory.buffer, address, length)
    : new Int32Array(memory.buffer, address, length / 4);
}

/** Whether two rows are multiples of each other. */
function agree(first: Float64Array, second: Float64Array, areLogs: boolean): boolean {
  const logOf = (entry: number) => (areLogs || entry < 0 ? entry : Math.log(entry));
  const [a, b] = [first.map(logOf), second.map(logOf)];
  const [topA, topB] = [a, b].map((logs) => logs.reduce((top, entry) => Math.max(top, entry)));
  return a.every((entry, at) => {
    if (entry === -Infinity || b[at] === -Infinity) return entry === b[at];
    return Math.abs(entry - topA - (b[at] - topB)) <= AGREEMENT * (8 + Math.abs(entry) + Math.abs(b[at]));
  });
}
