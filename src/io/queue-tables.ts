import { atPlace } from "../chain/draft.js";
import { folded } from "../chain/names.js";
import { InputError } from "../core/errors.js";
import { listed, quote } from "../core/words.js";
import { divide, type Fraction, fraction } from "../exact/fraction.js";
import { rationals } from "../linalg/arithmetic.js";
import type { NetworkStation } from "../queue/network.js";
import type { Period } from "../queue/staff.js";
import { columnsAre, columnsLike, readRecords, type TableOptions } from "./records.js";
import type { Source } from "./source.js";
import { isDash, isNumeric, labelIn } from "./table/cells.js";
import { type Column, evenSpacing, openTable } from "./traffic-table.js";
import type { Clock, Quantity } from "./units.js";

/**
 * A row for each period, with its arrivals as a rate, or as a count in a period of length `periodLength`. Service times and
 * patience may have columns too. Columns of text, and else the first, name the periods.
 */
export async function readPeriods(source: Source, clock: Clock, options: TableOptions & { periodLength?: Quantity }) {
  const { table, rows, columns, quantity } = await openTable(source, clock, options);
  const { names, notes, file } = table;
  const arrivals = columns.arrival ?? columns.count;
  if (!arrivals) {
    const mend = `Call it arrivals for counts, or arrival for rates. ${columnsAre(names)}`;
    throw new InputError("bad-shape", "No column holds the arrivals.", mend, { file });
  }
  const used = Object.values(columns).map(({ at }) => at);
  const others = [...names.keys()].filter((at) => !used.includes(at));
  const texts = others.filter((at) => at < arrivals.at && rows.some(({ cells }) => cells[at]));
  const naming = texts.length > 0 ? texts : others.slice(0, 1);
  const unread = others.filter((at) => !naming.includes(at) && names[at]).map((at) => quote(names[at]));
  if (unread.length > 0) notes.push(`Did not use ${listed(unread)}.`);
  const labels = rows.map(({ cells }) =>
    naming
      .map((at) => cells[at])
      .filter(Boolean)
      .join(" "),
  );
  const isCount = !columns.arrival && !arrivals.unit;
  const period = options.periodLength ?? (isCount ? evenSpacing(labels, notes) : undefined);
  if (isCount && !period) {
    const problem = `${quote(names[arrivals.at])} counts the arrivals in each period, and its length is not known.`;
    throw new InputError("bad-option", problem, "Give it as `periodLength`, such as 30min.", { file });
  }
  const length = clock.convert(period, "the length of a period");
  if (length && length.n <= 0n)
    throw new InputError("bad-option", "`periodLength` is not above 0.", "Give its length.");
  const periods = rows.map((row, at): Period => {
    const where = { file, line: row.line, column: names[arrivals.at] };
    if (row.cells[arrivals.at] === "")
      throw new InputError("bad-number", "The cell is empty.", "Write 0 for none.", where);
    const arrival = isCount
      ? divide(rationals.from(table.number(row, arrivals.at)), length as Fraction)
      : quantity(row, arrivals, "rate");
    // Where nobody came, exports give a service time of 0, or none.
    const own = (column: Column | undefined, kind: Quantity["kind"]) =>
      arrival?.n === 0n ? column && fraction(1n) : quantity(row, column, kind);
    return {
      period: labels[at] || String(at + 1),
      arrival,
      service: own(columns.service, "rate"),
      serviceTime: own(columns.serviceTime, "time"),
      patience: own(columns.patience, "time"),
    };
  });
  return { periods, length, notes };
}

/** A row for each station. Its routes are in columns named for the stations, or in a table of edges of their own. */
export async function readStations([source, edges]: Source[], clock: Clock, options: TableOptions) {
  const { table, rows, columns, quantity } = await openTable(source, clock, options);
  const { names, notes, file } = table;
  const [naming = 0] = columnsLike(names, /^(station|name|node|queue|from)$/);
  const labels = rows.map(({ cells, line }) => atPlace({ file, line }, () => labelIn(cells[naming])));
  const byKey = new Map(labels.map((label) => [folded(label), label]));
  const targetOf = (name: string) =>
    labels.includes(name) ? name : byKey.get(folded(name.replace(/^(to[\s_]+|->\s*|→\s*)/i, "")));
  const used = [naming, ...Object.values(columns).map(({ at }) => at)];
  const others = [...names.keys()].filter((at) => !used.includes(at) && !isOutside(names[at], byKey));
  const stray = others.find((at) => !targetOf(names[at]) && rows.some(({ cells }) => isNumeric(cells[at])));
  if (stray !== undefined) {
    const mend = "Give the columns station, arrival, service or service time, servers, and one for each station.";
    throw new InputError("bad-label", `The column ${quote(names[stray])} is not a station.`, mend, { file });
  }
  const routes = new Map(labels.map((label) => [label, new Map<string, number>()]));
  const link = (from: string, to: string, chance: number) =>
    routes.get(from)?.set(to, (routes.get(from)?.get(to) ?? 0) + chance);
  const stations = rows.map((row, at): NetworkStation => {
    for (const column of others) {
      const to = targetOf(names[column]);
      if (to && row.cells[column] && !isDash(row.cells[column])) link(labels[at], to, table.number(row, column));
    }
    return {
      station: labels[at],
      arrival: quantity(row, columns.arrival ?? columns.count, "rate"),
      service: quantity(row, columns.service, "rate"),
      serviceTime: quantity(row, columns.serviceTime, "time"),
      servers: columns.servers && row.cells[columns.servers.at] ? table.number(row, columns.servers.at) : undefined,
      routes: routes.get(labels[at]),
    };
  });
  if (edges) notes.push(...(await readRoutes(edges, options, byKey, link)));
  return { stations, notes };
}

async function readRoutes(
  source: Source,
  options: TableOptions,
  stations: Map<string, string>,
  link: (from: string, to: string, chance: number) => void,
) {
  const table = await readRecords(source, options, (names) => names.includes("from"));
  const { names, file } = table;
  const [from, to, value] = [/^from$/, /^to$/, /^(prob(ability)?|chance|share|p)$/].map(
    (name) => columnsLike(names, name)[0],
  );
  if ([from, to, value].some((at) => at === undefined)) {
    throw new InputError("bad-shape", "The routes need the columns from, to and probability.", columnsAre(names), {
      file,
    });
  }
  for (const row of table.rows()) {
    if (isOutside(row.cells[to], stations)) continue;
    const [start, end] = [from, to].map((at) => {
      const station = stations.get(folded(row.cells[at].normalize("NFC")));
      if (station) return station;
      const mend = `The stations are ${listed([...stations.values()].map(quote))}; exit leads outside.`;
      throw new InputError("unknown-state", `${quote(row.cells[at])} is not a station.`, mend, {
        file,
        line: row.line,
      });
    });
    link(start, end, table.number(row, value));
  }
  return table.notes;
}

function isOutside(name: string, stations: Map<string, string>): boolean {
  return /^(exit|out|outside|leave)$/i.test(name) && !stations.has(folded(name));
}
