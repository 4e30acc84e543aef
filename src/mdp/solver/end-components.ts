import { progress, type Watched } from "../../core/progress.js";
import { strongComponents } from "../../graph/components.js";
import type { Graph } from "../../graph/graph.js";
import { type Process, sizeOf } from "../model.js";
import { entrancesOf, ownersOf } from "./graph.js";

/** The largest sets of states in which a policy can stay for ever and get from each state to every other. */
export interface EndComponents {
  count: number;
  /** Each state's component, or -1. */
  componentOf: Int32Array;
  /** 1 for each choice that stays within its component. */
  inner: Uint8Array;
}

const LONGEST_SEARCH = 1024;

/** The maximal end components of the `allowed` choices: drop those that leave a strong component, until none does. */
export function endComponents(process: Process, watched: Watched, allowed?: Uint8Array): EndComponents {
  const [size, owners] = [sizeOf(process), ownersOf(process)];
  const { starts, indices } = process.outcomes;
  const inner = allowed?.slice() ?? new Uint8Array(owners.length).fill(1);
  for (let round = 0; ; round++) {
    progress(watched, "finding loops", round);
    const { componentOf } = strongComponents(graphOf(process, inner));
    const touched: number[] = [];
    for (let choice = 0; choice < owners.length; choice++) {
      for (let at = starts[choice]; inner[choice] && at < starts[choice + 1]; at++) {
        if (componentOf[indices[at]] === componentOf[owners[choice]]) continue;
        inner[choice] = 0;
        touched.push(owners[choice]);
      }
    }
    if (touched.length > 0) {
      peelInto(inner, process, touched, Math.min(2 ** round, LONGEST_SEARCH));
      continue;
    }
    const numbers = new Int32Array(size).fill(-1);
    let count = 0;
    for (let choice = 0; choice < owners.length; choice++)
      if (inner[choice] && numbers[componentOf[owners[choice]]] < 0) numbers[componentOf[owners[choice]]] = count++;
    return { count, componentOf: componentOf.map((component) => numbers[component]), inner };
  }
}

/** An edge for each outcome of the `allowed` choices. */
export function graphOf({ choiceStarts, outcomes }: Process, allowed: Uint8Array): Graph {
  const [starts, indices] = [new Int32Array(choiceStarts.length), new Int32Array(outcomes.indices.length)];
  let count = 0;
  for (let state = 0, choice = 0; state < starts.length - 1; state++) {
    for (; choice < choiceStarts[state + 1]; choice++) {
      if (!allowed[choice]) continue;
      for (let at = outcomes.starts[choice]; at < outcomes.starts[choice + 1]; at++)
        indices[count++] = outcomes.indices[at];
    }
    starts[state + 1] = count;
  }
  return { starts, indices: indices.subarray(0, count) };
}

/**
 * Where a state that lost a choice can now reach only a few others, nothing that enters those from outside can come
 * back (after Chatterjee and Henzinger 2011). Without this, a corridor would take a round for each of its rooms.
 */
function peelInto(inner: Uint8Array, process: Process, touched: number[], most: number): void {
  const { choiceStarts, outcomes } = process;
  const [entrances, owners] = [entrancesOf(process), ownersOf(process)];
  const [seenIn, found] = [new Int32Array(sizeOf(process)), new Int32Array(most + 1)];
  /** The size of the set that was last cut off with each state in it. Only a smaller one is news. */
  const cutOff = new Int32Array(seenIn.length).fill(most + 1);
  for (let search = 1; touched.length > 0; search++) {
    const root = touched.pop() as number;
    const limit = cutOff[root] - 1;
    let count = 1;
    found[0] = root;
    seenIn[root] = search;
    for (let place = 0; place < count && count <= limit; place++) {
      for (
        let choice = choiceStarts[found[place]];
        choice < choiceStarts[found[place] + 1] && count <= limit;
        choice++
      ) {
        for (
          let at = outcomes.starts[choice];
          inner[choice] && at < outcomes.starts[choice + 1] && count <= limit;
          at++
        ) {
          if (seenIn[outcomes.indices[at]] === search) continue;
          seenIn[outcomes.indices[at]] = search;
          found[count++] = outcomes.indices[at];
        }
      }
    }
    for (let place = 0; count <= limit && place < count; place++) {
      cutOff[found[place]] = count;
      for (let at = entrances.starts[found[place]]; at < entrances.starts[found[place] + 1]; at++) {
        const choice = entrances.choices[at];
        if (!inner[choice] || seenIn[owners[choice]] === search) continue;
        inner[choice] = 0;
        touched.push(owners[choice]);
      }
    }
  }
}
