import { type Chain, transitionMatrix } from "../chain/model.js";
import { counted } from "../core/words.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { type Block, matrix, note } from "../report/blocks.js";
import { chainOutput } from "./chain-output.js";

/** A corner of a larger matrix tells nothing. */
const MOST_SHOWN = 200;

export function chainBlock(chain: Chain<Scalar>): Block {
  const { states } = chain;
  if (states.size <= MOST_SHOWN) return matrix(states, states, transitionMatrix(chain), "amount");
  return note(`The chain has ${counted(states.size, "state")}; write it to a file with -o.`);
}

/** The `output` of a command whose result is a chain, with perhaps more keys. */
export const ownChainOutput = chainOutput((chain: Chain<Scalar>) => chain);
