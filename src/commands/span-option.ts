import { TIME_UNITS, type TimeUnit } from "../chain/continuous/units.js";
import type { Chain } from "../chain/model.js";
import { InputError } from "../core/errors.js";
import { quote } from "../core/words.js";
import { fractionToNumber, parseFraction } from "../exact/fraction.js";
import { timeUnitOf, unitNamed } from "../io/units.js";
import type { Option } from "./option.js";

/** An option of steps or times that also takes `2y` or `6 months`, where the `model` knows the unit of its rates. */
export function withUnits<Value extends number | number[]>(plain: Option<Value>): Option<Value> {
  const read = (texts: string[], name: string, convert: (text: string, span: Span) => number) =>
    plain.parse(
      texts.map((text) => {
        const span = spanIn(text);
        return span ? String(convert(text, span)) : text;
      }),
      name,
    );
  return {
    ...plain,
    // A slip is refused before the model is read. The texts wait for `settle`.
    parse(texts, name) {
      read(texts, name, () => 0);
      return texts as never;
    },
    settle: (texts, name, { model }) =>
      read(texts as string[], name, (text, { count, unit }) => {
        const { per, time } = model as Chain;
        if (per) return (count * TIME_UNITS[unit]) / TIME_UNITS[per];
        const [cause, mend] =
          time === "continuous"
            ? ["does not say what its rates are per", 'Give a plain number, or head the rates as in "rate per hour".']
            : ["moves in steps", "Give a number of steps."];
        throw new InputError("bad-option", `\`${name}\` is ${quote(text)}, and the model ${cause}.`, mend);
      }),
  };
}

interface Span {
  count: number;
  unit: TimeUnit;
}

function spanIn(text: string): Span | undefined {
  const [, digits, word] = /^(.*\d)\s*([a-z]+)$/i.exec(text.trim()) ?? [];
  const count = digits && parseFraction(digits);
  const unit = count && (/^(mo|months?)$/i.test(word) ? "month" : timeUnitOf(unitNamed(word)));
  return count && unit ? { count: fractionToNumber(count), unit } : undefined;
}
