import { Emitter } from "./emitter";
import { Bytes, Doubles, Integers } from "./span";
import { MoveBlocks } from "./trellis";

/** A thread's rows for one piece. All but the last three have room for a margin before row 0. */
@unmanaged
export class PieceRows {
  forward!: Doubles;
  backward!: Doubles;
  densities!: Doubles;
  /** Where each step's densities lie. */
  addresses!: Integers;
  shrinks!: Doubles;
  /** Three times `CHUNK + 1` rows, for joining the passes. */
  joint!: Doubles;
  spare!: Doubles;
}

/** One model on its way through the pieces of the observations. `src/hmm/passes.ts` says how they fit together. */
@unmanaged
export class HiddenPass {
  forward!: MoveBlocks;
  backward!: MoveBlocks;
  emitter!: Emitter;
  /** In logarithms for Viterbi's recursion, as are the next two. */
  initial!: Doubles;
  /** 1 for each state. */
  ones!: Doubles;
  stays!: Doubles;
  /** A `PieceRows` for each thread. */
  threads!: Integers;
  /** Piece `p` is the steps from `edges[p]` up to `edges[p + 1]`. */
  edges!: Integers;
  flags!: Bytes;
  margin!: i32;
  /** Each piece's place in `seams`, or -1. There it has four rows: how each pass enters it, and how it leaves. */
  slots!: Integers;
  seams!: Doubles;
  /** Each piece's logarithm of the likelihood, or of the likeliest path's probability. */
  scores!: Doubles;
  /** For a piece that is impossible, the first such step. For the likeliest path, its state just after the piece. */
  marks!: Integers;
  /** Any of these may be at the address `ABSENT`. */
  posterior!: Doubles;
  path!: Bytes;
  /** For each band: of the first states, of the moves (twice), and the emitter's. */
  tallies!: Doubles;
  tallyLength!: i32;
}

export const ABSENT: usize = 1;

export const CONTINUES: i32 = 1;
export const GOES_ON: i32 = 2;
/** What comes from before or after the piece is guessed from a margin, and not read from its seam. */
export const GUESSES_BEFORE: i32 = 4;
export const GUESSES_AFTER: i32 = 8;
