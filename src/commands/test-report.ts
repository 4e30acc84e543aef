import { abridged, type Column, type Style } from "../report/blocks.js";

/** Below this, a p-value says only that chance is out of the question. */
const LEAST_P = 1e-15;

/** To as many digits as a figure with sampling error deserves, but never short of its whole part. */
export function rough(value: number, digits: number): number {
  return Math.abs(value) >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits));
}

export function roughly(values: ArrayLike<number | null>, digits: number, style?: Style): Column {
  return abridged(values, (value) => rough(value, digits), style);
}

export function pValueText(p: number): string {
  return p < LEAST_P ? `<${LEAST_P}` : p < 1e-4 ? p.toExponential(0) : String(rough(p, 2));
}

export function pValues(values: readonly (number | null)[]): Column {
  return abridged(values, pValueText);
}
