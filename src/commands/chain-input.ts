import { chain, exactChain } from "../chain/build.js";
import { damp } from "../chain/damp.js";
import type { Chain } from "../chain/model.js";
import type { Fraction } from "../exact/fraction.js";
import type { Scalar } from "../linalg/arithmetic.js";
import type { Input } from "./command.js";
import { exactNumber, flag } from "./option.js";

/** A chain in doubles, or with `--exact` in fractions. */
export const exactChainFile: Input<Chain<Scalar>> = {
  help: "a model file, - for standard input, or a matrix such as '0.9 0.1; 0.5 0.5'",
  options: {
    exact: flag("read decimals exactly and answer in fractions"),
    damping: exactNumber("follow the chain with probability L, else jump uniformly", "L"),
  },
  async read([argument], options, open) {
    const text = new TextDecoder().decode((await open(argument)).bytes);
    const rows = text
      .trim()
      .split(/[\n;]/)
      .map((line) => line.trim().split(/[ ,]+/).map(Number));
    const value: Chain<Scalar> = options.exact ? exactChain(rows) : chain(rows);
    return { value: options.damping ? damp(value, options.damping as Fraction) : value };
  },
};

const { exact: _, ...inexactOptions } = exactChainFile.options ?? {};

export const chainFile = { ...exactChainFile, options: inexactOptions } as Input<Chain>;
