import assert from "node:assert/strict";
import { InputError, toRows, transitionMatrix } from "ergodic";
import { readChain } from "ergodic/io";
import { assertClose } from "./support.js";

export const source = (content, name = "model") => ({ name, bytes: Buffer.from(content) });

export const read = (content, { name, ...options } = {}) => readChain(source(content, name), options);

export function assertChain(chain, rows, names, relative = 1e-15) {
  assert.deepEqual(chain.states.names, names);
  assertClose(toRows(transitionMatrix(chain)), rows, relative);
}

export async function assertUnread(content, message, options) {
  await assert.rejects(read(content, options), (error) => {
    assert.ok(error instanceof InputError, error);
    assert.match(error.message, message);
    return true;
  });
}
