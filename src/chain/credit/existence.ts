import { quote } from "../../core/words.js";
import { generalEigenvalues } from "../../linalg/eigen/dense.js";
import { type Estimate, modulus } from "../../linalg/eigen/schur.js";
import { type Dense, entryAt } from "../../linalg/matrix.js";

// The embedding problem (Elfving 1937): is a matrix of probabilities exp(Q) for some generator Q?

export interface Existence {
  /** `null` if the known criteria do not settle it. */
  exists: boolean | null;
  /** Whether the one that exists is the only one. False says only that this is not proved. */
  isUnique: boolean;
  /** The ground for `exists`, as a sentence. */
  reason: string;
}

export interface Evidence {
  matrix: Dense;
  labels: string[];
  /** 1 where one state can be reached from another in some number of steps. */
  allowed: Dense;
  /** The lowest entry off the diagonal of the principal logarithm, if there is one and it is below 0. */
  lowest?: { from: string; to: string; rate: number };
  /** How far the exponential of the generator that was found lies from the matrix. */
  distance: number;
}

/** A generator that gives the matrix back within this is a true one, as far as doubles can tell. */
export const REPRODUCED = 1e-12;
/** An eigenvalue, or the gap between two, counts only if it is this many times its estimated error. */
const CLEAR = 100;

/** The criteria are those that Israel, Rosenthal and Wei (2001) collect. */
export function existenceOf({ matrix, labels, allowed, lowest, distance }: Evidence): Existence {
  const size = matrix.rows;
  const eigenvalues = generalEigenvalues(matrix, {});
  const isRegular = eigenvalues.every((value) => modulus(value) > CLEAR * value.error);
  const isSimple = (one: Estimate) =>
    eigenvalues.every(
      (other) => other === one || Math.hypot(one.re - other.re, one.im - other.im) > CLEAR * (one.error + other.error),
    );
  const decay = eigenvalues.reduce((sum, value) => sum - Math.log(modulus(value)), 0);
  // A generator's eigenvalue for λ has the real part ln|λ|. It lies in a disc whose radius is at most -ln det, and in a
  // wedge (Runnenberg 1962). If those keep its imaginary part below π, it is the principal logarithm of λ.
  const hasOneLogarithm = (value: Estimate) => {
    const depth = Math.max(0, -Math.log(modulus(value)));
    const height = Math.min(
      Math.sqrt(Math.max(0, depth * (2 * decay - depth))),
      depth / Math.tan(Math.PI / Math.max(2, size)),
    );
    return height < 0.999 * Math.PI || (value.im === 0 && value.re > 0 && isSimple(value));
  };
  const isUnique = isRegular && eigenvalues.every(hasOneLogarithm);
  const answer = (exists: boolean | null, reason: string) => ({
    exists,
    isUnique: exists === true && isUnique,
    reason,
  });

  const gap = matrix.values.findIndex(
    (chance, at) => chance === 0 && (at % (size + 1) === 0 || allowed.values[at] > 0),
  );
  if (gap >= 0) {
    const [from, to] = [Math.floor(gap / size), gap % size].map((state) => quote(labels[state]));
    return from === to
      ? answer(false, `The matrix never leaves ${from} where it is, but under any rates it may not have moved yet.`)
      : answer(
          false,
          `The matrix gives ${from} no chance of reaching ${to} in one step, but some in several; under any rates, what can happen at all can happen in one.`,
        );
  }
  if (!isRegular)
    return answer(null, "The determinant is 0 as far as doubles can tell, which only infinite rates give.");
  if (distance <= REPRODUCED) return answer(true, "These rates give the matrix back to within rounding.");
  if (eigenvalues.some((value) => value.im === 0 && value.re < 0 && isSimple(value)))
    return answer(false, "The matrix has a negative eigenvalue that is not repeated, so it has no real logarithm.");
  if (labels.reduce((sum, _, at) => sum + Math.log(entryAt(matrix, at, at)), decay) < -1e-9)
    return answer(false, "The determinant is above the product of the diagonal, which no rates allow.");
  // An error in the matrix moves its logarithm by about that over the smallest eigenvalue.
  const noise = REPRODUCED / Math.min(...eigenvalues.map(modulus));
  if (lowest && isUnique && lowest.rate < -noise)
    return answer(
      false,
      `The only logarithm that could be one has a negative rate from ${quote(lowest.from)} to ${quote(lowest.to)}.`,
    );
  return answer(null, "The principal logarithm is no generator, but the matrix may have another logarithm that is.");
}
