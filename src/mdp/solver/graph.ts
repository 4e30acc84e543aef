// What the graph of a decision process settles alone. A rounded probability of 0 or 1 would prove nothing.
import { cached } from "../../core/cache.js";
import { type Choices, type Process, sizeOf } from "../model.js";

/** The state of each choice. */
export const ownersOf = cached(({ choiceStarts, outcomes }: Process) => {
  const owners = new Int32Array(outcomes.rows);
  for (let state = 0, choice = 0; choice < owners.length; state++)
    for (; choice < choiceStarts[state + 1]; choice++) owners[choice] = state;
  return owners;
});

/** For each state, the choices that can lead to it. */
export const entrancesOf = cached(({ outcomes }: Process) => {
  const { rows, columns, indices } = outcomes;
  const starts = new Int32Array(columns + 1);
  for (let at = 0; at < indices.length; at++) starts[indices[at] + 1]++;
  for (let state = 0; state < columns; state++) starts[state + 1] += starts[state];
  const [next, choices] = [starts.slice(), new Int32Array(indices.length)];
  for (let choice = 0, at = 0; choice < rows; choice++)
    for (const end = outcomes.starts[choice + 1]; at < end; at++) choices[next[indices[at]]++] = choice;
  return { starts, choices };
});

export function statesWhere(process: Process, holds: (state: number) => unknown): Uint8Array {
  const mask = new Uint8Array(sizeOf(process));
  for (let state = 0; state < mask.length; state++) mask[state] = holds(state) ? 1 : 0;
  return mask;
}

export function terminalStates(process: Process): Uint8Array {
  return statesWhere(process, (state) => process.choiceStarts[state] === process.choiceStarts[state + 1]);
}

/** 1 for each choice that `policy` makes. */
export function chosenBy({ outcomes }: Process, policy: Choices): Uint8Array {
  const chosen = new Uint8Array(outcomes.rows);
  for (let state = 0; state < policy.length; state++) if (policy[state] >= 0) chosen[policy[state]] = 1;
  return chosen;
}

/**
 * The fewest steps in which each state can reach `goal` by `allowed` choices, or -1.
 * `order` lists the states from the nearest to the farthest, and then those that cannot.
 */
export function distancesTo(process: Process, goal: Uint8Array, allowed?: Uint8Array) {
  const [{ starts, choices }, owners] = [entrancesOf(process), ownersOf(process)];
  const [distances, order] = [new Int32Array(goal.length).fill(-1), new Int32Array(goal.length)];
  let count = 0;
  for (let state = 0; state < goal.length; state++) {
    if (!goal[state]) continue;
    distances[state] = 0;
    order[count++] = state;
  }
  for (let place = 0; place < count; place++) {
    const state = order[place];
    for (let at = starts[state], end = starts[state + 1]; at < end; at++) {
      const before = owners[choices[at]];
      if (distances[before] >= 0 || (allowed && !allowed[choices[at]])) continue;
      distances[before] = distances[state] + 1;
      order[count++] = before;
    }
  }
  for (let state = 0; count < goal.length; state++) if (distances[state] < 0) order[count++] = state;
  return { distances, order };
}

/**
 * A policy that can come nearer to `goal` at every step, and so is sure to arrive unless it can stray where it never
 * will. Of such choices it takes the one that ends nearest on average. It has -1 at the goal and where there is none.
 */
export function policyToward(process: Process, goal: Uint8Array, allowed?: Uint8Array): Choices {
  return policyDown(process, distancesTo(process, goal, allowed).distances, allowed);
}

/** The same, from the distances. */
export function policyDown(process: Process, distances: Int32Array, allowed?: Uint8Array): Choices {
  const { starts, indices, values } = process.outcomes;
  const policy = new Int32Array(distances.length).fill(-1);
  for (let state = 0; state < policy.length; state++) {
    let least = Infinity;
    for (let choice = process.choiceStarts[state]; choice < process.choiceStarts[state + 1]; choice++) {
      if (allowed && !allowed[choice]) continue;
      let mean = 0;
      let nears = false;
      for (let at = starts[choice]; at < starts[choice + 1]; at++) {
        mean += values[at] * distances[indices[at]];
        nears ||= distances[indices[at]] === distances[state] - 1 && distances[state] > 0;
      }
      if (!nears || mean >= least) continue;
      least = mean;
      policy[state] = choice;
    }
  }
  return policy;
}

/** The states from which some policy never meets a `forbidden` one, and the choices that keep it so. */
export function avoiding(process: Process, forbidden: Uint8Array): { clear: Uint8Array; safe: Uint8Array } {
  const [{ starts, choices }, owners] = [entrancesOf(process), ownersOf(process)];
  const safe = new Uint8Array(owners.length).fill(1);
  const left = process.choiceStarts.subarray(1).map((end, state) => end - process.choiceStarts[state]);
  const clear = forbidden.map((is) => 1 - is);
  const lost = [...forbidden.keys()].filter((state) => forbidden[state]);
  for (const state of lost) {
    for (let at = starts[state]; at < starts[state + 1]; at++) {
      const before = owners[choices[at]];
      if (!safe[choices[at]]) continue;
      safe[choices[at]] = 0;
      if (--left[before] > 0 || !clear[before]) continue;
      clear[before] = 0;
      lost.push(before);
    }
  }
  return { clear, safe };
}
