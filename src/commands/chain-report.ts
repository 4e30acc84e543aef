import { type Chain, transitionMatrix } from "../chain/model.js";
import type { Labels } from "../core/labels.js";
import { counted } from "../core/words.js";
import type { Scalar } from "../linalg/arithmetic.js";
import type { Matrix } from "../linalg/matrix.js";
import { type Block, matrix, note } from "../report/blocks.js";
import { chainOutput } from "./chain-output.js";

/** A larger matrix is neither shown nor put in JSON, where it would be written out in full. */
const MOST_SHOWN = 2000;
/** JSON passes over this key. */
const CHAIN = Symbol("chain");

/** The part of a result that is a new chain. */
export interface Derived {
  states: Labels;
  time: Chain["time"];
  matrix: Matrix<Scalar> | null;
  [CHAIN]: Chain<Scalar>;
}

export function derived(chain: Chain<Scalar>): Derived {
  const { states, time } = chain;
  return { states, time, matrix: states.size <= MOST_SHOWN ? transitionMatrix(chain) : null, [CHAIN]: chain };
}

export function derivedBlock({ states, matrix: values }: Derived): Block {
  return values
    ? matrix(states, states, values, "amount")
    : note(`The chain has ${counted(states.size, "state")}; write it to a file with -o.`);
}

export const derivedOutput = chainOutput((result: Derived) => result[CHAIN]);
