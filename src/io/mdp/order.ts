import { InputError } from "../../core/errors.js";
import { quote } from "../../core/words.js";
import { areNumbers, datesIn } from "../log/times.js";
import type { Row } from "../text.js";
import { type DecisionTable, endIn } from "./columns.js";

/** The rows of a log in the order of their steps, which matters where the next state is the next row's. */
export async function inOrder(table: DecisionTable): Promise<Iterable<Row>> {
  const { step, episode, next } = table.columns;
  if (step < 0 || next >= 0) return table.rows();
  const rows = [...table.rows()];
  const readings = await timesIn(table, rows);
  // Without episodes, steps that come again are those of one episode after another.
  const changes = (times: number[]) => times.filter((time, at) => time !== times[at - 1]).length;
  if (episode < 0 && readings.some((times) => new Set(times).size < changes(times))) return rows;
  const orders = readings.map((times) => [...rows.keys()].sort((a, b) => times[a] - times[b]));
  const [order] = orders;
  if (order && orders.every((other) => other.every((row, at) => row === order[at]))) return untied(table, rows, order);
  const name = quote(table.names[step]);
  const rises = (times: number[]) => {
    const latest = new Map<string, number>();
    return rows.every(
      ({ cells }, at) => !(times[at] < (latest.get(cells[episode]) as number)) && latest.set(cells[episode], times[at]),
    );
  };
  if (order && !readings.some(rises)) {
    const problem = `The dates in ${name} could be day first or month first, and the rows are in neither order.`;
    throw new InputError("ambiguous", problem, "Write them as 2024-01-31, or sort the rows.", { file: table.file });
  }
  table.notes.push(`Took the steps in the order of the rows, as ${name} holds no numbers, or dates that read one way.`);
  return rows;
}

/** Steps of one episode at one time stay in the order of their rows, unless the rows are seen to be out of order. */
function untied({ columns, file }: DecisionTable, rows: Row[], order: number[]): Row[] {
  const latest = new Map<string, number>();
  const [tied, shuffled] = [new Map<string, Row>(), new Set<string>()];
  for (const at of order) {
    const { cells } = rows[at];
    const episode = cells[columns.episode] ?? "";
    const before = latest.get(episode) ?? -1;
    if (before > at) shuffled.add(episode);
    if (rows[before]?.cells[columns.step] === cells[columns.step]) tied.set(episode, rows[at]);
    latest.set(episode, at);
  }
  for (const [episode, { cells, line }] of tied) {
    if (!shuffled.has(episode)) continue;
    const problem = `Two steps are at ${quote(cells[columns.step])}, and the rows are not in the order of time.`;
    throw new InputError("ambiguous", problem, "Sort the rows from the earliest, or add a column next.", {
      file,
      line,
    });
  }
  return order.map((at) => rows[at]);
}

/** Each way to read the column of steps. */
async function timesIn(table: DecisionTable, rows: Row[]): Promise<number[][]> {
  const { step } = table.columns;
  const cells = rows.map((row) => row.cells[step]);
  if (cells.includes("")) return [];
  if (areNumbers(cells)) return [rows.map((row) => table.number(row, step))];
  const readings = await datesIn(cells);
  return typeof readings === "number" ? [] : readings.map(({ values }) => [...values]);
}

/** With no column for the next state or the episode, each row leads to the one below. Refuses a log that may be several stories. */
export function asOneStory(table: DecisionTable, rows: Row[]): Row[] {
  const { columns, names } = table;
  for (const column of table.others) {
    const { size } = new Set(rows.map(({ cells }) => cells[column]));
    if (size < 2 || size > rows.length / 2) continue;
    const problem = `Each row would lead to the next, but the column ${quote(names[column])} may tell several episodes apart.`;
    throw new InputError("ambiguous", problem, "Head it episode if it does, and remove it if not.");
  }
  const steps = columns.step < 0 ? [] : rows.map(({ cells }) => cells[columns.step]);
  const seen = new Set<string>();
  for (const [at, step] of steps.entries()) {
    if (seen.has(step) && step !== steps[at - 1]) {
      const problem = `Step ${quote(step)} comes again, but no row before it ends an episode.`;
      throw new InputError("ambiguous", problem, "Add a column episode, or next.", { line: rows[at].line });
    }
    seen.add(step);
    const { done, truncated } = endIn(table, rows[at]);
    if (done || truncated || rows[at].cells[columns.action] === "") seen.clear();
  }
  return rows;
}
