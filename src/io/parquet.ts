import { requireSize } from "../chain/draft.js";
import { InputError } from "../core/errors.js";
import { damaged, decoding } from "./reading.js";
import { cellText, type Table } from "./table/cells.js";
import type { Row } from "./text.js";

/** Every cell is held at once, as a JavaScript value. */
const MOST_CELLS = 200_000_000;

export async function parquetTable(bytes: Uint8Array): Promise<Table> {
  const isWhole = bytes.length === bytes.buffer.byteLength;
  const file = (isWhole ? bytes : new Uint8Array(bytes)).buffer as ArrayBuffer;
  const { fields, columns, count } = await decoding("Parquet file", () => readColumns(file));
  function* rows(): Generator<Row> {
    yield { cells: fields.map(({ name }) => name.replace(/^__index_level_\d+__$/, "").trim()), line: 0, marked: false };
    const cursors = columns.map((chunks) => ({ chunks, chunk: 0, at: 0 }));
    const next = (cursor: (typeof cursors)[number]) => {
      while (cursor.at === cursor.chunks[cursor.chunk].length) [cursor.chunk, cursor.at] = [cursor.chunk + 1, 0];
      return cellText(cursor.chunks[cursor.chunk][cursor.at++]);
    };
    for (let line = 1; line <= count; line++) yield { cells: cursors.map(next), line, marked: false };
  }
  return { rows, expected: count, isHeaded: true, isSingle: fields.some(({ type }) => type === "FLOAT") };
}

async function readColumns(file: ArrayBuffer) {
  const [{ parquetMetadata, parquetRead, parquetSchema }, { gunzipSync }, { decompress }] = await Promise.all([
    import("hyparquet"),
    import("fflate"),
    import("fzstd"),
  ]);
  const compressors = {
    GZIP: (bytes: Uint8Array, length: number) => gunzipSync(bytes, { out: new Uint8Array(length) }),
    ZSTD: (bytes: Uint8Array, length: number) => decompress(bytes, new Uint8Array(length)),
  };
  const metadata = parquetMetadata(file);
  const fields = parquetSchema(metadata).children.map(({ element }) => element);
  const count = metadata.row_groups.reduce((sum, group) => sum + Number(group.num_rows), 0);
  requireSize(1, count);
  if (count * fields.length > MOST_CELLS) {
    throw new InputError("too-large", "The table is past the limit of 200 million cells.", "Drop unneeded columns.");
  }
  const codec = metadata.row_groups[0]?.columns[0]?.meta_data?.codec ?? "UNCOMPRESSED";
  if (!["UNCOMPRESSED", "SNAPPY", ...Object.keys(compressors)].includes(codec)) {
    throw new InputError("bad-file", `Compression by ${codec} cannot be read.`, "Save it with snappy, zstd or gzip.");
  }
  const found: { columnName: string; rowStart: number; columnData: ArrayLike<unknown> }[] = [];
  const parsers = {
    timestampFromMicroseconds: (count: bigint) => finely(count, 1000n),
    timestampFromNanoseconds: (count: bigint) => finely(count, 1_000_000n),
  };
  await parquetRead({ file, metadata, compressors, parsers, onChunk: (chunk) => found.push(chunk) });
  found.sort((a, b) => a.rowStart - b.rowStart);
  const columns = fields.map(({ name }) =>
    found.filter((each) => each.columnName === name).map((each) => each.columnData),
  );
  const isShort = columns.some((chunks) => chunks.reduce((sum, chunk) => sum + chunk.length, 0) !== count);
  if (isShort) throw damaged("Parquet file", "its columns differ in length");
  return { fields, columns, count };
}

/** A `Date` ends at milliseconds, which would give distinct events one time. */
function finely(count: bigint, perMillisecond: bigint): Date | string {
  const rest = ((count % perMillisecond) + perMillisecond) % perMillisecond;
  const date = new Date(Number((count - rest) / perMillisecond));
  return rest === 0n ? date : date.toJSON()?.replace("Z", `${String(perMillisecond + rest).slice(1)}Z`);
}
