import { InputError } from "../../core/errors.js";
import { oneOf } from "../../core/options.js";
import { counted, listed, quote } from "../../core/words.js";
import { columnsAre, columnsLike, namedColumn } from "../records.js";
import { isNumeric, simplified } from "../table/cells.js";
import {
  datedColumns,
  refuseDaysAsNumbers,
  refuseMissingIds,
  refuseStrayPeriod,
  refuseUnusedId,
  refuseUnusedYear,
} from "./doubts.js";
import { type ColumnName, LAYOUTS, type LogOptions } from "./options.js";
import { type Periods, periodsOf } from "./periods.js";

/** The names of a table's columns, and its first rows. */
export interface Head {
  file: string;
  names: string[];
  /** Without a header, the names are positions. */
  isHeaded: boolean;
  sample: string[][];
}

/** Which columns of a table hold what, by index. */
export type Layout = { id: number[]; weight?: number; by?: number; notes: string[] } & (
  | { kind: "long"; time: number[]; state: number }
  | { kind: "wide"; periods: Periods }
  | { kind: "paths"; path: number }
);

export const SAMPLE_ROWS = 1000;

/** An arrow between two states, as against one in a label such as `>50` or `30->60 days`. */
export const HAS_ARROW = /[^\s,;"]\s*(?:\s(?:>|->|=>)\s|→)\s*\S|[\p{L})](?:>|->)[\p{L}(]/u;

const OWNERS =
  "user|customer|client|visitor|session|visit|patient|subject|person|participant|individual|member|account|loan|" +
  "obligor|issuer|firm|company|case|ticket|device|machine|host|game|player|cookie|sequence|journey|trace|employee|student";

/** For each role, the names that are plain, best first, as `simplified` leaves them. */
const NAMES = {
  id: [new RegExp(`^((${OWNERS})(id|no|number|key)?|id|uid|pid|用户|客户|编号)$`)],
  time: [
    /^((event|visit|created|updated|changed|occurred)?(timestamp|datetime|date|time|at|ts)|t|when|时间|日期|year|month|day|week|quarter|period|step|wave)$/,
    /^(years|months|days|weeks|hour|seq|position)$|^(time|timestamp|date|datetime|ts)(utc|local|ms|s|sec|seconds|micros|key)$|(date|time|timestamp)$/,
  ],
  state: [
    /^(state|状态)$/,
    /^(status|event|eventname|eventtype|page|activity|action|rating|grade|stage|channel|screen|weather|plan)$/,
  ],
  path: [/^(paths?|journeys?|sequences?|routes?|路径)$/],
  weight: [/^(counts?|weights?|n|freq|frequency)$/],
};

/** Columns that make one time when they stand together. */
const JOINT_TIMES = ["date time", "year month", "year month day", "日期 时间"];

/** Tells a log's header from the titles above it. */
export function isLogHeader({ id, time, state, path }: LogOptions): (names: string[]) => boolean {
  const given = [id, time, state, path].flat().filter((name) => name !== undefined && !/^(\d+|none)$/.test(`${name}`));
  if (given.length > 0) return (names) => given.every((name) => names.includes(simplified(String(name))));
  const roles = Object.values(NAMES);
  return (names) => roles.filter((role) => names.some((name) => role[0].test(name))).length > 1;
}

export function isRoleName(name: string): boolean {
  return Object.values(NAMES).some(([plainest]) => plainest.test(simplified(name)));
}

export function isPlainName(name: string): boolean {
  return [NAMES.state[0], NAMES.path[0], /^(status|event)$/].some((pattern) => pattern.test(simplified(name)));
}

/** The one set of rules for what a log's columns are, whether it is then counted in memory or by a query. */
export async function layoutOf(head: Head, options: LogOptions): Promise<Layout> {
  const { names, sample } = head;
  const wanted = wantedLayout(options);
  if (!wanted) refuseMatrix(head);
  const named = (option: "id" | "time" | "state" | "path" | "weight" | "by") =>
    options[option] === undefined ? undefined : columnsNamed(head, options[option], option);
  const given = { id: named("id"), time: named("time"), state: named("state"), path: named("path") };
  const [weight, by] = [named("weight"), named("by")];
  const others = Object.entries({ ...options.numbers, ...options.texts }).flatMap(([option, name]) =>
    name === undefined ? [] : namedColumn(head, name, option),
  );
  const taken = new Set([...Object.values(given), weight, by, others].flatMap((columns) => columns ?? []));
  const free = () => [...names.keys()].filter((at) => !taken.has(at));
  const like = (role: keyof typeof NAMES) =>
    NAMES[role].map((name) => columnsLike(names, name).filter((at) => !taken.has(at))).find(({ length }) => length) ??
    [];
  const take = (role: keyof typeof NAMES, found = like(role)) => {
    const joint = found.map((at) => simplified(names[at])).sort((a, b) => rank(a) - rank(b));
    if (found.length > 1 && !(role === "time" && JOINT_TIMES.includes(joint.join(" "))))
      throw several(head, role, found);
    for (const at of found) taken.add(at);
    return found.sort((a, b) => rank(simplified(names[a])) - rank(simplified(names[b])));
  };
  const holdsPaths = (at: number) =>
    NAMES.path[0].test(simplified(names[at]))
      ? sample.some((cells) => /[>→]/.test(cells[at]))
      : sample.filter((cells) => HAS_ARROW.test(cells[at])).length > sample.length / 4;
  const finish = (layout: Omit<Layout, "notes">, usedWeight = weight) => {
    const whole = { ...layout, weight: usedWeight?.[0], by: by?.[0] } as Layout;
    if (whole.kind === "long")
      refuseMissingIds(
        sample.flatMap((cells) => whole.id.map((at) => cells[at])),
        options,
        head.file,
      );
    const unused = usedWeight
      ? []
      : like("weight").map((at) => `The column ${quote(names[at])} is not used: see \`weight\`.`);
    return { ...whole, notes: [describe(whole, names), ...unused] };
  };

  const withArrows = free().filter(holdsPaths);
  const isOpen = !wanted && !(like("state").length > 0 && like("time").length > 0);
  if (wanted === "paths" || (isOpen && withArrows.length > 0)) {
    const found = [withArrows, like("path"), free()].find(({ length }) => length > 0);
    const [path] = given.path ?? take("path", found);
    if (path === undefined) throw noColumn(head, "path");
    const numeric = free().filter((at) => at > path && sample.every((cells) => isNumeric(cells[at])));
    const id = given.id ?? take("id", like("id").slice(0, 1));
    const counts = weight ?? take("weight", head.isHeaded ? like("weight") : numeric);
    return finish({ kind: "paths", path, id } as Layout, counts);
  }
  if (wanted === "wide" || isOpen) {
    const candidates = free().filter((at) => !like("id").includes(at) && !like("weight").includes(at));
    const periods = await periodsOf(head, candidates, options, wanted === "wide");
    if (periods) {
      if (options.periods === undefined && !periods.areMoves) refuseStrayPeriod(head, candidates, periods.columns);
      for (const at of periods.columns) taken.add(at);
      const id = periods.areMoves ? [] : (given.id ?? take("id", like("id").slice(0, 1)));
      return finish({ kind: "wide", periods, id } as Layout, weight ?? (periods.areMoves ? take("weight") : undefined));
    }
  }
  const id = given.id ?? take("id");
  const time =
    given.time ??
    take(
      "time",
      like("time").length > 0 || free().length < (given.state ? 1 : 2) ? like("time") : datedColumns(head, free(), id),
    );
  const rest = free().filter((at) => names[at] !== "" || names.length === 1);
  const [state] = given.state ?? take("state", rest.length === 1 ? rest : like("state"));
  if (state === undefined) throw noColumn(head, "state");
  if (!given.id && id.length === 0)
    refuseUnusedId(head, free(), state, sample.length > 0 && sample.length < SAMPLE_ROWS);
  if (!given.time) refuseUnusedYear(head, free(), time);
  refuseDaysAsNumbers(head, time, options);
  return finish({ kind: "long", id, time, state } as Layout);
}

function rank(name: string): number {
  return ["year", "month", "day", "date", "日期"].indexOf(name) >>> 0;
}

/** The layout that the options ask for, or imply. */
export function wantedLayout(options: LogOptions): Layout["kind"] | undefined {
  const implied = { state: "long", time: "long", periods: "wide", path: "paths", separator: "paths" } as const;
  let [wanted, cause] = [options.layout && oneOf(options.layout, "layout", LAYOUTS), "layout"];
  for (const [option, layout] of Object.entries(implied)) {
    if (options[option as keyof typeof implied] === undefined) continue;
    if (wanted && wanted !== layout) {
      throw new InputError("bad-option", `\`${cause}\` and \`${option}\` ask for different layouts.`, "Leave one out.");
    }
    [wanted, cause] = [layout, option];
  }
  return wanted;
}

function columnsNamed(head: Head, given: ColumnName | readonly ColumnName[], option: string): number[] {
  const isNone = (name: ColumnName) => name === "none" && !head.names.includes(name);
  return [given].flat().flatMap((name) => (isNone(name) ? [] : namedColumn(head, name, option)));
}

/** Its first column would pass for a sequence. */
function refuseMatrix({ names, sample, file }: Head): void {
  const isSquare = sample.length > 1 && sample.length === names.length - 1;
  if (
    !isSquare ||
    !sample.every(([label, cell]) => !isNumeric(label) && names.includes(label, 1) && (cell === "" || isNumeric(cell)))
  )
    return;
  const mend = "The other commands take it as it is, or with `normalize` if it holds counts.";
  throw new InputError("not-applicable", "This is a chain's matrix already, and not a log.", mend, { file });
}

function several({ names, file }: Head, role: string, found: number[]): InputError {
  const problem = `The columns ${listed(found.map((at) => quote(names[at])))} could each hold the ${role}.`;
  return new InputError("ambiguous", problem, `Name the one that does with \`${role}\`.`, { file });
}

function noColumn({ names, file }: Head, role: string): InputError {
  const mend = `Name it with \`${role}\`, or give \`layout: wide\` or \`layout: paths\` if each row is a sequence.`;
  return new InputError("bad-option", `No column plainly holds the ${role}. ${columnsAre(names)}`, mend, { file });
}

function describe(layout: Layout, names: string[]): string {
  const from = (role: string, columns: number[] | number | undefined) => {
    const shown = [columns ?? []].flat().map((at) => quote(names[at]));
    return shown.length > 0 ? [`${role} from ${shown.join(" with ")}`] : [];
  };
  const rest = [...from("weights", layout.weight), ...from("segments", layout.by)];
  if (layout.kind === "paths") return `Read ${listed([...from("a sequence a row", layout.path), ...rest])}.`;
  if (layout.kind === "wide") {
    const { columns } = layout.periods;
    const range = `${quote(names[columns[0]])} to ${quote(names[columns[columns.length - 1]])}`;
    return `Read ${listed([`${counted(columns.length, "period")} a row from ${range}`, ...from("ids", layout.id), ...rest])}.`;
  }
  const roles = [...from("states", layout.state), ...from("ids", layout.id), ...from("times", layout.time), ...rest];
  const isOne = layout.id.length === 0 && layout.by === undefined;
  return `Read ${listed(roles)}${isOne ? ", as one sequence" : ""}${layout.time.length ? "" : ", in the order of the rows"}.`;
}
