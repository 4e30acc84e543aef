import type { ObservedDefault } from "../chain/credit/defaults.js";
import { isDefaultName } from "../chain/credit/names.js";
import { InputError } from "../core/errors.js";
import { checkKeys } from "../core/options.js";
import { listed, quote } from "../core/words.js";
import { columnsAre, columnsLike, readRecords, TABLE_KEYS, type TableOptions } from "./records.js";
import type { Source } from "./source.js";
import type { Row } from "./text.js";

const HORIZON = /^(years?|horizon|term|tenor)(\(years?\))?$/;
const RATING = /^(from|rating|grade|from\/to)$/;
/** `5`, `5y`, `Y5` or `year 5`. */
const YEARS = /^(?:y|year ?)?(\d+(?:\.\d+)?(?:e[+-]?\d+)?) ?(?:y|yrs?|years?)?$/i;

/**
 * Observed cumulative default rates, in either layout that the agencies print: a row for each horizon and rating with a
 * column D, or a row for each rating with a column for each horizon. If a number is above 1, all are in per cent.
 *
 * @example
 * const bytes = new TextEncoder().encode("rating,1,5\nB,3.5,20\n");
 * (await readObservedDefaults({ name: "seen.csv", bytes })).observed[1]; // => { rating: "B", years: 5, share: 0.2 }
 */
export async function readObservedDefaults(
  source: Source,
  options: TableOptions = {},
): Promise<{ observed: ObservedDefault[]; notes: string[] }> {
  checkKeys("readObservedDefaults", options, TABLE_KEYS);
  const table = await readRecords(source, options, (names) => names.some((name) => RATING.test(name)));
  const [names, { file }] = [table.names.map((name) => name.normalize("NFKC")), table];
  const isFilled = (column: number) => [...table.rows()].some(({ cells }) => cells[column] !== "");
  const [horizon] = columnsLike(names, HORIZON);
  const rating =
    columnsLike(names, RATING)[0] ?? names.findIndex((_, column) => column !== horizon && isFilled(column));

  const others = [...names.keys()].filter((column) => column !== horizon && column !== rating && isFilled(column));
  const wanted = others.filter((column) =>
    horizon === undefined ? YEARS.test(names[column]) : isDefaultName(names[column]),
  );
  if (table.headerLine === undefined || wanted.length === 0 || (horizon !== undefined && wanted.length > 1)) {
    const mend = `Give the columns years, rating and D, or rating and then one for each horizon. ${columnsAre(names)}`;
    throw new InputError("bad-shape", "This is no table of default rates by rating and horizon.", mend, { file });
  }

  const rows = [...table.rows()].filter(({ cells }) => !/^(total|sum|all( rated)?)$/i.test(cells[rating]));
  // The agencies print a dash where a horizon is too long to have been seen.
  const valueIn = (row: Row, column: number) =>
    /^([-–—]|n\/?a)$/i.test(row.cells[column]) ? Number.NaN : table.number(row, column);
  // A whole row of the matrix settles the scale, where the defaults alone might all be below 1%.
  const ratings = new Set(rows.map(({ cells }) => cells[rating]));
  const telling = others.filter((column) => wanted.includes(column) || ratings.has(names[column]));
  const isPerCent = rows.some((row) => telling.some((column) => valueIn(row, column) > 1));
  const seen = new Set<string>();
  const observed = rows.flatMap((row) =>
    wanted.flatMap((column) => {
      const refuse = (problem: string, mend: string) =>
        new InputError("bad-number", problem, mend, { file, line: row.line });
      const years = horizon === undefined ? Number(YEARS.exec(names[column])?.[1]) : table.number(row, horizon);
      const share = valueIn(row, column) / (isPerCent && !row.cells[column].includes("%") ? 100 : 1);
      if (Number.isNaN(share)) return [];
      if (!(years > 0)) throw refuse("The horizon is not above 0.", "Give it in years.");
      if (share < 0 || share > 1)
        throw refuse(`${quote(row.cells[column])} is no default rate.`, "Give one from 0 to 100%.");
      const key = `${years} ${row.cells[rating]}`;
      if (seen.has(key))
        throw refuse(`${quote(row.cells[rating])} at the horizon ${years} is given twice.`, "Keep one.");
      seen.add(key);
      return { rating: row.cells[rating], years, share };
    }),
  );
  if (observed.length === 0)
    throw new InputError("bad-shape", "The table holds no default rate.", "Fill it in.", { file });
  const isMarked = rows.some(({ cells }) => cells[wanted[0]].includes("%"));
  const scale = isPerCent ? "in per cent" : "as shares of 1, since none is above 1";
  const passed = others
    .filter((column) => horizon === undefined && !wanted.includes(column))
    .map((column) => quote(names[column]));
  const notes = [...table.notes];
  if (!isMarked) notes.push(`Read the observed default rates ${scale}.`);
  if (passed.length > 0) notes.push(`Passed over the columns that name no horizon: ${listed(passed)}.`);
  return { observed, notes };
}
