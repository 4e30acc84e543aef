import { progress, type Watched } from "../../core/progress.js";
import { oneComponent } from "../../graph/components.js";
import { partitionBy } from "../../graph/graph.js";
import type { Arena } from "../../kernels/arena.js";
import { evenBands, runBands } from "../../kernels/bands.js";
import type { Doubles } from "../../kernels/span.js";
import { aggregations } from "../aggregate.js";
import type { Sparse } from "../matrix.js";
import { loadMatrix } from "../resident.js";
import type { Tiled } from "../tiles.js";
import { bandsOver, blendInto, divideEachInto, multiplyEachInto } from "../vectors.js";
import { elimination } from "./elimination.js";
import type { Cycle } from "./gmres.js";
import { multiplyMovesInto, type Operator } from "./operator.js";
import { planElimination } from "./plan.js";
import type { Substitution } from "./substitution.js";
import { maskedInverse, type Sweeper, sweeper, toAndFro } from "./sweeps.js";
import { blockOfStates, type Side } from "./system.js";
import { isTrapped, thin } from "./thin.js";

/** One block of states, to be solved by iteration with every other state held at 0. */
export interface Region {
  operator: Operator;
  /** 1 at each state of the block, else 0. */
  mask: Doubles;
}

export interface Preconditioner {
  name: string;
  cycle(side: Side): Cycle;
}

/** Eliminating the groups may cost this many multiply-adds for each move of the block, which is some 30 sweeps. */
const COARSE_WORK = 400;
/** The groups' flows are weighed after this many sweeps, which settle the shares within a cluster. */
const WEIGHING_SWEEPS = 40;

/**
 * Gauss-Seidel sweeps for a sparse block, `count` of them a cycle, up and down in turn. Many carry values a long way
 * along a drift, which short runs of GMRES cannot.
 */
export function bySweeps(arena: Arena, region: Region, count: number, alwaysInTurn = false): Preconditioner {
  const [sweep, kept] = [sweeperOf(arena, region, alwaysInTurn), arena.doubles(region.mask.length)];
  const cycle =
    (side: Side): Cycle =>
    (x, source) => {
      const next = toAndFro(sweep, x, side, source, { kept });
      for (let round = 0; round < count; round++) next();
    };
  return { name: "Gauss-Seidel", cycle };
}

/**
 * Sweeps, and between them an exact solve for groups of states that move as one. The sweeps remove the error that
 * changes from state to state, and the groups the error that is smooth or lies between clusters.
 */
export function byAggregation(arena: Arena, region: Region, options: Watched): Preconditioner | undefined {
  const { operator, mask } = region;
  const moves = operator.matrix as Sparse;
  const sweep = sweeperOf(arena, region);
  const [weights, residual] = [arena.doubles(moves.rows), arena.doubles(moves.rows)];
  // A flow into every state starts them off.
  blendInto(residual, 1, mask);
  const weigh = toAndFro(sweep, weights, "left", undefined, { kept: residual, resumes: true });
  for (let round = 0; round < WEIGHING_SWEEPS; round++) weigh();
  // A state that the flow has left for good still needs a voice in its group.
  divideEachInto(residual, mask, operator.products().total);
  blendInto(weights, 1e-6, residual, 1);

  const coarse = coarsestNeeded(arena, moves, weights.copy(), options);
  if (!coarse) return undefined;
  const { solver, groupOf } = coarse;
  const count = coarse.flows.rows - 1;
  const partition = partitionBy(groupOf, count);
  const [starts, members, groupList] = [
    arena.copy(partition.starts),
    arena.copy(partition.members),
    arena.copy(groupOf),
  ];
  const sums = arena.doubles(count + 1);
  const residualInto = plainResidual(arena, region);

  const cycle =
    (side: Side): Cycle =>
    (x, source) => {
      sweep(x, side, source);
      residualInto(residual, side, x, source);
      const [restriction, prolongation] = side === "right" ? [weights, mask] : [mask, weights];
      runBands(
        "sumGroups",
        evenBands(0, count, (2 * moves.rows) / count),
        sums,
        residual,
        restriction,
        starts,
        members,
      );
      sums.view()[count] = 0;
      solver.solveInto(sums, side);
      runBands("spreadGroups", bandsOver(x), x, sums, prolongation, groupList);
      sweep(x, side, source, { backward: true });
    };
  return { name: "Gauss-Seidel and aggregation", cycle };
}

/** The finest groups that are cheap to eliminate, and cheap to solve with in every cycle. */
function coarsestNeeded(arena: Arena, moves: Sparse, weights: Float64Array, options: Watched) {
  for (const level of aggregations(moves, weights)) {
    progress(options, "grouping states", moves.rows - level.flows.rows, moves.rows);
    if (level.flows.rows > Math.max(moves.rows / 20, 500)) continue;
    const solver = eliminateAllButLast(arena, level.flows, COARSE_WORK * moves.values.length + 1e8, options);
    if (solver) return { ...level, solver };
  }
  return undefined;
}

/**
 * For a dense block: an exact solve with its few strong moves, or where most moves are strong, a Jacobi step.
 * `undefined` if the strong moves fall into parts that do not reach each other, as in a nearly uncoupled chain.
 */
export function byThinning(arena: Arena, region: Region, options: Watched): Preconditioner | undefined {
  const { operator, mask } = region;
  const strong = operator.strong();
  if (strong && isTrapped(strong, mask.view().indexOf(1))) return undefined;
  const { total } = operator.products();
  const thinned = strong && thin(operator.rows(), total, strong, mask);
  const solver = thinned && eliminateAllButLast(arena, thinned, mask.length ** 3 / 30, options);
  const inverse = maskedInverse(arena, total, mask);
  const padded = arena.doubles(mask.length + 1);
  const change = padded.part(0, mask.length);
  const residualInto = plainResidual(arena, region);
  const cycle =
    (side: Side): Cycle =>
    (x, source, fromZero) => {
      if (fromZero) blendInto(change, 1, source);
      else residualInto(change, side, x, source);
      padded.view()[mask.length] = 0;
      if (solver) solver.solveInto(padded, side);
      multiplyEachInto(change, change, solver ? mask : inverse);
      blendInto(x, 1, change, 1);
    };
  return {
    name: solver ? "the strong moves eliminated" : "Jacobi steps",
    cycle,
  };
}

/** Factors a matrix whose last state is the outside. A state with no moves is outside too. */
function eliminateAllButLast(
  arena: Arena,
  moves: Sparse,
  mostWork: number,
  options: Watched,
): Substitution | undefined {
  const outside = new Uint8Array(moves.rows).map((_, state) => Number(moves.starts[state] === moves.starts[state + 1]));
  const system = { moves, blocks: oneComponent(moves.rows, outside) };
  const plan = planElimination(system, mostWork, false);
  const loaded = plan && {
    ...system,
    rows: () => loadMatrix(arena, moves),
    blockOf: () => arena.copy(blockOfStates(system)),
  };
  return loaded && elimination(arena, loaded, plan, false, options);
}

function plainResidual(
  arena: Arena,
  { operator, mask }: Region,
): (into: Doubles, side: Side, x: Doubles, source: Doubles) => void {
  const products = operator.products();
  const negated = arena.doubles(mask.length);
  blendInto(negated, -1, products.total);
  return (into, side, x, source) => {
    multiplyMovesInto(into, products, side, negated, x);
    blendInto(into, 1, source, 1);
    multiplyEachInto(into, into, mask);
  };
}

function sweeperOf(arena: Arena, { operator, mask }: Region, alwaysInTurn = false): Sweeper {
  const { tiles, total } = operator.products();
  return sweeper(arena, tiles as Tiled, maskedInverse(arena, total, mask), alwaysInTurn ? 1 : undefined);
}
