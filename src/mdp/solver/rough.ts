import { type Bands, rowBands, runBands } from "../../kernels/bands.js";
import type { Doubles, Pointer } from "../../kernels/span.js";
import { blendInto } from "../../linalg/vectors.js";
import type { Bellman } from "./bellman.js";

/** Each cut between bands weakens the sweeps: on a grid, eight take half as many steps again as two. */
const [BAND_MOVES, MOST_BANDS] = [150_000, 16];
/** It gives up when this many steps pass without halving the residual. */
const PATIENCE = 25;

/**
 * Evaluates policies roughly, by BiCGSTAB (van der Vorst 1992) with an incomplete elimination.
 * Where the policy changes before much accuracy is wanted, that beats the shared solver, which has more to set up.
 */
export class RoughEvaluation {
  private readonly rows: Pointer<"PolicyRows">;
  private readonly bands: Bands;
  private readonly reports: Doubles;
  private readonly vectors: Record<"z" | "swept" | "x" | "shadow" | "v" | "p" | "t" | "r", Doubles>;

  constructor(private readonly bellman: Bellman) {
    const { arena, process, value } = bellman;
    const [size, entries] = [value.length, process.outcomes.values.length];
    const triangle = () =>
      arena.record("Triangle", {
        ends: arena.integers(size),
        indices: arena.integers(entries),
        weights: arena.doubles(entries),
        adjacent: arena.doubles(size),
      });
    this.rows = arena.record("PolicyRows", {
      size,
      lower: triangle(),
      upper: triangle(),
      diagonal: arena.doubles(size),
    });
    const share = size / Math.max(size, process.outcomes.rows);
    const most = 2 * Math.max(1, Math.min(Math.floor((share * entries) / BAND_MOVES / 2), MOST_BANDS / 2));
    this.bands = rowBands(bellman.entryStarts, 2 * share, most);
    this.reports = arena.doubles(2 * (this.bands.edges.length - 1));
    const all = arena.doubles(8 * size);
    const [z, swept, x, shadow, v, p, t, r] = Array.from({ length: 8 }, (_, at) =>
      all.part(at * size, (at + 1) * size),
    );
    this.vectors = { z, swept, x, shadow, v, p, t, r };
  }

  /** Cuts the residual of the value, for the current policy, by `reduction`. False, with nothing changed, if it gave up. */
  improve(rewards: Doubles, discount: number, reduction: number, onStep: () => void): boolean {
    const { bands, rows, bellman } = this;
    const { z, swept, x, shadow, v, p, t, r } = this.vectors;
    runBands("gatherPolicy", bands, rows, bellman.record, rewards, discount, bellman.value, bellman.policy, t);
    for (const cleared of [swept, x]) blendInto(cleared, 0, t);
    runBands("sweepForward", bands, rows, bellman.record, z, r, t, t, this.reports);
    for (const copy of [p, shadow]) blendInto(copy, 1, r);
    let first = this.totals()[1];
    let rho = first;
    const wanted = first * reduction * reduction;
    for (let step = 0, square = first, halved = 0; !(square <= wanted); step++) {
      if (square < first / 4) [first, halved] = [square, step];
      if (step - halved > PATIENCE || !(square < Infinity)) return false;
      onStep();
      const alpha = rho / this.multiply(v, p, shadow)[0];
      const left = this.combine(r, r, -alpha, v, 0, v)[1];
      const [across, length] = left <= wanted ? [0, 1] : this.multiply(t, r, r);
      const omega = across / length;
      this.combine(x, x, alpha, p, omega, r);
      if (left <= wanted) break;
      const before = rho;
      [rho, square] = this.combine(r, r, -omega, t, 0, t);
      const beta = (rho / before) * (alpha / omega);
      this.combine(p, r, beta, p, -beta * omega, v);
    }
    runBands("sweepBackward", bands, rows, bellman.record, swept, x);
    blendInto(bellman.value, 1, swept, 1);
    return true;
  }

  private multiply(y: Doubles, x: Doubles, other: Doubles): [across: number, square: number] {
    const { bands, rows, bellman, vectors } = this;
    runBands("sweepBackward", bands, rows, bellman.record, vectors.swept, x);
    runBands("sweepForward", bands, rows, bellman.record, vectors.z, y, x, other, this.reports);
    return this.totals();
  }

  private combine(y: Doubles, x: Doubles, a: number, u: Doubles, b: number, w: Doubles) {
    runBands("combineThree", this.bands, y, x, a, u, b, w, this.vectors.shadow, this.reports);
    return this.totals();
  }

  private totals(): [across: number, square: number] {
    const totals: [number, number] = [0, 0];
    for (let at = 0, reports = this.reports.view(); at < reports.length; at++) totals[at % 2] += reports[at];
    return totals;
  }
}
