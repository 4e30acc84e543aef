/**
 * Solves `A X = B` for a few unknowns by elimination with row pivoting. Each of `rows` is a row of `A` followed by
 * that of `B`, and is overwritten. A pivot smaller than `floor` is raised to it. Returns the rows of `X`.
 */
export function solveSmall(rows: number[][], floor: number): number[][] {
  const size = rows.length;
  for (let k = 0; k < size; k++) {
    let best = k;
    for (let i = k + 1; i < size; i++) if (Math.abs(rows[i][k]) > Math.abs(rows[best][k])) best = i;
    const pivotRow = rows[best];
    rows[best] = rows[k];
    rows[k] = pivotRow;
    const pivot = Math.abs(pivotRow[k]) < floor ? floor : pivotRow[k];
    for (let j = k + 1; j < pivotRow.length; j++) pivotRow[j] /= pivot;
    for (const row of rows) {
      if (row !== pivotRow) for (let j = k + 1; j < row.length; j++) row[j] -= row[k] * pivotRow[j];
    }
  }
  return rows.map((row) => row.slice(size));
}

/** A list of `length` values. */
export function listOf<T>(length: number, at: (index: number) => T): T[] {
  const list = new Array<T>(length);
  for (let index = 0; index < length; index++) list[index] = at(index);
  return list;
}
