/** `n / d` in lowest terms, with `d > 0`. `±1 / 0` is infinite and `0 / 0` undefined; these may be stored, but take no part in arithmetic. */
export interface Fraction {
  readonly n: bigint;
  readonly d: bigint;
}

export const ZERO: Fraction = { n: 0n, d: 1n };
export const ONE: Fraction = { n: 1n, d: 1n };
export const INFINITY: Fraction = { n: 1n, d: 0n };

/** Far past the range of doubles, yet short of the powers of ten that would take minutes to form. */
const LARGEST_EXPONENT = 5000;

export function fraction(n: bigint, d = 1n): Fraction {
  const common = d < 0n ? -gcd(n, d) : gcd(n, d);
  return { n: n / common, d: d / common };
}

export function isFraction(value: unknown): value is Fraction {
  return typeof (value as Fraction | null)?.n === "bigint" && typeof (value as Fraction).d === "bigint";
}

/** Reads `7`, `-0.25`, `1e-30` or `1/3` exactly. Anything else gives `undefined`. */
export function parseFraction(text: string): Fraction | undefined {
  const parts = text.split("/").map((part) => parseDecimal(part.trim()));
  const [top, bottom] = parts.length === 1 ? [parts[0], ONE] : parts;
  return parts.length <= 2 && top && bottom && bottom.n !== 0n ? divide(top, bottom) : undefined;
}

/**
 * A fraction as text.
 *
 * @example
 * formatFraction({ n: 1n, d: 3n }); // => "1/3"
 */
export function formatFraction({ n, d }: Fraction): string {
  if (d === 0n) return String(Number(n) / 0);
  return d === 1n ? `${n}` : `${n}/${d}`;
}

/** The nearest double, also where the numerator and the denominator are each past the range of doubles. */
export function fractionToNumber({ n, d }: Fraction): number {
  if (n === 0n || d === 0n) return Number(n) / Number(d);
  if (n < 0n) return -fractionToNumber({ n: -n, d });
  const shift = 72 + 4 * (d.toString(16).length - n.toString(16).length);
  const [top, bottom] = shift > 0 ? [n << BigInt(shift), d] : [n, d << BigInt(-shift)];
  // A last bit that records the remainder keeps the conversion from seeing a false tie.
  const quotient = (top / bottom) | (top % bottom === 0n ? 0n : 1n);
  const half = Math.trunc(shift / 2);
  return Number(quotient) * 2 ** -half * 2 ** (half - shift);
}

export function add(a: Fraction, b: Fraction): Fraction {
  // Knuth, TAOCP 4.5.1: only a factor that the denominators share can cancel.
  const shared = gcd(a.d, b.d);
  const top = a.n * (b.d / shared) + b.n * (a.d / shared);
  if (top === 0n) return ZERO;
  const common = gcd(top, shared);
  return { n: top / common, d: (a.d / shared) * (b.d / common) };
}

export function subtract(a: Fraction, b: Fraction): Fraction {
  return add(a, { n: -b.n, d: b.d });
}

export function multiply(a: Fraction, b: Fraction): Fraction {
  const [first, second] = [gcd(a.n, b.d), gcd(b.n, a.d)];
  return { n: (a.n / first) * (b.n / second), d: (a.d / second) * (b.d / first) };
}

export function divide(a: Fraction, b: Fraction): Fraction {
  return multiply(a, b.n < 0n ? { n: -b.d, d: -b.n } : { n: b.d, d: b.n });
}

export function compare(a: Fraction, b: Fraction): number {
  const difference = a.n * b.d - b.n * a.d;
  return difference < 0n ? -1 : difference > 0n ? 1 : 0;
}

export function gcd(a: bigint, b: bigint): bigint {
  let x = a < 0n ? -a : a;
  let y = b < 0n ? -b : b;
  while (y !== 0n) [x, y] = [y, x % y];
  return x;
}

function parseDecimal(text: string): Fraction | undefined {
  const match = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text);
  if (!match) return undefined;
  const [, sign, whole, decimals = "", exponent = "0"] = match;
  if (Math.abs(Number(exponent)) > LARGEST_EXPONENT) return undefined;
  const power = BigInt(exponent) - BigInt(decimals.length);
  const digits = BigInt(sign + whole + decimals);
  return power < 0n ? fraction(digits, 10n ** -power) : fraction(digits * 10n ** power);
}
