import type { Chain } from "../chain/model.js";
import type { Labels } from "../core/labels.js";
import { separatorFor } from "../io/source.js";
import { type Format, formatOf, lossesIn, writeChain } from "../io/write.js";
import { writeMatrix } from "../io/write-csv.js";
import type { Scalar } from "../linalg/arithmetic.js";
import type { Matrix } from "../linalg/matrix.js";

/** The `output` of a command whose result holds a chain. Without a format of its own, the file's ending tells it. */
export function chainOutput<Result>(
  chainOf: (result: Result) => Chain<Scalar>,
  formatIn?: (result: Result) => Format | undefined,
) {
  const formatFor = (result: Result, file: string) => formatIn?.(result) ?? formatOf(file);
  return {
    help: "write the chain to a .json, .csv, .tsv, .mtx or .dot file",
    check: (file: string, { format }: { format?: unknown }) => format ?? formatOf(file),
    write: (result: Result, file: string) => writeChain(chainOf(result), formatFor(result, file)),
    notes: (result: Result, file: string) => lossesIn(chainOf(result), formatFor(result, file)),
    brief: (result: Result) => ({ size: chainOf(result).states.size, time: chainOf(result).time }),
  };
}

/** The `output` of a command whose result holds a matrix with labels. `what` names it in the help. */
export function matrixOutput<Result>(
  what: string,
  partsOf: (result: Result) => { matrix: Matrix<Scalar>; rows: Labels; columns?: Labels; corner?: string },
) {
  return {
    help: `write ${what} to a .csv or .tsv file`,
    write(result: Result, file: string) {
      const { matrix, rows, columns, corner } = partsOf(result);
      return writeMatrix(matrix, rows, columns, { corner, separator: separatorFor(file) });
    },
  };
}
