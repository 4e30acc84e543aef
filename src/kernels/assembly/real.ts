import { Doubles, Span } from "./span";
import { addToTwofold, Lanes, twofoldSum } from "./twofold";

// Elimination is written once, for two kinds of number: `f64`, and a wide number that cannot overflow or underflow.
// A wide number is a `v128` of a double `m` and a whole `e`, and stands for `m · 2^(256 e)`. It rounds as a double does.

const STEP: f64 = reinterpret<f64>((<i64>(1023 + 256)) << 52);
const ROOT_OF_STEP: f64 = reinterpret<f64>((<i64>(1023 + 128)) << 52);

export class Real {
  @inline
  static from<T, S>(value: S): T {
    if (isVector<T>() && !isVector<S>()) return wide(value, 0);
    else return value;
  }

  @inline
  static isZero<T>(value: T): bool {
    if (isVector<T>()) return Lanes.first(value) === 0;
    else return value === 0;
  }

  @inline
  static add<T>(a: T, b: T): T {
    if (isVector<T>()) return addWide(a, b);
    else return a + b;
  }

  @inline
  static multiply<T>(a: T, b: T): T {
    if (isVector<T>()) return wide(Lanes.first(a) * Lanes.first(b), Lanes.second(a) + Lanes.second(b));
    else return a * b;
  }

  @inline
  static divide<T>(a: T, b: T): T {
    if (isVector<T>()) return wide(Lanes.first(a) / Lanes.first(b), Lanes.second(a) - Lanes.second(b));
    else return a / b;
  }
}

/** `y += scale · x`. */
export function addScaled<Y, X>(y: Span<Y>, scale: Y, x: Span<X>, count: i32): void {
  if (Real.isZero<Y>(scale)) return;
  let at = 0;
  if (!isVector<Y>()) {
    const both = f64x2.splat(scale);
    for (let to = y.address(0), from = x.address(0); at + 3 < count; at += 4, to += 32, from += 32) {
      v128.store(to, f64x2.add(v128.load(to), f64x2.mul(both, v128.load(from))));
      v128.store(to, f64x2.add(v128.load(to, 16), f64x2.mul(both, v128.load(from, 16))), 16);
    }
  }
  for (; at < count; at++) y[at] = Real.add<Y>(y[at], Real.multiply<Y>(scale, Real.from<Y, X>(x[at])));
}

export function dot<Y, X>(y: Span<Y>, x: Span<X>, count: i32): Y {
  let sum = Real.from<Y, f64>(0);
  let at = 0;
  if (!isVector<Y>()) {
    let even = f64x2.splat(0);
    let odd = even;
    for (let a = y.address(0), b = x.address(0); at + 3 < count; at += 4, a += 32, b += 32) {
      even = f64x2.add(even, f64x2.mul(v128.load(a), v128.load(b)));
      odd = f64x2.add(odd, f64x2.mul(v128.load(a, 16), v128.load(b, 16)));
    }
    sum = Lanes.total(f64x2.add(even, odd));
  }
  for (; at < count; at++) sum = Real.add<Y>(sum, Real.multiply<Y>(y[at], Real.from<Y, X>(x[at])));
  return sum;
}

export function divideAll<T>(values: Span<T>, divisor: T, count: i32): void {
  let at = 0;
  if (!isVector<T>()) {
    for (; at + 1 < count; at += 2) values.setLanes(at, f64x2.div(values.lanes(at), f64x2.splat(divisor)));
  }
  for (; at < count; at++) values[at] = Real.divide<T>(values[at], divisor);
}

/** The sum of terms that are not negative, off by one rounding however many they are. */
export function compensatedSum<T>(values: Span<T>, count: i32): T {
  if (!isVector<T>()) return Lanes.total(twofoldSum(changetype<Doubles>(values), count));
  else {
    let exponent = -Infinity;
    for (let at = 0; at < count; at++)
      if (!Real.isZero<T>(values[at])) exponent = max(exponent, Lanes.second(values[at]));
    let sum = f64x2.splat(0);
    for (let at = 0; at < count; at++) sum = addToTwofold(sum, inUnits(values[at], exponent));
    return wide(Lanes.total(sum), exponent);
  }
}

/** Brings `m` between 2^-128 and 2^128, so that a product of two cannot leave the range of doubles. */
function wide(m: f64, e: f64): v128 {
  if (m === 0 || !Number.isFinite(m)) return Lanes.of(m, 0);
  for (; abs(m) > ROOT_OF_STEP; e++) m *= 1 / STEP;
  for (; abs(m) < 1 / ROOT_OF_STEP; e--) m *= STEP;
  return Lanes.of(m, e);
}

function addWide(a: v128, b: v128): v128 {
  if (Lanes.first(a) === 0) return b;
  if (Lanes.first(b) === 0) return a;
  const exponent = max(Lanes.second(a), Lanes.second(b));
  return wide(inUnits(a, exponent) + inUnits(b, exponent), exponent);
}

/** A wide number in units of `2^(256 exponent)`. Two steps down it is below 2^-256 of the sum, and is dropped. */
function inUnits(value: v128, exponent: f64): f64 {
  const behind = exponent - Lanes.second(value);
  return behind === 0 ? Lanes.first(value) : behind === 1 ? Lanes.first(value) * (1 / STEP) : 0;
}
