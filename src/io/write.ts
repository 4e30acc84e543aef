import { asChain, type Model } from "../chain/build.js";
import { type Chain, transitionMatrix } from "../chain/model.js";
import { digitsOf } from "../core/digits.js";
import { labelOf } from "../core/labels.js";
import { oneOf } from "../core/options.js";
import { listed } from "../core/words.js";
import { formatFraction } from "../exact/fraction.js";
import { type Scalar, toNumber } from "../linalg/arithmetic.js";
import { countEntries } from "../linalg/matrix.js";
import { endingAmong } from "./source.js";
import { entryLines, writeTable } from "./write-csv.js";
import { writeJson } from "./write-json.js";

const WRITERS = {
  json: writeJson,
  csv: (chain: Chain<Scalar>) => writeTable(chain, ","),
  tsv: (chain: Chain<Scalar>) => writeTable(chain, "\t"),
  mtx: writeMarket,
  dot: writeDot,
};

export type Format = keyof typeof WRITERS;
export const FORMATS = Object.keys(WRITERS) as Format[];

/**
 * A chain as text, in pieces. Only `json` keeps all of it; `dot` is a drawing for Graphviz, with rounded numbers.
 *
 * @example
 * [...writeChain({ a: { b: 1 }, b: { a: 0.5, b: 0.5 } }, "csv")].join(""); // => "from/to,a,b\na,0,1\nb,0.5,0.5\n"
 */
export function writeChain(model: Model<Scalar>, format: Format): Iterable<string> {
  return WRITERS[oneOf(format, "format", FORMATS)](asChain(model));
}

/** The format that a file's name asks for. */
export function formatOf(file: string): Format {
  return /\.gv$/i.test(file) ? "dot" : endingAmong(file, FORMATS);
}

/** A note on what `format` cannot keep of a chain. A drawing is not expected to keep it. */
export function lossesIn({ states, counts, rateErrors, moves }: Chain<Scalar>, format: Format): string[] {
  const lost = [
    format === "mtx" && states.names && "the labels of the states",
    states.sets?.size && "the named sets",
    counts && "the counts",
    rateErrors && "how sure the rates are",
    format === "mtx" && !(moves.values instanceof Float64Array) && "the exact fractions",
  ].filter((part) => typeof part === "string");
  if (lost.length === 0 || format === "json" || format === "dot") return [];
  return [`A .${format} file does not keep ${listed(lost)}. A .json file keeps everything.`];
}

function* writeMarket(chain: Chain<Scalar>): Generator<string> {
  const matrix = transitionMatrix(chain);
  yield "%%MatrixMarket matrix coordinate real general\n";
  yield `${matrix.rows} ${matrix.columns} ${countEntries(matrix)}\n`;
  yield* entryLines(matrix, (row, column, value) => `${row + 1} ${column + 1} ${digitsOf(toNumber(value))}\n`);
}

function* writeDot(chain: Chain<Scalar>): Generator<string> {
  const matrix = chain.time === "discrete" ? transitionMatrix(chain) : chain.moves;
  yield "digraph chain {\n  rankdir=LR;\n";
  for (let state = 0; state < matrix.rows; state++) {
    // Graphviz reads backslashes and HTML entities in a label.
    const label = labelOf(chain.states, state).replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;");
    yield `  ${state} [label="${label.replace(/\r\n?|\n/g, "\\n").replace(/\p{Cc}/gu, " ")}"];\n`;
  }
  const shown = (value: Scalar) => (typeof value === "number" ? Number(value.toPrecision(4)) : formatFraction(value));
  yield* entryLines(matrix, (row, column, value) => `  ${row} -> ${column} [label="${shown(value)}"];\n`);
  yield "}\n";
}
