import type { Chain } from "../chain/model.js";
import { networkOf } from "../chain/network.js";
import { InputError } from "../core/errors.js";
import { grouped } from "../core/words.js";
import { countEntries, forEachInRow } from "../linalg/matrix.js";
import type { Random } from "../random/generator.js";

/** Moves of single copies, for one draw: some seconds. To drop only the slow draws would bias the rest, so all fail. */
export const MOST_MOVES = 2 ** 27;

/** A copy of a finite chain in each state of its closed class. */
export class Copies {
  /** Where they met. */
  outcome = 0;
  private readonly starts: Int32Array;
  private readonly targets: Int32Array;
  /** Along each row, the chance of its entries so far. */
  private readonly totals: Float64Array;
  /** For each copy, its state, or for one that has joined another, minus that one's number and 1. */
  private readonly places: Int32Array;
  private readonly live: Int32Array;
  /** For each state, the last step at which a copy came there, and which. */
  private readonly visited: Float64Array;
  private readonly visitor: Int32Array;
  private clock = 0;
  private moves = 0;

  constructor(
    private readonly chain: Chain,
    private readonly members: Int32Array,
    private readonly isPeriodic: boolean,
    private readonly random: Random,
  ) {
    const network = networkOf(chain);
    const room = countEntries(network) + network.rows;
    [this.starts, this.targets, this.totals] = [
      new Int32Array(network.rows + 1),
      new Int32Array(room),
      new Float64Array(room),
    ];
    for (let state = 0, at = 0; state < network.rows; this.starts[++state] = at) {
      let [total, stay] = [0, chain.stay?.[state] ?? 0];
      const put = (target: number, chance: number) => {
        total += chance;
        if (chance > 0) [this.targets[at], this.totals[at++]] = [target, total];
      };
      // In the order of the states, a shared number keeps the copies of a walk on a line in order.
      forEachInRow(network, state, (target, chance) => {
        if (target > state && stay > 0) {
          put(state, stay);
          stay = 0;
        }
        put(target, chance);
      });
      put(state, stay);
    }
    [this.places, this.live] = [new Int32Array(members.length), new Int32Array(members.length)];
    [this.visited, this.visitor] = [new Float64Array(network.rows), new Int32Array(network.rows)];
  }

  /** Goes back by ever longer stretches, and returns how far. Only the map from each stretch's start to time 0 is kept. */
  meet(onStretch: () => void): number {
    const { members, places } = this;
    const fate = new Int32Array(this.chain.states.size);
    for (const state of members) fate[state] = state;
    this.moves = 0;
    let steps = 0;
    for (; members.some((state) => fate[state] !== fate[members[0]]); steps = 2 * steps + 1) {
      onStretch();
      this.run(steps + 1);
      // A copy only ever joins one with a lower number.
      for (let copy = 0; copy < places.length; copy++)
        places[copy] = places[copy] < 0 ? places[-places[copy] - 1] : fate[places[copy]];
      for (let copy = 0; copy < places.length; copy++) fate[members[copy]] = places[copy];
    }
    this.outcome = fate[members[0]];
    return steps;
  }

  /**
   * In half the steps the copies share one number, which brings them together fast. In the others each draws its own,
   * so that they meet in any chain. A periodic chain then also rests half the time, which keeps its distribution.
   */
  private run(steps: number): void {
    const { places, live, visited, visitor, random } = this;
    const { size } = this.chain.states;
    places.set(this.members);
    let count = places.length;
    for (let copy = 0; copy < count; copy++) live[copy] = copy;
    for (let step = 0; step < steps; step++) {
      const shared = random.uniform() < 0.5 ? random.uniform() : 0;
      const afterRestart = this.chain.restart ? this.next(size, random.uniform()) : 0;
      const clock = ++this.clock;
      let kept = 0;
      for (let at = 0; at < count; at++) {
        const copy = live[at];
        const rests = !shared && this.isPeriodic && random.uniform() < 0.5;
        let state = rests ? places[copy] : this.next(places[copy], shared || random.uniform());
        if (state === size) state = afterRestart;
        if (visited[state] === clock) places[copy] = -visitor[state] - 1;
        else {
          visited[state] = clock;
          visitor[state] = live[kept++] = copy;
          places[copy] = state;
        }
      }
      this.moves += count;
      count = kept;
      if (this.moves > MOST_MOVES) throw neverMet("The chain mixes too slowly: solve for its stationary distribution.");
    }
  }

  private next(state: number, uniform: number): number {
    const { starts, totals } = this;
    let [low, high] = [starts[state], starts[state + 1] - 1];
    const level = uniform * totals[high];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (totals[middle] < level) low = middle + 1;
      else high = middle;
    }
    return this.targets[low];
  }
}

export function neverMet(mend: string): InputError {
  return new InputError("too-large", `The copies of the chain had not met after ${grouped(MOST_MOVES)} moves.`, mend);
}
