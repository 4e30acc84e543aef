// The total until the end. The bounds are proved in docs/decision-accuracy.md.
import { ROUNDOFF, unlessInaccurate } from "../../core/accuracy.js";
import { withSolver } from "../../linalg/solver/solve.js";
import { type Choices, magnitudeOf, type Process } from "../model.js";
import { collapse, derive } from "./derive.js";
import { endComponents } from "./end-components.js";
import { chosenBy, ownersOf, policyToward, terminalStates } from "./graph.js";
import { policySystem, solveSigned } from "./policy-system.js";
import { advantagesOf, bestValue, type Found, SAFETY, type Search } from "./prove.js";

/** Values are level if they differ by less than this share of the largest: as first found, and in turn once refined. */
const [SEEMS_LEVEL, IS_LEVEL] = [1e-10, [1e-14, 1e-12, 3e-11]];

/** The best value of the policies that are sure to end. `sure` is one, and by default every state must have a way out. */
export function bestUntilEnd(
  process: Process,
  search: Search,
  sure = policyToward(process, terminalStates(process)),
): Found {
  return proved(process, search, sure, (rough) => unlessInaccurate(() => overPlateaus(process, rough, search)));
}

type Rough = Pick<Found, "value" | "policy" | "method">;

function proved(
  process: Process,
  search: Search,
  sure: Choices,
  shortcut?: (rough: Rough) => Found | undefined,
): Found {
  const found = bestValue(process, 1, search, { sure, shortcut });
  const needsMore =
    found.errorBound > Math.max(search.aim(magnitudeOf(found.value)), 16 * ROUNDOFF * magnitudeOf(found.value));
  const other = needsMore ? unlessInaccurate(() => ofSoleBest(process, found, search)) : undefined;
  return other && other.errorBound < found.errorBound ? other : found;
}

/**
 * Where values are level, a policy can dawdle for ages at no cost, and no bonus for each step is then small enough.
 * Making each plateau one state can only raise the best value, and a quick policy's own value lies below it.
 */
function overPlateaus(process: Process, rough: Rough, search: Search): Found | undefined {
  const { outcomes, rewards } = process;
  const [owners, ends, chosen] = [ownersOf(process), terminalStates(process), chosenBy(process, rough.policy)];
  const staysWhere = (isLevel: (state: number, next: number) => boolean) => (choice: number) => {
    for (let at = outcomes.starts[choice]; at < outcomes.starts[choice + 1]; at++)
      if (rewards[choice] !== 0 || !isLevel(owners[choice], outcomes.indices[at])) return false;
    return true;
  };
  const size = magnitudeOf(rough.value);
  const seemsLevel = staysWhere(
    (state, next) => Math.abs(rough.value[next] - rough.value[state]) <= SEEMS_LEVEL * size,
  );
  if (!chosen.some((is, choice) => !is && seemsLevel(choice))) return undefined;

  const closely = { ...search, aim: (size: number) => Math.min(search.aim(size) / 4, IS_LEVEL[0] * size) };
  const only = derive(process, { keeps: (choice) => chosen[choice] });
  const lower = proved(only, closely, policyToward(only, ends));
  let errorBound = Infinity;
  for (const share of IS_LEVEL) {
    const groups = levelsOf(lower.value, ends, share * size);
    const isInner = staysWhere((state, next) => groups.groupOf[state] === groups.groupOf[next]);
    const merged = derive(process, { groups, keeps: (choice) => !isInner(choice) });
    // Merging can close loops that were not there.
    const free = Uint8Array.from(merged.rewards, (reward) => Number(reward === 0));
    const { process: open, groupOf } = collapse(merged, endComponents(merged, search, free), () => Number.NaN);
    const upper = proved(open, closely, policyToward(open, terminalStates(open)));
    const gap = magnitudeOf(lower.value.map((value, state) => upper.value[groupOf[groups.groupOf[state]]] - value));
    errorBound = Math.min(errorBound, SAFETY * Math.max(lower.errorBound, gap + upper.errorBound));
    if (errorBound <= search.aim(size)) break;
  }
  return { ...rough, value: lower.value, errorBound };
}

/** Groups the states whose values are level, in the order of their first states. The terminal ones are a group apart. */
function levelsOf(value: Float64Array, ends: Uint8Array, gap: number): { count: number; groupOf: Int32Array } {
  const order = Int32Array.from(value.keys())
    .filter((state) => !ends[state])
    .sort((a, b) => value[a] - value[b]);
  const levelOf = new Int32Array(value.length);
  for (let at = 0, level = 0; at < order.length; at++) {
    if (at === 0 || value[order[at]] - value[order[at - 1]] > gap) level++;
    levelOf[order[at]] = level;
  }
  const numbers = new Int32Array(value.length + 1).fill(-1);
  let count = 0;
  for (const level of levelOf) if (numbers[level] < 0) numbers[level] = count++;
  return { count, groupOf: levelOf.map((level) => numbers[level]) };
}

/**
 * Where the end is too many steps away for any residual to prove much, elimination still bounds the value of one
 * policy. That is the best value, if every other choice is then clearly worse.
 */
function ofSoleBest(process: Process, { policy, method }: Found, { onProgress }: Search): Found | undefined {
  const chosen = chosenBy(process, policy);
  const given = Float64Array.from(policy, (choice) => (choice < 0 ? 0 : process.rewards[choice]));
  const solved = withSolver(policySystem(process, chosen, 1), { onProgress }, (solver) =>
    solveSigned(solver, "right", given, "usual"),
  );
  // Outcomes that lead to one state were added up.
  const errorBound =
    (solved.errorBound + 2 * ROUNDOFF * process.outcomes.values.length * solved.gross + 1e-280) * SAFETY;
  const advantages = advantagesOf(process, 1, solved.x);
  const isSole = advantages.every((advantage, choice) => chosen[choice] || advantage < -3 * errorBound);
  return isSole ? { value: solved.x, policy, advantages, errorBound, method } : undefined;
}
