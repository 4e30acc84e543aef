import { atPlace } from "../../chain/draft.js";
import { InputError } from "../../core/errors.js";
import { findState, type Labels, resolve } from "../../core/labels.js";
import { checkKeys } from "../../core/options.js";
import { quote } from "../../core/words.js";
import type { Amounts, Outcome } from "../../schedule/cohort.js";
import { columnsLike, readRecords, TABLE_KEYS, type TableOptions } from "../records.js";
import type { Source } from "../source.js";
import { isDash, isNumeric, labelIn, PERIOD_NAME } from "../table/cells.js";
import { CURRENCY } from "../table/numbers.js";
import { ARROW } from "./tables.js";

type Growing = { states: Map<string, number>; moves: NonNullable<Amounts["moves"]>[number][] };

/** Among the outcomes, "time" or "day" may be one, but these may not. */
const NO_OUTCOME = /^(period|cycle|age(group|band)?|season|date|wave|stage|phase)$/;

/**
 * A column for each outcome, and a row for each state, or for a move written `a->b` or `->b`. With a column of periods,
 * a row that names one adds to those that do not.
 */
export async function readOutcomes(source: Source, states: Labels, options: TableOptions = {}) {
  checkKeys("readOutcomes", options, TABLE_KEYS);
  const table = await readRecords(source, options);
  const { names, file, notes } = table;
  const rows = [...table.rows()];
  const isPeriod = (at: number) => at < 2 || columnsLike(names, NO_OUTCOME).includes(at);
  const [period] = columnsLike(names, /^states?$/).length > 0 ? columnsLike(names, PERIOD_NAME).filter(isPeriod) : [];
  const [label = period === 0 ? 1 : 0] = columnsLike(names, /^states?$/);
  const columns = [...names.keys()].filter(
    (at) => at !== label && at !== period && rows.some(({ cells }) => isNumeric(cells[at].replace(CURRENCY, "$1"))),
  );
  if (table.headerLine === undefined || columns.length === 0 || findState(states, names[label]) >= 0)
    throw new InputError(
      "bad-shape",
      "No column of numbers is named for an outcome.",
      "Give a header such as state,cost,qaly.",
      { file },
    );
  const fresh = (): Growing => ({ states: new Map(), moves: [] });
  const outcomes = new Map(columns.map((at) => [names[at], { ...fresh(), periods: new Map<string, Growing>() }]));
  if (outcomes.size < columns.length)
    throw new InputError("bad-label", "Two outcomes have one name.", "Rename one.", { file });
  const seen = new Set<string>();
  for (const row of rows) {
    atPlace({ file, line: row.line }, () => {
      const [what, when] = [labelIn(row.cells[label]), row.cells[period]?.normalize("NFC") ?? ""];
      const [, from, to] = (findState(states, what) < 0 && ARROW.exec(what)) || [];
      for (const state of to ? [from, to].filter(Boolean) : [what]) resolve(states, state, "The row");
      if (seen.size === seen.add(JSON.stringify([what, when])).size)
        throw new InputError("bad-label", `${quote(what)} has two rows.`, "Give each one.");
      for (const at of columns) {
        if (row.cells[at] === "" || isDash(row.cells[at])) continue;
        const amount = table.number(row, at);
        const outcome = outcomes.get(names[at]) as Growing & { periods: Map<string, Growing> };
        if (when && !outcome.periods.has(when)) outcome.periods.set(when, fresh());
        const amounts = outcome.periods.get(when) ?? outcome;
        if (to) amounts.moves.push({ from: from || undefined, to, amount });
        else amounts.states.set(what, amount);
      }
    });
  }
  return { outcomes: outcomes as Map<string, Outcome>, notes };
}
