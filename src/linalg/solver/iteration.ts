import type { Watched } from "../../core/progress.js";
import { groupAt, groupCount, groupsWhere } from "../../graph/graph.js";
import type { Arena } from "../../kernels/arena.js";
import { kernels } from "../../kernels/engine.js";
import type { Doubles } from "../../kernels/span.js";

import { movesAmong } from "../rearrange.js";
import { markInto } from "../vectors.js";
import type { Preconditioner, Region } from "./cycles.js";
import { elimination, type Loaded } from "./elimination.js";
import { gmresInto } from "./gmres.js";
import type { Method } from "./method.js";
import { loadOperator, type Operator } from "./operator.js";
import { type Plan, planElimination } from "./plan.js";
import type { Side } from "./system.js";

export interface IterationOptions extends Watched {
  isIterated(block: number): boolean;
  precondition(region: Region): Preconditioner | undefined;
  /** See `GmresOptions`. */
  patience: number;
}

type Stage = (x: Doubles, side: Side, reduction: number, sizes?: Doubles) => boolean;

/** States in one call of a kernel, which is optimised only between calls. */
const STATES_AT_A_TIME = 4096;

/** Solves block by block in their order: some by GMRES, and each run of the others by elimination. */
export function iteration(
  arena: Arena,
  system: Loaded,
  operator: Operator,
  options: IterationOptions,
): Method | undefined {
  const { blocks } = system;
  const rest = { ...system, blocks: groupsWhere(blocks, (block) => !options.isIterated(block)) };
  const plan = groupCount(rest.blocks) > 0 ? (planElimination(rest, Infinity, true) as Plan) : undefined;
  const eliminated = plan && elimination(arena, rest, plan, false, options);
  const stages: Stage[] = [];
  const names = new Set<string>();
  for (let block = 0, done = 0; block < groupCount(blocks); ) {
    if (options.isIterated(block)) {
      const found = iteratedStage(arena, system, operator, block++, options);
      if (!found) return undefined;
      stages.push(found.stage);
      names.add(found.name);
      continue;
    }
    const first = done;
    for (; block < groupCount(blocks) && !options.isIterated(block); block++) done++;
    const last = done;
    stages.push((x, side) => {
      eliminated?.solveInto(x, side, first, last);
      return true;
    });
  }
  return {
    name: `GMRES with ${[...names].join(" or ")}${eliminated ? ", and elimination for the small classes" : ""}`,
    improveInto: (x, side, reduction, sizes) =>
      (side === "right" ? stages : stages.toReversed()).every((stage) => stage(x, side, reduction, sizes)),
  };
}

function iteratedStage(arena: Arena, system: Loaded, whole: Operator, block: number, options: IterationOptions) {
  const states = groupAt(system.blocks, block);
  // A block that is most of the chain is solved where it lies; a smaller one is copied out, lest it cost as much.
  const inPlace = 2 * states.length > system.moves.rows;
  const operator = inPlace ? whole : loadOperator(arena, movesAmong(system.moves, states));
  const places = inPlace ? states : states.map((_, at) => at);
  const [mask, local, localSizes] = Array.from({ length: 3 }, () => arena.doubles(operator.matrix.rows));
  const gather = (into: Doubles, from: Doubles, others: number) => {
    const [target, view] = [into.view().fill(others), from.view()];
    for (let at = 0; at < states.length; at++) target[places[at]] = view[states[at]];
    return into;
  };
  markInto(mask, places);
  const preconditioner = options.precondition({ operator, mask });
  if (!preconditioner) return undefined;

  // Moves from the first block all lead outside, where there is nothing to fetch and nothing to keep.
  const crossing = block > 0 && { moves: system.rows().record, blockOf: system.blockOf(), list: arena.copy(states) };
  const carry = (x: Doubles, side: Side) => {
    for (let first = 0; crossing && first < states.length; first += STATES_AT_A_TIME) {
      const last = Math.min(first + STATES_AT_A_TIME, states.length);
      kernels().carryAcross(crossing.moves, crossing.blockOf, crossing.list, first, last, Number(side === "left"), x);
    }
  };
  const stage: Stage = (x, side, reduction, sizes) => {
    if (side === "right") carry(x, side);
    const settings = { ...options, reduction, sizes: sizes && gather(localSizes, sizes, 1) };
    if (!gmresInto(gather(local, x, 0), preconditioner.cycle(side), settings)) return false;
    const [target, view] = [x.view(), local.view()];
    for (let at = 0; at < states.length; at++) target[states[at]] = view[places[at]];
    if (side === "left") carry(x, side);
    return true;
  };
  return { stage, name: preconditioner.name };
}
