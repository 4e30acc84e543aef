import type { Watched } from "../../core/progress.js";
import type { Arena } from "../../kernels/arena.js";
import type { Integers } from "../../kernels/span.js";
import type { Resident } from "../resident.js";
import { factorize } from "./factors.js";
import type { Method } from "./method.js";
import type { Plan } from "./plan.js";
import { type Substitution, substitution } from "./substitution.js";
import type { System } from "./system.js";

/** A system, and its parts in the kernels' memory, which are loaded when first asked for. */
export interface Loaded extends System {
  rows(): Resident;
  blockOf(): Integers;
}

/** Elimination without subtraction; with `wide`, in numbers that cannot underflow, at some thirty times the cost. */
export function elimination(
  arena: Arena,
  system: Loaded,
  plan: Plan,
  wide: boolean,
  options: Watched,
): Method & Substitution {
  const factors = factorize(arena, system.rows(), system.blockOf(), plan, wide, options);
  const solves = substitution(arena, factors, system.blocks);
  const storage = plan.borders.members.length > 0 ? "sparse " : "";
  return {
    name: `${storage}elimination without subtraction${wide ? ", in extended range" : ""}`,
    ...solves,
    improveInto(x, side) {
      solves.solveInto(x, side);
      return true;
    },
    direct: { relativeError: factors.relativeError, solveInto: solves.solveFullyInto },
  };
}
