import type { Convergence } from "../chain/mixing.js";
import type { Chain } from "../chain/model.js";
import type { Gap } from "../chain/spectral/gap.js";
import { amount, amounts, type Block, type Blocks, count, facts, note, share, table } from "../report/blocks.js";

/** How fast a chain settles, in plain words. Its `notes` are left to the caller. */
export function convergenceBlocks(result: Convergence, time: Chain["time"]): Blocks {
  const { mixingTime, epsilon, leastDistance } = result;
  return [
    mixingTime === Infinity &&
      note(
        "The chain never forgets its start, as it is periodic or has several closed classes: from some start it stays at least ",
        share(leastDistance),
        " from any stationary distribution, in total variation.",
      ),
    mixingTime !== null &&
      mixingTime < Infinity &&
      note(
        "After ",
        ...duration(mixingTime, time),
        ", whatever the start, the probability of any set of states is within ",
        amount(epsilon),
        " of its stationary value.",
      ),
    facts({ "mixing time": mixingTime !== null && duration(mixingTime, time), ...gapFacts(result, time) }),
  ];
}

export function gapFacts({ slem, spectralGap, relaxationTime }: Gap, time: Chain["time"]) {
  return {
    "second largest eigenvalue modulus": slem !== null && share(slem),
    "spectral gap": spectralGap !== null && amount(spectralGap),
    "relaxation time (1 / gap)": relaxationTime !== null && duration(relaxationTime, time),
  };
}

export function duration(value: number, time: Chain["time"]) {
  const figure = Number.isSafeInteger(value) ? count(value) : amount(value);
  const unit = time === "discrete" ? (value === 1 ? " step" : " steps") : " units of time";
  return value === Infinity ? [figure] : [figure, unit];
}

export function eigenvalueTable(
  eigenvalues: [number, number][],
  time: Chain["time"],
  timeScales?: Float64Array,
): Block {
  const rows = { size: eigenvalues.length, names: eigenvalues.map((_, at) => String(at + 1)) };
  const isComplex = eigenvalues.some(([, im]) => im !== 0);
  const columns = {
    [isComplex ? "real part" : "eigenvalue"]: amounts(eigenvalues.map(([re]) => re)),
    "imaginary part": isComplex && amounts(eigenvalues.map(([, im]) => im)),
    modulus: isComplex && time === "discrete" && amounts(eigenvalues.map(([re, im]) => Math.hypot(re, im))),
    "time scale": timeScales && amounts(timeScales),
  };
  return table(rows, columns, { head: "rank" });
}
