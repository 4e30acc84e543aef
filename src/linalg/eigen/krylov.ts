import { withArena } from "../../kernels/arena.js";
import type { Doubles } from "../../kernels/span.js";
import { type Dense, dense } from "../matrix.js";
import { blendInto } from "../vectors.js";
import { eigenvaluesOf, modulus, schur, schurVectors, sortSchur } from "./schur.js";
import { listOf } from "./small.js";
import type { Space } from "./space.js";

/** One run of Arnoldi's method, beside the first `locked` vectors of a space, from the vectors that follow them. */
export interface Round {
  space: Space;
  locked: number;
  /** How many vectors it starts from, and takes through the operator at a time. */
  block: number;
  /** The most vectors that it builds before it restarts. */
  width: number;
  restarts: number;
  /** Sets `y` to the operator times `x`, and takes about `work`. */
  applyInto(y: Doubles[], x: Doubles[]): void;
  work: number;
  symmetric: boolean;
  /** It ends when the largest `wanted` eigenvalues have converged, but of those under `floor` only the first. */
  wanted: number;
  floor: number;
  /** The residual to reach, relative to the largest eigenvalue. */
  tolerance: number;
}

/** The Schur vectors that a round leaves after the locked ones. */
export interface Outcome {
  converged: number;
  /** How many, those included, span a roughly invariant subspace. */
  rough: number;
}

/** An eigenvalue this far below the largest drowns in its rounding, and is left for a later round. */
const RANGE = 1e-3;
const ROUGH = 1e-3;

/**
 * Arnoldi's method with the Krylov-Schur restart (Stewart 2001). On a symmetric operator this is Lanczos's method
 * with thick restarts. It keeps `A V = V H + W B` for the block `W` that follows `V`, and stores `B` below `H`.
 */
export function krylovSchur(round: Round): Outcome {
  const { space, locked, width, block } = round;
  const blockAt = (first: number) => listOf(block, (k) => space.at(locked + first + k));
  const h = new Float64Array((width + block) * width);
  for (let size = 0, restarts = 0, unchecked = 0; ; ) {
    round.applyInto(blockAt(size + block), blockAt(size));
    for (const end = size + block; size < end; size++) {
      const parts = space.extend(locked + size + block);
      for (let row = 0; row <= size + block; row++) h[row * width + size] = parts[locked + row];
    }
    const isFull = size + block > width;
    unchecked += round.work + size * space.size;
    const isSpent = space.budget.work < 0;
    const checkWork = 30 * size ** 3 + 2000 * size ** 2;
    if (!isFull && !isSpent && (size < round.wanted || unchecked < checkWork)) continue;
    space.budget.work -= checkWork;
    unchecked = 0;

    const outcome = withArena((arena) => {
      const form = schur(arena, projection(h, width, size, round.symmetric), true);
      const sorted = (count: number) => {
        sortSchur(form, count, modulus);
        const [values, vectors] = [eigenvaluesOf(form), schurVectors(form, size)];
        const below = (row: number, k: number) => {
          let sum = 0;
          for (let j = 0; j < size; j++) sum += h[(size + row) * width + j] * vectors.values[k * size + j];
          return sum;
        };
        const b = listOf(size, (k) => listOf(block, (row) => below(row, k)));
        const largest = modulus(values[0]);
        /** How many of the first `most` vectors pass, in whole pairs. */
        const leading = (most: number, passes: (k: number) => boolean) => {
          let k = 0;
          for (let next = 0; k < Math.min(most, size); k = next) {
            next = k + (values[k].im > 0 ? 2 : 1);
            if (!passes(k) || !passes(next - 1)) break;
          }
          return k;
        };
        const inRange = (k: number) => modulus(values[k]) >= RANGE * largest;
        const needed = leading(round.wanted, (k) => modulus(values[k]) >= Math.min(round.floor, largest) && inRange(k));
        const converged = leading(needed, (k) => Math.hypot(...b[k]) <= round.tolerance * largest);
        const rough = leading(count, (k) => k < converged || Math.hypot(...b[k]) <= ROUGH * modulus(values[k]));
        return { vectors, b, needed, converged, rough, whole: leading(count, () => true) };
      };
      const first = sorted(round.wanted);
      const ends = first.converged === first.needed || isSpent || (isFull && restarts === round.restarts);
      if (!ends && !isFull) return undefined;
      const { vectors, b, converged, rough, whole } = sorted(ends ? size : (width + first.needed) >> 1);
      const kept = ends ? Math.max(rough, 1) : whole;
      space.recombine(locked, dense(kept, size, vectors.values.subarray(0, kept * size)));
      if (ends) return { converged, rough };

      for (const [k, vector] of blockAt(size).entries()) blendInto(space.at(locked + kept + k), 1, vector);
      const t = form.values.view();
      h.fill(0);
      for (let column = 0; column < kept; column++) {
        for (let row = 0; row < kept; row++) h[row * width + column] = t[row * form.stride + column] * form.scale;
        for (let k = 0; k < block; k++) h[(kept + k) * width + column] = b[column][k];
      }
      [size, restarts] = [kept, restarts + 1];
      return undefined;
    });
    if (outcome) return outcome;
  }
}

function projection(h: Float64Array, width: number, size: number, symmetric: boolean): Dense {
  const values = new Float64Array(size * size);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j < size; j++) values[i * size + j] = symmetric && j > i ? h[j * width + i] : h[i * width + j];
  }
  return dense(size, size, values);
}
