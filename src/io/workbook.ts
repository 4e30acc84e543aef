import { InputError } from "../core/errors.js";
import { listed, quote } from "../core/words.js";
import { decoding } from "./reading.js";
import type { Source } from "./source.js";
import { gridTable, headOf, type Table, UNCALCULATED } from "./table/cells.js";
import { decode, type Row } from "./text.js";

/** A sheet is held whole, with its empty cells: this allows 3,000 by 3,000, or all rows of ten columns. */
const MOST_CELLS = 11_000_000;

const FORMULA_WITHOUT_VALUE = /<c (r="\w+")[^<>]*><f\b(?:[^<>]*\/>|[^<>]*>[^<]*<\/f>)(?:<v ?\/>|<v><\/v>)?<\/c>/g;

/** The sheet that is `wanted`, or the only one whose first rows `suit`. */
export async function workbookTable(
  members: Source[],
  wanted: string | number | undefined,
  suit: (head: Row[]) => boolean,
): Promise<Table> {
  return chooseSheet(await workbookSheets(members), wanted, suit);
}

/** Every sheet, by its name. */
export async function workbookSheets(members: Source[]): Promise<Map<string, Table>> {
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
  return new Map(sheets.map(({ sheet, data }) => [sheet, gridTable(data.map((row) => row.map(onTheSecond)))]));
}

export function chooseSheet(
  tables: Map<string, Table>,
  wanted: string | number | undefined,
  suit: (head: Row[]) => boolean,
): Table {
  const name = wanted === undefined ? onlySheet(tables, suit) : namedSheet([...tables.keys()], wanted);
  const notes = tables.size > 1 && wanted === undefined ? [`Read the sheet ${quote(name)}.`] : [];
  return { ...(tables.get(name) as Table), notes };
}

/** A time is stored as a share of the day, and the library rounds it down: 22:00 comes as 21:59:59.999. */
function onTheSecond(cell: unknown): unknown {
  return cell instanceof Date && cell.getUTCMilliseconds() === 999 ? new Date(cell.getTime() + 1) : cell;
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
    cell.includes('t="str"') ? cell : `<c ${place} t="str"><v>${UNCALCULATED}</v></c>`;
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

function namedSheet(names: string[], wanted: string | number): string {
  const name = names.find((each) => each.toLowerCase() === String(wanted).toLowerCase()) ?? names[Number(wanted) - 1];
  if (name !== undefined) return name;
  const mend = `The sheets are ${listed(names.map(quote), 12)}.`;
  throw new InputError("bad-option", `\`sheet\` names ${quote(String(wanted))}, which is not a sheet.`, mend);
}

function onlySheet(tables: Map<string, Table>, suit: (head: Row[]) => boolean): string {
  const filled = [...tables].map(([name, table]) => ({ name, head: headOf(table) })).filter(({ head }) => head.length);
  const suited = filled.filter(({ head }) => suit(head)).map(({ name }) => name);
  if (suited.length > 1) {
    const problem = `The sheets ${listed(suited.map(quote), 12)} each hold a table.`;
    throw new InputError("ambiguous", problem, "Name one with `sheet`.");
  }
  if (filled.length === 0) throw new InputError("bad-file", "The workbook is empty.", "Give one with a table.");
  return suited[0] ?? filled[0].name;
}
