// Processes made from another. Outcomes are never added together, so nothing is rounded and a row may repeat a state.
import { partitionBy } from "../../graph/graph.js";
import { type Choices, firstChoices, type Process, sizeOf } from "../model.js";
import type { EndComponents } from "./end-components.js";
import { ownersOf, policyToward } from "./graph.js";

export interface Derived extends Process {
  /** The choice that each one came from, or -1 for an exit. */
  origin: Int32Array;
}

interface Changes {
  /** Merges states. */
  groups?: { count: number; groupOf: Int32Array };
  keeps(choice: number, state: number): unknown;
  /** What a further choice pays for going to a terminal state that is added last, or NaN where there is none. */
  exit?(group: number): number;
}

export function derive(process: Process, { groups, keeps, exit }: Changes): Derived {
  const { groupOf, count } = groups ?? { count: sizeOf(process), groupOf: firstChoices(process).map((_, at) => at) };
  const { starts: firsts, members } = partitionBy(groupOf, count);
  const { outcomes } = process;
  const [size, spare] = exit ? [count + 1, count] : [count, 0];
  const choiceStarts = new Int32Array(size + 1);
  const [origin, starts] = [new Int32Array(outcomes.rows + spare), new Int32Array(outcomes.rows + spare + 1)];
  const [indices, values] = [
    new Int32Array(outcomes.values.length + spare),
    new Float64Array(outcomes.values.length + spare),
  ];
  const rewards = new Float64Array(origin.length);
  let [rows, filled] = [0, 0];
  for (let group = 0; group < count; group++) {
    for (let place = firsts[group]; place < firsts[group + 1]; place++) {
      const state = members[place];
      for (let choice = process.choiceStarts[state]; choice < process.choiceStarts[state + 1]; choice++) {
        if (!keeps(choice, state)) continue;
        for (let at = outcomes.starts[choice]; at < outcomes.starts[choice + 1]; at++) {
          indices[filled] = groupOf[outcomes.indices[at]];
          values[filled++] = outcomes.values[at];
        }
        origin[rows] = choice;
        rewards[rows] = process.rewards[choice];
        starts[++rows] = filled;
      }
    }
    const payment = exit ? exit(group) : Number.NaN;
    if (!Number.isNaN(payment)) {
      indices[filled] = count;
      values[filled++] = 1;
      origin[rows] = -1;
      rewards[rows] = payment;
      starts[++rows] = filled;
    }
    choiceStarts[group + 1] = rows;
  }
  choiceStarts[size] = rows;
  const entries = {
    starts: starts.subarray(0, rows + 1),
    indices: indices.subarray(0, filled),
    values: values.subarray(0, filled),
  };
  return {
    choiceStarts,
    outcomes: { kind: "sparse", rows, columns: size, ...entries },
    rewards: rewards.subarray(0, rows),
    origin: origin.subarray(0, rows),
  };
}

/** A derived process's policy in the choices that it came from. Where it has none, or an exit, `others` has the word. */
export function originalPolicy({ origin }: Derived, policy: Choices, others: Choices): Choices {
  return others.map((other, state) =>
    policy[state] >= 0 && origin[policy[state]] >= 0 ? origin[policy[state]] : other,
  );
}

export interface Collapsed {
  process: Derived;
  groupOf: Int32Array;
  /** A policy of the original process that does as well. `staying` says what to do in a component that is not left. */
  expand(policy: Choices, staying?: Choices): Choices;
}

/**
 * Makes each end component one state, from which any of its ways out can be taken: within it, a policy can get to
 * that way for sure. `worth` gives what staying in a component pays in all, or NaN if it must be left.
 */
export function collapse(process: Process, components: EndComponents, worth: (component: number) => number): Collapsed {
  const { componentOf, inner } = components;
  // Groups keep the order of the states, as sweeps and elimination gain by it.
  const groupOfComponent = new Int32Array(components.count).fill(-1);
  const componentAt: number[] = [];
  const groupOf = componentOf.map((component) => {
    if (component < 0) return componentAt.push(component) - 1;
    if (groupOfComponent[component] < 0) groupOfComponent[component] = componentAt.push(component) - 1;
    return groupOfComponent[component];
  });
  const derived = derive(process, {
    groups: { count: componentAt.length, groupOf },
    keeps: (choice) => !inner[choice],
    exit: (group) => (componentAt[group] < 0 ? Number.NaN : worth(componentAt[group])),
  });
  const expand = (policy: Choices, staying?: Choices) => {
    const owners = ownersOf(process);
    const leaving = groupOf.map((group) => (policy[group] < 0 ? -1 : derived.origin[policy[group]]));
    const doors = Uint8Array.from(leaving, (choice, state) => Number(choice >= 0 && owners[choice] === state));
    const toDoor = components.count > 0 ? policyToward(process, doors, inner) : leaving;
    return leaving.map((choice, state) => {
      if (doors[state] || componentOf[state] < 0) return choice;
      return choice >= 0 ? toDoor[state] : (staying?.[state] ?? inner.indexOf(1, process.choiceStarts[state]));
    });
  };
  return { process: derived, groupOf, expand };
}
