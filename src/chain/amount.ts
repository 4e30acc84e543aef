import { InputError } from "../core/errors.js";
import { quote } from "../core/words.js";
import {
  divide,
  type Fraction,
  formatFraction,
  fraction,
  fractionToNumber,
  isFraction,
  parseFraction,
} from "../exact/fraction.js";

/** A cell's value, and how it was written, which tells how far it may have been rounded. */
export interface Written {
  value: number;
  style: "number" | "fraction" | "decimal" | "exponent";
  /** The last digit counts `10 ** -places`. */
  places: number;
}

const DECIMAL = /^([+-]?(?=\.?\d)\d*(?:\.(\d*))?)(?:e([+-]?\d+))?\s*(%?)$/i;
const POWERS_OF_TEN = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));

/** No decimal of this length leaves the range of doubles. */
const LONGEST_PLAIN = 300;

/** Reads a number, a fraction, or text such as `0.25`, `1/4` or `25%`. */
export function readAmount(cell: unknown): Written {
  if (typeof cell === "number" && Number.isFinite(cell)) return { value: cell, style: "number", places: 0 };
  const written = typeof cell === "string" ? (readPlainDecimal(cell) ?? readText(cell.trim())) : readOther(cell);
  if (written) return written;
  throw new InputError("bad-number", `${shown(cell)} is not a number.`, "Write a number such as 0.25, 1/4 or 25%.");
}

/** The same as a fraction, for a cell that `readAmount` accepts: 0.1 is 1/10. */
export function exactAmount(cell: unknown): Fraction {
  if (isFraction(cell)) return fraction(cell.n, cell.d);
  const text = String(cell).trim();
  const value = parseFraction(text.replace(/%$/, ""));
  if (!value) throw outOfRange(cell);
  return text.endsWith("%") ? divide(value, fraction(100n)) : value;
}

/** Nearly every cell is a few digits and a point. Up to 15 digits, one division rounds them correctly (Clinger). */
function readPlainDecimal(text: string): Written | undefined {
  if (text.length > LONGEST_PLAIN) return undefined;
  let digits = 0;
  let point = -1;
  const first = text.charCodeAt(0) === 45 ? 1 : 0;
  for (let at = first; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= 48 && code <= 57) digits = 10 * digits + code - 48;
    else if (code === 46 && point < 0) point = at;
    else return undefined;
  }
  if (text.length - first === (point < 0 ? 0 : 1)) return undefined;
  const places = point < 0 ? 0 : text.length - 1 - point;
  return {
    value: text.length < POWERS_OF_TEN.length ? (first ? -digits : digits) / POWERS_OF_TEN[places] : Number(text),
    style: "decimal",
    places,
  };
}

function readText(text: string): Written | undefined {
  const match = DECIMAL.exec(text);
  if (!match) return text.includes("/") ? readOther(parseFraction(text)) : undefined;
  const [, digits, decimals = "", exponent, percent] = match;
  const power = Number(exponent ?? 0) - (percent ? 2 : 0);
  const value = Number(percent ? `${digits}e${power}` : text);
  if (!Number.isFinite(value) || (value === 0 && Number(digits.replace(".", "")) !== 0)) throw outOfRange(text);
  return { value, style: exponent ? "exponent" : "decimal", places: decimals.length - power };
}

function readOther(cell: unknown): Written | undefined {
  if (typeof cell === "bigint") return readText(String(cell));
  if (!isFraction(cell) || cell.d <= 0n) return undefined;
  const value = fractionToNumber(cell);
  if (!Number.isFinite(value) || (value === 0 && cell.n !== 0n)) throw outOfRange(cell);
  return { value, style: "fraction", places: 0 };
}

function outOfRange(cell: unknown): InputError {
  const mend = "Give 0, or a size from 1e-323 to 1e308.";
  return new InputError("bad-number", `${shown(cell)} is outside the range of double precision.`, mend);
}

function shown(cell: unknown): string {
  if (isFraction(cell)) return quote(formatFraction(cell));
  if (typeof cell === "string") return quote(cell);
  return typeof cell === "object" && cell !== null ? "A list or an object" : String(cell);
}
