import { maskOf } from "../core/labels.js";
import { groupAt, groupsWhere } from "../graph/graph.js";
import { componentsOf, marksAhead } from "../linalg/pattern.js";
import { withSolver } from "../linalg/solver/solve.js";
import type { System } from "../linalg/solver/system.js";
import { START } from "./contexts.js";
import { doorsOf, type Method, type Problem, type Solved } from "./problem.js";

/** A system of its own for each channel: the last resort, for a large chain in which journeys circle for long. */
export function bySolver(problem: Problem): Method {
  const size = problem.moves.rows;
  const ahead = aheadOf(problem);
  function lossOf(channel: number) {
    const doors = doorsOf(problem, ahead, channel);
    if (doors.length === 0) return undefined;
    const [isDoor, system] = [maskOf(size, doors), systemWithout(problem, doors)];
    const start = new Float64Array(size).fill(1, START, START + 1);
    const timesIn = () => withSolver(system, problem.options, (solver) => solver.left(start, "least").x);
    return {
      parts: ahead.map(({ x }) =>
        solveAhead(
          problem,
          system,
          x.map((value, state) => isDoor[state] * value),
        ),
      ),
      times: () => timesIn().map((time, state) => (isDoor[state] ? 0 : time)),
    };
  }
  return { ahead, lossOf };
}

export function aheadOf(problem: Problem): Solved[] {
  const system = systemWithout(problem, []);
  return problem.rewards.map((reward) => solveAhead(problem, system, reward));
}

/** The system in which the end and the `stops` are outside. */
function systemWithout({ moves }: Problem, stops: ArrayLike<number>): System {
  return { moves, blocks: componentsOf(moves, maskOf(moves.rows, stops).fill(1, -1)) };
}

/** The graph settles the zeros, which an iteration would chase down to 1e-290. */
function solveAhead({ options }: Problem, { moves, blocks }: System, given: Float64Array): Solved {
  const isLive = Uint8Array.from(given, (value) => Number(value > 0));
  const live = groupsWhere(blocks, (block) => {
    const members = groupAt(blocks, block);
    if (!members.some((state) => isLive[state] === 1) && !marksAhead(moves, blocks, block, isLive)) return false;
    for (const state of members) isLive[state] = 1;
    return true;
  });
  return withSolver({ moves, blocks: live }, options, (solver) => solver.right(given));
}
