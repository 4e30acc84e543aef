// The numbers of any answer as one flat list, and back, so that a statistic needs no code for the answer's shape.
import { dense, entryAt, isMatrix, type Matrix, toDense } from "../linalg/matrix.js";

type Members = Record<string, unknown>;

/** Up to this many entries, a sparse matrix is read whole, as another answer may have entries where it has none. */
const MOST_WHOLE = 250_000;

/**
 * Passes to `put` the numbers of `answer` that stand where `shape` has its own: in arrays, maps, matrices and objects.
 * One that is missing is NaN.
 */
export function readNumbers(shape: unknown, answer: unknown, put: (value: number) => void): void {
  if (typeof shape === "number") put(typeof answer === "number" ? answer : Number.NaN);
  else if (shape instanceof Float64Array) {
    for (let at = 0; at < shape.length; at++) put((answer as Float64Array | undefined)?.[at] ?? Number.NaN);
  } else if (isMatrix(shape)) readMatrix(shape as Matrix, answer, put);
  else if (shape instanceof Map) {
    for (const [key, part] of shape) readNumbers(part, (answer as typeof shape | undefined)?.get(key), put);
  } else if (isNested(shape)) {
    for (const [key, part] of Object.entries(shape)) readNumbers(part, (answer as Members | undefined)?.[key], put);
  }
}

/** A copy of `shape` whose numbers come from `next`, in the order of {@link readNumbers}. */
export function withNumbers<Shape>(shape: Shape, next: () => number): Shape {
  if (typeof shape === "number") return next() as Shape;
  if (shape instanceof Float64Array) return shape.map(next) as Shape;
  if (isMatrix(shape)) {
    const { rows, columns, values } = shape as Matrix;
    if (rows * columns <= MOST_WHOLE) return dense(rows, columns, new Float64Array(rows * columns).map(next)) as Shape;
    return { ...shape, values: values.map(next) };
  }
  if (shape instanceof Map) return new Map([...shape].map(([key, part]) => [key, withNumbers(part, next)])) as Shape;
  if (Array.isArray(shape)) return shape.map((part) => withNumbers(part, next)) as Shape;
  if (!isNested(shape)) return shape;
  return Object.fromEntries(Object.entries(shape).map(([key, part]) => [key, withNumbers(part, next)])) as Shape;
}

function readMatrix(shape: Matrix, answer: unknown, put: (value: number) => void): void {
  const { rows, columns } = shape;
  const fits = isMatrix(answer) && answer.rows === rows && answer.columns === columns;
  if (shape.kind === "dense" || rows * columns <= MOST_WHOLE) {
    const values = fits ? toDense(answer as Matrix).values : undefined;
    for (let at = 0; at < rows * columns; at++) put(values ? values[at] : Number.NaN);
    return;
  }
  for (let row = 0; row < rows; row++) {
    for (let at = shape.starts[row]; at < shape.starts[row + 1]; at++) {
      put(fits ? entryAt(answer as Matrix, row, shape.indices[at]) : Number.NaN);
    }
  }
}

/** Arrays of whole numbers hold positions, which are no figures. */
function isNested(value: unknown): value is object {
  return typeof value === "object" && value !== null && !ArrayBuffer.isView(value);
}
