import { type ReadMdpOptions, readMdp } from "../io/mdp/read.js";
import type { Mdp } from "../mdp/model.js";
import { openFile } from "./files.js";

/**
 * The decision process in the file at `path`, and notes on what was assumed. See `readMdp`.
 *
 * @example
 * const { model } = await loadMdp("examples/machine.csv");
 * model.actions.names; // => ["run", "service", "replace"]
 */
export async function loadMdp(path: string, options?: ReadMdpOptions): Promise<{ model: Mdp; notes: string[] }> {
  return readMdp({ ...openFile(path), disposable: true }, options);
}
