import { addPacked, pack } from "./gemm";
import { Doubles } from "./span";

export function packPanel(packed: Doubles, source: Doubles, stride: i32, depth: i32, columns: i32): void {
  pack(packed, source, stride, depth, columns);
}

export function addPanelProduct(
  _band: i32,
  first: i32,
  last: i32,
  c: Doubles,
  cStride: i32,
  a: Doubles,
  aStride: i32,
  packed: Doubles,
  depth: i32,
  columns: i32,
): void {
  addPacked(c.from(first * cStride), cStride, a.from(first * aStride), aStride, packed, last - first, depth, columns);
}
