import type { EntryList } from "../../chain/entry-list.js";
import { quote } from "../../core/words.js";
import type { Scalar } from "../../linalg/arithmetic.js";
import { isTotal } from "./cells.js";

/** A row or a column: its place among the entries, its label, and the line where that stands. */
export interface Heading {
  at: number;
  label: string;
  line: number;
}

/** Totals of rounded cells may be off by this share. */
const SLACK = 0.03;

const SIZE =
  /^(n|#|(no\.?|num(ber)?|#)([ _]of)?[ _].+|number|(.+[ _])?(count|size)|(issuer|obligor|issue|firm|patient)s)$/i;

/**
 * The rows and columns that are states. A state may be called "All" or "Total" too, so a row and a column of such a name
 * are dropped only if one of them holds the sums of the rest.
 */
export function withoutTotals(entries: EntryList<Scalar>, rows: Heading[], columns: Heading[], notes: string[]) {
  const [row, column] = [rows, columns].map((headings) => {
    const isOnlyBlank = ({ label }: Heading) =>
      label === "" && headings.filter((each) => each.label === "").length === 1;
    return headings.length > 2
      ? (headings.findLast(({ label }) => isTotal(label)) ?? headings.slice(-1).find(isOnlyBlank))
      : undefined;
  });
  const [otherRows, otherColumns] = [rows.filter((each) => each !== row), columns.filter((each) => each !== column)];
  const isPair = row !== undefined && row.label === column?.label;
  const rowSumsUp = row && sumsUp(entries, "rows", row, otherColumns);
  const columnSumsUp = column && sumsUp(entries, "columns", column, otherRows);
  const [dropsRow, dropsColumn] = isPair
    ? [rowSumsUp || columnSumsUp, rowSumsUp || columnSumsUp]
    : [rowSumsUp || /total/i.test(row?.label ?? ""), columnSumsUp || /total/i.test(column?.label ?? "")];
  if (dropsRow) notes.push("Dropped the row of totals.");
  if (dropsColumn) notes.push("Dropped the column of totals.");
  const kept = { rows: dropsRow ? otherRows : rows, columns: dropsColumn ? otherColumns : columns };
  const sizes = sizeColumn(entries, kept.rows, kept.columns);
  if (sizes) notes.push(`Dropped the column ${quote(sizes.label)}, as the size of each row.`);
  return { ...kept, columns: kept.columns.filter((each) => each !== sizes) };
}

/** A column such as "Issuers" has no row, and beside it each row is whole: it sums to 1, to 100 or to that size. */
function sizeColumn(entries: EntryList<Scalar>, rows: Heading[], columns: Heading[]): Heading | undefined {
  const found = columns.find(({ label }) => SIZE.test(label) && !rows.some((row) => row.label === label));
  if (!found) return undefined;
  const states = new Set(columns.map(({ at }) => at));
  const [stated, summed] = [0, 1].map(() => new Float64Array(rows[rows.length - 1]?.at + 1 || 0));
  for (let at = 0; at < entries.count; at++) {
    const [column, value] = [entries.columns[at], entries.field.toNumber(entries.values[at])];
    if (states.has(column)) (column === found.at ? stated : summed)[entries.rows[at]] += value;
  }
  const sumTo = (whole: (row: number) => number, slack: number) =>
    rows.every(({ at }) => summed[at] + stated[at] === 0 || Math.abs(summed[at] - whole(at)) <= slack * whole(at));
  const areSizes = rows.every(({ at }) => Number.isInteger(stated[at])) && rows.some(({ at }) => stated[at] > 3);
  return areSizes && (sumTo(() => 1, SLACK) || sumTo(() => 100, SLACK) || sumTo((row) => stated[row], 0))
    ? found
    : undefined;
}

/** Whether each entry of `total`, one of the `side`, is the sum of the others in its line across. */
function sumsUp(entries: EntryList<Scalar>, side: "rows" | "columns", total: Heading, across: Heading[]): boolean {
  const [own, other] = side === "rows" ? [entries.rows, entries.columns] : [entries.columns, entries.rows];
  const [stated, summed, sizes] = [0, 1, 2].map(() => new Float64Array(across[across.length - 1]?.at + 1 || 0));
  for (let at = 0; at < entries.count; at++) {
    const value = entries.field.toNumber(entries.values[at]);
    (own[at] === total.at ? stated : summed)[other[at]] += value;
    sizes[other[at]] += Math.abs(value);
  }
  // Probabilities of a half, beside others that make up the other half, are no totals.
  const areHalves = [0.5, 50].some((half) => across.every(({ at }) => Math.abs(stated[at] - half) <= SLACK * half));
  return !areHalves && across.every(({ at }) => Math.abs(stated[at] - summed[at]) <= (SLACK / 2) * sizes[at]);
}
