import { InputError } from "../../core/errors.js";
import { indicesOf } from "../../mcmc/target.js";

/** One chain's draws by name, with the sampler's own columns under `DIVERGENT` and `ENERGY`. */
export interface ReadChain {
  /** What messages call it. */
  label: string;
  columns: Map<string, Float64Array>;
}

export const [DIVERGENT, ENERGY] = ["divergent__", "energy__"];

export interface Choice {
  /** Reads only these. `theta` stands for all of `theta[...]`. */
  parameter?: readonly string[];
  /** Leaves these out. */
  omit?: readonly string[];
}

/** The places, among `names`, of the parameters that are wanted, and of the sampler's columns that are used. */
export function chosen(names: readonly string[], { parameter, omit = [] }: Choice): number[] {
  const among = (wanted: readonly string[], option: string) =>
    new Set(wanted.flatMap((name) => indicesOf(names, name, option)));
  const [kept, dropped] = [parameter && among(parameter, "`parameter`"), among(omit, "`omit`")];
  const isOwn = (at: number) => names[at] === DIVERGENT || names[at] === ENERGY;
  const places = [...names.keys()].filter(
    (at) => !dropped.has(at) && (isOwn(at) || (kept?.has(at) ?? !names[at].endsWith("__"))),
  );
  if (!places.every(isOwn)) return places;
  throw new InputError("bad-shape", "No column holds a parameter.", "Give the columns chain, draw and one for each.");
}
