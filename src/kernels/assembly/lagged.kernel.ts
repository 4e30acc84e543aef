import { Doubles } from "./span";
import { Lanes } from "./twofold";

/** The band's share of the sums of `x[i] · x[i + lag]` at eight lags from `lag` on. Bands have even edges. */
export function sumLagged(band: i32, first: i32, last: i32, shares: Doubles, x: Doubles, lag: i32): void {
  for (let done = 0; done < 8; done += 4) {
    const later = x.from(lag + done);
    let sum0 = f64x2.splat(0);
    let sum1 = sum0;
    let sum2 = sum0;
    let sum3 = sum0;
    for (let at = first; at < last; at += 2) {
      const both = x.lanes(at);
      const ahead = later.address(at);
      sum0 = f64x2.add(sum0, f64x2.mul(both, v128.load(ahead)));
      sum1 = f64x2.add(sum1, f64x2.mul(both, v128.load(ahead, 8)));
      sum2 = f64x2.add(sum2, f64x2.mul(both, v128.load(ahead, 16)));
      sum3 = f64x2.add(sum3, f64x2.mul(both, v128.load(ahead, 24)));
    }
    const own = shares.from(8 * band + done);
    own[0] = Lanes.total(sum0);
    own[1] = Lanes.total(sum1);
    own[2] = Lanes.total(sum2);
    own[3] = Lanes.total(sum3);
  }
}

export function subtractLevel(x: Doubles, level: f64, count: i32): void {
  for (let at = 0; at < count; at++) x[at] -= level;
}
