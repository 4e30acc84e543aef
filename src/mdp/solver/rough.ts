import { type Bands, rowBands, runBands } from "../../kernels/bands.js";
import type { Doubles, Pointer } from "../../kernels/span.js";
import { blendInto } from "../../linalg/vectors.js";
import type { Bellman } from "./bellman.js";

/** Each cut between bands weakens the sweeps. */
const MOST_BANDS = 16;
/** It gives up when this many steps pass without halving the residual. */
const PATIENCE = 25;

/**
 * Evaluates policies roughly, by BiCGSTAB (van der Vorst 1992) on the fixed point of a two-way Gauss-Seidel sweep.
 * Where the policy changes before much accuracy is wanted, that beats the shared solver, which has more to set up.
 */
export class RoughEvaluation {
  private readonly rows: Pointer<"PolicyRows">;
  private readonly bands: Bands;
  private readonly reports: Doubles;
  private readonly vectors: Record<"x" | "shadow" | "v" | "p" | "t" | "r", Doubles>;

  constructor(private readonly bellman: Bellman) {
    const { arena, process, value } = bellman;
    const [size, entries] = [value.length, process.outcomes.values.length];
    const [lengths, indices, weights] = [arena.integers(size), arena.integers(entries), arena.doubles(entries)];
    this.rows = arena.record("PolicyRows", { size, lengths, indices, weights });
    this.bands = rowBands(bellman.entryStarts, (2 * size) / Math.max(size, process.outcomes.rows), MOST_BANDS);
    this.reports = arena.doubles(2 * (this.bands.edges.length - 1));
    const all = arena.doubles(6 * size);
    // A sweep finds its input just after its output.
    const [x, shadow, v, p, t, r] = Array.from({ length: 6 }, (_, at) => all.part(at * size, (at + 1) * size));
    this.vectors = { x, shadow, v, p, t, r };
  }

  /** Cuts the residual of the value, for the current policy, by `reduction`. False, with nothing changed, if it gave up. */
  improve(rewards: Doubles, discount: number, reduction: number, onStep: () => void): boolean {
    const { bands, rows, bellman } = this;
    const { x, shadow, v, p, t, r } = this.vectors;
    runBands("gatherPolicy", bands, rows, bellman.record, rewards, discount, bellman.value, bellman.policy, t);
    blendInto(p, 0, t);
    blendInto(x, 0, t);
    this.sweep(v, t, true);
    for (const copy of [r, shadow]) blendInto(copy, 1, v);
    let [rho, first] = this.combine(p, v, 0, v, 0, v);
    const wanted = first * reduction * reduction;
    for (let step = 0, square = first, halved = 0; !(square <= wanted); step++) {
      if (square < first / 4) [first, halved] = [square, step];
      if (step - halved > PATIENCE || !(square < Infinity)) return false;
      onStep();
      const alpha = rho / this.sweep(v, shadow)[0];
      const left = this.combine(r, r, -alpha, v, 0, v)[1];
      const [across, length] = left <= wanted ? [0, 1] : this.sweep(t, r);
      const omega = across / length;
      this.combine(x, x, alpha, p, omega, r);
      if (left <= wanted) break;
      const before = rho;
      [rho, square] = this.combine(r, r, -omega, t, 0, t);
      const beta = (rho / before) * (alpha / omega);
      this.combine(p, r, beta, p, -beta * omega, v);
    }
    blendInto(bellman.value, 1, x, 1);
    return true;
  }

  private sweep(y: Doubles, other: Doubles, sourced = false): [across: number, square: number] {
    runBands("sweepPolicy", this.bands, this.rows, this.bellman.record, y, other, Number(sourced), this.reports);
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
