import { cached } from "../core/cache.js";
import type { Components } from "../graph/components.js";
import { groupCount, groupsWhere, type Partition, partitionBy } from "../graph/graph.js";
import { type Periods, periodsOf } from "../graph/period.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { componentsOf, graphOf } from "../linalg/pattern.js";
import type { System } from "../linalg/solver/system.js";
import { type Chain, fieldOf, stepProbability } from "./model.js";
import { networkOf } from "./network.js";

/** The communicating classes of a chain's network, from its graph alone: no threshold is involved. */
export interface Structure {
  /** Every move between two classes leads to the earlier one. */
  classes: Components;
  /** 1 for each class that the chain cannot leave. */
  isClosed: Uint8Array;
  /** The closed classes, in the order of their first states. */
  closed: Partition;
}

export const structureOf = cached((chain: Chain<Scalar>): Structure => {
  const network = networkOf(chain);
  const classes = componentsOf(network);
  const { componentOf } = classes;
  const isClosed = new Uint8Array(groupCount(classes)).fill(1);
  if (isClosed.length === 1) return { classes, isClosed, closed: classes };

  const { starts, indices } = graphOf(network);
  for (let state = 0; state < network.rows; state++) {
    for (let move = starts[state]; move < starts[state + 1]; move++) {
      if (componentOf[indices[move]] !== componentOf[state]) isClosed[componentOf[state]] = 0;
    }
  }
  const rank = new Int32Array(isClosed.length).fill(-1);
  let count = 0;
  for (const each of componentOf) if (isClosed[each] && rank[each] < 0) rank[each] = count++;
  const closed = partitionBy(
    componentOf.map((each) => rank[each]),
    count,
  );
  return { classes, isClosed, closed };
});

/** The period of each class of `structureOf`, and each state's cyclic class. For discrete time. */
export const cyclesOf = cached((chain: Chain<Scalar>): Periods => {
  const { sign } = fieldOf(chain);
  const { size } = chain.states;
  const hasLoop = (state: number) => state < size && sign(stepProbability(chain, state, state)) > 0;
  return periodsOf(() => graphOf(networkOf(chain)), structureOf(chain).classes, hasLoop, size);
});

/** The system of the states outside the closed classes. */
export function transientSystem<N extends Scalar>(chain: Chain<N>): System<N> {
  const { classes, isClosed } = structureOf(chain);
  return { moves: networkOf(chain), blocks: groupsWhere(classes, (group) => !isClosed[group]) };
}
