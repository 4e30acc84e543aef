import type { Draft } from "../chain/draft.js";
import { InputError } from "../core/errors.js";
import { listed, quote } from "../core/words.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { decoding, type Reading } from "./reading.js";
import type { Source } from "./source.js";
import { gridTable, headOf, isNumeric, type Table } from "./table/cells.js";
import { findEdgeHeader } from "./table/edge-columns.js";
import { readTable } from "./table/table.js";
import { decode } from "./text.js";

/** A sheet is held whole, with its empty cells: this allows 3,000 by 3,000, or all rows of ten columns. */
const MOST_CELLS = 11_000_000;

const FORMULA_WITHOUT_VALUE = /<c (r="\w+")[^<>]*><f\b(?:[^<>]*\/>|[^<>]*>[^<]*<\/f>)(?:<v ?\/>|<v><\/v>)?<\/c>/g;

export async function readWorkbook<N extends Scalar>(members: Source[], reading: Reading<N>): Promise<Draft<N>> {
  if (!members.some(({ name }) => name === "xl/workbook.xml")) {
    const mend = "Unpack it, or save the table as .xlsx or .csv.";
    throw new InputError("bad-file", "This zip file is neither an .xlsx workbook nor a NumPy archive.", mend);
  }
  const { zipSync } = await import("fflate");
  const { default: readSheets } = await import("read-excel-file/universal");
  const sheets = await decoding("workbook", () => {
    const parts = members.map(({ name, bytes }) => [name, /worksheets\/[^/]+$/.test(name) ? prepared(bytes) : bytes]);
    return readSheets(zipSync(Object.fromEntries(parts), { level: 0 }).buffer as ArrayBuffer, { parseNumber });
  });
  const tables = new Map(sheets.map(({ sheet, data }) => [sheet, gridTable(data)]));
  const name = chooseSheet(tables, reading.sheet);
  const draft = readTable(tables.get(name) as Table, reading);
  if (tables.size > 1 && reading.sheet === undefined) draft.notes?.unshift(`Read the sheet ${quote(name)}.`);
  return draft;
}

/** A spreadsheet shows 15 digits, so its 0.9053000000000001 is the 0.9053 that was typed. */
function parseNumber(text: string): number {
  const typed = Number(Number(text).toPrecision(15));
  return Number(typed.toPrecision(12)) === typed ? typed : Number(text);
}

/** The library reads an error such as `#DIV/0!`, and a formula without its value, as empty, which would mean 0. */
function prepared(sheet: Uint8Array): Uint8Array {
  const xml = decode(sheet);
  checkExtent(xml);
  const asText = (cell: string, place: string) =>
    cell.includes('t="str"') ? cell : `<c ${place} t="str"><v>(a formula that was never calculated)</v></c>`;
  return new TextEncoder().encode(xml.replace(FORMULA_WITHOUT_VALUE, asText).replace(/ t="e"(?=[^<>]*>)/g, ' t="str"'));
}

function checkExtent(xml: string): void {
  let [rows, columns] = [0, 0];
  for (const [, letters = "", row] of xml.matchAll(/\sr=["']([A-Z]+)?(\d+)["']/g)) {
    rows = Math.max(rows, Number(row));
    let column = 0;
    for (const letter of letters) column = 26 * column + letter.charCodeAt(0) - 64;
    columns = Math.max(columns, column, 1);
  }
  if (rows * columns <= MOST_CELLS) return;
  const problem = `A sheet spans ${rows} rows by ${columns} columns, and the limit is 11 million cells.`;
  throw new InputError("too-large", problem, "Delete the cells beyond the table, or save it as .csv.");
}

function chooseSheet(tables: Map<string, Table>, wanted: string | number | undefined): string {
  const names = [...tables.keys()];
  if (wanted !== undefined) {
    const name = names.find((each) => each.toLowerCase() === String(wanted).toLowerCase()) ?? names[Number(wanted) - 1];
    if (name !== undefined) return name;
    const mend = `The sheets are ${listed(names.map(quote), 12)}.`;
    throw new InputError("bad-option", `\`sheet\` names ${quote(String(wanted))}, which is not a sheet.`, mend);
  }
  const heads = new Map([...tables].map(([name, table]) => [name, headOf(table)]));
  const models = [...heads].filter(
    ([, head]) => findEdgeHeader(head) || head.filter(({ cells }) => cells.some(isNumeric)).length > head.length / 2,
  );
  if (models.length > 1) {
    const problem = `The sheets ${listed(
      models.map(([name]) => quote(name)),
      12,
    )} each hold a table.`;
    throw new InputError("ambiguous", problem, "Name one with `sheet`.");
  }
  const chosen = models[0]?.[0] ?? names.find((name) => heads.get(name)?.length);
  if (chosen === undefined) throw new InputError("bad-file", "The workbook is empty.", "Give a matrix or edges.");
  return chosen;
}
