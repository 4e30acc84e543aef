import { lazy } from "../../core/cache.js";
import { InputError } from "../../core/errors.js";
import { quote } from "../../core/words.js";
import type { FileOptions } from "../reading.js";

type Mark = NonNullable<FileOptions["decimal"]>;

const [MINUS, POINT, ZERO, EXPONENT] = [45, 46, 48, 101];
export const CURRENCY = /^(-?)[$£€¥]\s*|\s?[$£€¥]$/;
const PARTS = /^([-+]?)([\d.,\s'’]*\d[.,]?)(e[-+]?\d+)?\s?(%?)$/i;
const BY_MARK = {
  point: /^(\d*|[1-9]\d{0,2}([,\s'’])\d{3}(?:\2\d{3})*)(?:\.(\d*))?$/,
  comma: /^(\d*|[1-9]\d{0,2}([.\s'’])\d{3}(?:\2\d{3})*)(?:,(\d*))?$/,
};

/**
 * Respells a table's numbers with a decimal point and nothing between the thousands. `cells` gives all of them, to
 * settle one that reads both ways. What is no number in any country is left for `readAmount` to refuse.
 */
export function numberSpeller(
  cells: () => Iterable<string>,
  separator?: string,
  given?: Mark,
): (cell: string) => string {
  const evidence = lazy(() => {
    let hasWholes = false;
    for (const cell of cells()) {
      const { point, comma } = readings(cell);
      if (Boolean(point) !== Boolean(comma)) return { mark: (point ? "point" : "comma") as Mark, hasWholes };
      hasWholes ||= /^([2-9]|\d{2,3})$/.test(cell);
    }
    return { hasWholes };
  });
  return (cell) => {
    if (isPlain(cell)) return cell;
    const { point, comma, hasUnit } = readings(cell);
    if (!point || !comma || point === comma) return point ?? comma ?? cell;
    const written = /[,，]/.test(cell) ? "comma" : "point";
    // No one writes thousands of per cent, and a sheet's own numbers have a point.
    const isDecimal = hasUnit || (written === "point" && separator === undefined);
    const mark = isDecimal ? written : (given ?? evidence().mark);
    if (mark) return mark === "point" ? point : comma;
    if (written === "point" && separator !== ";" && !(separator === "\t" && evidence().hasWholes)) return point;
    const problem = `${quote(cell)} could be ${point} or ${comma}, and no other cell settles it.`;
    throw new InputError("ambiguous", problem, "Give `decimal: point` or `decimal: comma`.");
  };
}

/** What reads one way only, as it stands: digits, signs, an exponent and one point, but for the likes of `1.200`. */
function isPlain(cell: string): boolean {
  let point = -1;
  for (let at = 0; at < cell.length; at++) {
    const code = cell.charCodeAt(at);
    if (code === POINT && point < 0) point = at;
    else if ((code < ZERO || code > ZERO + 9) && code !== MINUS && (code | 32) !== EXPONENT) return false;
  }
  return point < 0 || point > 4 || point !== cell.length - 4 || cell[cell[0] === "-" ? 1 : 0] === "0";
}

function readings(cell: string): { point?: string; comma?: string; hasUnit: boolean } {
  const narrow = cell
    .replace(/[\uff01-\uff5e]+/g, (wide) => wide.normalize("NFKC"))
    .replace("−", "-")
    .replace(CURRENCY, "$1");
  const [, sign, digits, exponent = "", percent] = PARTS.exec(narrow) ?? [];
  const read = (mark: Mark) => {
    const [, whole, , decimals] = (digits && BY_MARK[mark].exec(digits)) || [];
    if (whole === undefined) return undefined;
    return `${sign}${whole.replace(/\D/g, "")}${decimals ? `.${decimals}` : ""}${exponent}${percent}`;
  };
  return { point: read("point"), comma: read("comma"), hasUnit: Boolean(exponent || percent) };
}
