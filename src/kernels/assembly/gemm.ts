import { Doubles } from "./span";

// The matrix product `C += A · B`, a tile of 4 by 4 at a time (Goto and van de Geijn 2008). `B` is packed in
// strips of four columns, row after row, so that a tile reads it in order. `A` and `C` are read where they lie.

/** Columns of a packed `B` that are used together, few enough to stay in the second-level cache. */
const CHUNK: i32 = 256;

/** Packs `depth` rows of `columns` entries, a multiple of 4. */
export function pack(packed: Doubles, source: Doubles, stride: i32, depth: i32, columns: i32): void {
  for (let k = 0; k < depth; k++) {
    const row = source.from(k * stride);
    for (let j = 0; j < columns; j += 4) {
      packed.setLanes(j * depth + 4 * k, row.lanes(j));
      packed.setLanes(j * depth + 4 * k + 2, row.lanes(j + 2));
    }
  }
}

/** Eight pairs of sums, kept in registers. Each entry is summed in the order of `k`, as the error bounds assume. */
function addTile(c: Doubles, cStride: i32, a: Doubles, aStride: i32, strip: Doubles, depth: i32): void {
  let c00 = c.lanes(0);
  let c01 = c.lanes(2);
  let c10 = c.lanes(cStride);
  let c11 = c.lanes(cStride + 2);
  let c20 = c.lanes(2 * cStride);
  let c21 = c.lanes(2 * cStride + 2);
  let c30 = c.lanes(3 * cStride);
  let c31 = c.lanes(3 * cStride + 2);
  const step = (<usize>aStride) << 3;
  const last = strip.address(4 * depth - 4);
  let left = a.address(0);
  let right = strip.address(0);
  // Two steps a turn are a sixth faster. The test between them also keeps V8 from loading both at once, which spills.
  do {
    let b0 = v128.load(right);
    let b1 = v128.load(right, 16);
    let factor = v128.load64_splat(left);
    c00 = f64x2.add(c00, f64x2.mul(factor, b0));
    c01 = f64x2.add(c01, f64x2.mul(factor, b1));
    factor = v128.load64_splat(left + step);
    c10 = f64x2.add(c10, f64x2.mul(factor, b0));
    c11 = f64x2.add(c11, f64x2.mul(factor, b1));
    factor = v128.load64_splat(left + 2 * step);
    c20 = f64x2.add(c20, f64x2.mul(factor, b0));
    c21 = f64x2.add(c21, f64x2.mul(factor, b1));
    factor = v128.load64_splat(left + 3 * step);
    c30 = f64x2.add(c30, f64x2.mul(factor, b0));
    c31 = f64x2.add(c31, f64x2.mul(factor, b1));
    if (right === last) break;
    b0 = v128.load(right, 32);
    b1 = v128.load(right, 48);
    factor = v128.load64_splat(left, 8);
    c00 = f64x2.add(c00, f64x2.mul(factor, b0));
    c01 = f64x2.add(c01, f64x2.mul(factor, b1));
    factor = v128.load64_splat(left + step, 8);
    c10 = f64x2.add(c10, f64x2.mul(factor, b0));
    c11 = f64x2.add(c11, f64x2.mul(factor, b1));
    factor = v128.load64_splat(left + 2 * step, 8);
    c20 = f64x2.add(c20, f64x2.mul(factor, b0));
    c21 = f64x2.add(c21, f64x2.mul(factor, b1));
    factor = v128.load64_splat(left + 3 * step, 8);
    c30 = f64x2.add(c30, f64x2.mul(factor, b0));
    c31 = f64x2.add(c31, f64x2.mul(factor, b1));
    right += 64;
    left += 16;
  } while (right <= last);
  c.setLanes(0, c00);
  c.setLanes(2, c01);
  c.setLanes(cStride, c10);
  c.setLanes(cStride + 2, c11);
  c.setLanes(2 * cStride, c20);
  c.setLanes(2 * cStride + 2, c21);
  c.setLanes(3 * cStride, c30);
  c.setLanes(3 * cStride + 2, c31);
}

/** One row of a tile, for the rows that are left over. */
function addTileRow(c: Doubles, a: Doubles, strip: Doubles, depth: i32): void {
  let c0 = c.lanes(0);
  let c1 = c.lanes(2);
  for (let k = 0; k < depth; k++) {
    const factor = v128.load64_splat(a.address(k));
    c0 = f64x2.add(c0, f64x2.mul(factor, strip.lanes(4 * k)));
    c1 = f64x2.add(c1, f64x2.mul(factor, strip.lanes(4 * k + 2)));
  }
  c.setLanes(0, c0);
  c.setLanes(2, c1);
}

/** `C += A · B` for `rows` rows and `columns` columns, a multiple of 4. */
export function addPacked(
  c: Doubles,
  cStride: i32,
  a: Doubles,
  aStride: i32,
  packed: Doubles,
  rows: i32,
  depth: i32,
  columns: i32,
): void {
  for (let chunk = 0; chunk < columns; chunk += CHUNK) {
    const end = min(chunk + CHUNK, columns);
    let i = 0;
    for (; i + 4 <= rows; i += 4) {
      for (let j = chunk; j < end; j += 4) {
        addTile(c.from(i * cStride + j), cStride, a.from(i * aStride), aStride, packed.from(j * depth), depth);
      }
    }
    for (; i < rows; i++) {
      for (let j = chunk; j < end; j += 4) {
        addTileRow(c.from(i * cStride + j), a.from(i * aStride), packed.from(j * depth), depth);
      }
    }
  }
}
