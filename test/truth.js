// Answers that owe nothing to the library: textbook Gauss-Jordan elimination on fractions of BigInts.
import fc from "fast-check";

const gcd = (a, b) => {
  while (b !== 0n) [a, b] = [b, a % b];
  return a < 0n ? -a : a;
};
export const ratio = (n, d = 1n) => {
  const common = gcd(n, d) * (d < 0n ? -1n : 1n);
  return { n: n / common, d: d / common };
};
export const [ZERO, ONE] = [ratio(0n), ratio(1n)];
export const plus = (a, b) => ratio(a.n * b.d + b.n * a.d, a.d * b.d);
export const minus = (a, b) => ratio(a.n * b.d - b.n * a.d, a.d * b.d);
export const times = (a, b) => ratio(a.n * b.n, a.d * b.d);
export const over = (a, b) => ratio(a.n * b.d, a.d * b.n);
export const total = (values) => values.reduce(plus, ZERO);

/** The value of a double, to the bit. */
export function exactly(value) {
  if (typeof value !== "number") return value;
  let d = 1n;
  for (; !Number.isInteger(value); value *= 2) d *= 2n;
  return ratio(BigInt(value), d);
}

export function approximately({ n, d }) {
  const shift = Math.max(0, d.toString(2).length - n.toString(2).length + 70);
  return Number((n << BigInt(shift)) / d) * 2 ** -(shift >> 1) * 2 ** -(shift - (shift >> 1));
}

export const distance = (found, truth) => Math.abs(approximately(minus(exactly(found), truth)));

/** The largest relative error, with values under 1e-290 held to the absolute error of that one. */
export function relativeError(found, truth) {
  const errors = truth.map((value, at) =>
    value ? distance(found[at], value) / Math.max(approximately(value), 1e-290) : 0,
  );
  return Math.max(0, ...errors);
}

export const totalError = (found, truth) => truth.reduce((sum, value, at) => sum + distance(found[at], value), 0);

export function solve(matrix, side) {
  const rows = matrix.map((row, at) => [...row, side[at]]);
  for (const k of rows.keys()) {
    const found = rows.findIndex((row, at) => at >= k && row[k].n !== 0n);
    [rows[k], rows[found]] = [rows[found], rows[k]];
    rows[k] = rows[k].map((value) => over(value, rows[k][k]));
    for (const i of rows.keys()) {
      if (i !== k && rows[i][k].n !== 0n)
        rows[i] = rows[i].map((value, j) => minus(value, times(rows[i][k], rows[k][j])));
    }
  }
  return rows.map((row) => row.at(-1));
}

/** `I - P`, or minus the generator, with the diagonal implied by the other entries. */
export function laplacian(rows) {
  const moves = rows.map((row, i) => row.map((value, j) => (i === j ? ZERO : exactly(value))));
  return moves.map((row, i) => row.map((value, j) => (i === j ? total(row) : minus(ZERO, value))));
}

/** `reach[i][j]`: a path leads from `i` to `j` without leaving a state in `stops`. */
export function reachOf(rows, stops = []) {
  const reach = rows.map((row, i) => row.map((value, j) => i === j || (!stops.includes(i) && exactly(value).n > 0n)));
  for (const k of rows.keys()) for (const row of reach) for (const j of rows.keys()) row[j] ||= row[k] && reach[k][j];
  return reach;
}

export function closedClasses(rows) {
  const reach = reachOf(rows);
  const classes = reach.map((row) => [...row.keys()].filter((j) => row[j]));
  return classes.filter((members, i) => members[0] === i && members.every((j) => reach[j][i]));
}

export function trueStationary(rows) {
  const a = laplacian(rows);
  return closedClasses(rows).map((members) => {
    const equations = members.map((j, at) => members.map((i) => (at === 0 ? ONE : a[i][j])));
    const shares = solve(
      equations,
      members.map((_, at) => (at === 0 ? ONE : ZERO)),
    );
    return rows.map((_, state) => shares[members.indexOf(state)] ?? ZERO);
  });
}

/** Solves `A x = source` on the states `inside`, with `x = known` elsewhere. */
export function solveInside(rows, inside, source, known) {
  const a = laplacian(rows);
  const equations = a.map((row, i) => (inside(i) ? row : row.map((_, j) => (i === j ? ONE : ZERO))));
  return solve(
    equations,
    rows.map((_, i) => (inside(i) ? source(i) : known(i))),
  );
}

/** The means and variances are `undefined` where they are infinite. */
export function trueHit(rows, to, avoid = [], step = ONE) {
  const reach = reachOf(rows, [...to, ...avoid]);
  const isOpen = (i) => !to.includes(i) && to.some((j) => reach[i][j]);
  const probability = solveInside(
    rows,
    isOpen,
    () => ZERO,
    (i) => (to.includes(i) ? ONE : ZERO),
  );
  const isSure = (i) => probability[i].n === probability[i].d;
  const waits = (i) => isSure(i) && !to.includes(i);
  const means = solveInside(
    rows,
    waits,
    () => ONE,
    () => ZERO,
  );
  const seconds = solveInside(
    rows,
    waits,
    (i) => minus(plus(means[i], means[i]), step),
    () => ZERO,
  );
  return {
    probability,
    meanTime: means.map((mean, i) => (isSure(i) ? mean : undefined)),
    timeVariance: means.map((mean, i) => (isSure(i) ? minus(seconds[i], times(mean, mean)) : undefined)),
  };
}

const squares = (most, cell) =>
  fc.integer({ min: 2, max: most }).chain((size) => {
    const each = { minLength: size, maxLength: size };
    return fc.array(fc.array(cell, each), each);
  });

/** Rates that are 0 or span `orders` powers of ten, with an empty diagonal. */
export function stiffRates(most, orders) {
  const rate = fc
    .tuple(fc.integer({ min: 1, max: 999 }), fc.integer({ min: 0, max: orders }))
    .map(([digits, order]) => digits * 10 ** -order);
  return squares(most, fc.oneof(fc.constant(0), rate)).map((rows) => rows.map((row, i) => row.with(i, 0)));
}

/** Transition matrices of small fractions, often reducible or periodic. */
export function smallChains(most, zeros = 2) {
  const count = fc.oneof(
    { weight: zeros, arbitrary: fc.constant(0n) },
    { weight: 1, arbitrary: fc.bigInt({ min: 1n, max: 9n }) },
  );
  return squares(most, count).map((rows) =>
    rows.map((row, i) => {
      const sum = row.reduce((a, b) => a + b);
      return sum === 0n ? row.map((_, j) => (i === j ? ONE : ZERO)) : row.map((value) => ratio(value, sum));
    }),
  );
}
