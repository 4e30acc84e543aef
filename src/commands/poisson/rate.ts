import { InputError } from "../../core/errors.js";
import { Clock, type Quantity, type Unit } from "../../io/units.js";
import { toNumber } from "../../linalg/arithmetic.js";
import type { RateTable, Span } from "../../poisson/intensity.js";
import type { Input } from "../command.js";
import { flag, picked } from "../option.js";
import { tableOptions } from "../table-input.js";
import { quantity, unitOption } from "../time-units.js";

/** The options that say what the rate is, and over which window. `rateInput` reads them. */
export const rateOptions = {
  rate: quantity("rate", "events per unit of time, such as 3 or 12/h"),
  time: quantity("time", "how long to watch (default: one unit, or the whole table)"),
  start: quantity("time", "when to begin (default: 0, or where the table starts)"),
  repeat: flag("repeat the table of rates for ever"),
  unit: unitOption,
};

export const rateInput: Input<Span & { rate: number | RateTable; unit?: Unit }> = {
  help: "in place of --rate, a table of rates that change, with the columns start, end and rate",
  many: true,
  options: tableOptions,
  async read(words, given, open) {
    const { rate, time, start, repeat, unit } = picked(given, rateOptions);
    if (words.length + Number(rate !== undefined) !== 1) {
      const problem = words.length > 0 ? "There is more than one rate or table." : "`rate` is missing.";
      throw new InputError("bad-option", problem, "Give either a rate, or one table of rates.");
    }
    const clock = new Clock(unit);
    const convert = (value: Quantity | undefined, name: string) =>
      value && toNumber(clock.convert(value, `\`${name}\``));
    const read = rate
      ? undefined
      : await (await import("../../io/arrivals.js")).readRates(
          await open(words[0]),
          clock,
          picked(given, tableOptions),
        );
    const process = {
      rate: read ? { ...read.table, repeat } : (convert(rate, "rate") as number),
      time: convert(time, "time"),
      start: convert(start, "start"),
    };
    return { value: { ...process, unit: clock.unit }, notes: read?.notes };
  },
};
