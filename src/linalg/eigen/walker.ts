import { ROUNDOFF } from "../../core/accuracy.js";
import { progress } from "../../core/progress.js";
import type { Arena } from "../../kernels/arena.js";
import type { Doubles } from "../../kernels/span.js";
import { blendInto } from "../vectors.js";
import type { LinearMap } from "./map.js";
import type { Space } from "./space.js";

/** Steps between two deflations may shrink what is sought by this much, beside what is deflated. */
const LOSS = 1e-3;
/** A random vector has less than this of a given direction about once in as many tries. */
const TRACE = 1e-4;
/** The work on a pair of vectors, in that on one. */
const PAIR_WORK = 1.2;

/** Takes vectors through powers of a map, with the first vectors of a space deflated. */
export class Walker {
  /** How many steps have been taken. */
  steps = 0;
  private readonly map: LinearMap;
  private readonly space: Space;
  private readonly spare: Doubles;
  private readonly trial: Doubles;

  constructor(arena: Arena, map: LinearMap, space: Space) {
    this.map = map;
    this.space = space;
    this.spare = arena.doubles(map.size);
    this.trial = arena.doubles(map.size);
  }

  /** The parts of the image of vector `index` along the first `count` vectors, and then the length of the rest. */
  imageOf(index: number, count: number): Float64Array {
    this.advanceInto([this.trial], [this.space.at(index)], 1);
    return this.space.projectInto(this.trial, count);
  }

  /** `y = (A / radius)ᵖ x` for one vector or two, but for parts along the `locked` vectors. */
  powerInto(y: Doubles[], x: Doubles[], locked: number, power: number, radius: number): void {
    for (let left = power; left > 0; ) {
      const steps = Math.min(left, strideFor(radius));
      this.advanceInto(y, left === power ? x : y, steps);
      left -= steps;
      for (const each of y) {
        blendInto(each, radius ** -steps, each);
        if (left > 0) this.space.projectInto(each, locked);
      }
    }
  }

  /** Draws `count` vectors after the locked ones, and by the power method gauges the largest eigenvalue that is left. */
  start(locked: number, count: number, steps: number): number {
    const vectors = [this.space.at(locked), this.space.at(locked + 1)].slice(0, count);
    for (let k = 0; k < count; k++) this.space.extendRandomly(locked + k);
    let [radius, stride] = [1, 1];
    for (let taken = 0; taken < steps; taken += stride) {
      stride = taken === 0 ? 1 : Math.min(strideFor(radius), steps >> 2);
      this.advanceInto(vectors, vectors, stride);
      const [growth] = vectors.map((_, k) => this.space.extend(locked + k)[locked + k]);
      radius = Math.max(growth ** (1 / stride), ROUNDOFF);
    }
    return radius;
  }

  /**
   * Follows a random vector, with the first `count` vectors of the space taken out as it goes, and measures it against
   * `thresholdᵗ`. If it dies away, no larger eigenvalue is left. What is taken out on the way sums to about the length
   * of the left eigenvectors outside the space: the part of their condition number that the projection cannot show.
   */
  probe(count: number, threshold: number, steps: number): { isClear: boolean; coupling: number } {
    const { space, trial } = this;
    space.randomInto(trial);
    const stride = Math.min(strideFor(threshold), Math.ceil(steps / 16));
    let [length, coupling] = [space.projectInto(trial, count)[count], 1];
    for (let step = 0; step < steps && length > TRACE && length < 1e100; step += stride) {
      this.powerInto([trial], [trial], count, stride, threshold);
      const parts = space.projectInto(trial, count);
      length = parts[count];
      coupling += Math.hypot(...parts.subarray(0, count));
    }
    return { isClear: length <= TRACE, coupling };
  }

  /** `y = Aˢ x`, where `y` may be `x`. */
  private advanceInto(y: Doubles[], x: Doubles[], steps: number): void {
    const { map, spare, space } = this;
    if (x.length === 2) map.advancePairInto?.(y, x, steps);
    else {
      let from = x[0];
      if (from.address === y[0].address && steps % 2 === 1) {
        blendInto(spare, 1, from);
        from = spare;
      }
      for (let left = steps; left > 0; left--) {
        const to = left % 2 === 1 ? y[0] : spare;
        map.applyInto(to, from);
        from = to;
      }
    }
    this.steps += steps;
    space.budget.work -= steps * map.work * (x.length === 2 ? PAIR_WORK : 1);
    progress(space.budget, "searching for eigenvalues", this.steps);
  }
}

/** How many steps can be taken without deflating, where what is sought shrinks by `radius` in each. */
function strideFor(radius: number): number {
  return Math.max(1, Math.min(64, Math.floor(Math.log(LOSS) / Math.log(Math.min(radius, 0.99)))));
}
