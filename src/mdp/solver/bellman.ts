import type { Arena } from "../../kernels/arena.js";
import { type Bands, expectWork, rowBands, runBands } from "../../kernels/bands.js";
import type { Doubles, Integers, Pointer } from "../../kernels/span.js";
import { blendInto } from "../../linalg/vectors.js";
import { type Choices, firstChoices, type Process, sizeOf } from "../model.js";

/** Over all states, the least and the largest advantage of the best action; the largest `|v|`; the actions changed. */
export interface Sweep {
  least: number;
  largest: number;
  size: number;
  changes: number;
}

/** Rewards in twice the precision: `rewards + lows` is within `slack` of the true one. */
export interface Shaped {
  rewards: Doubles;
  lows: Doubles;
  slack: Doubles;
}

/** A process in the kernels' memory, with the value and the policy that are being worked on. */
export class Bellman implements Shaped {
  readonly record: Pointer<"Decisions">;
  /** Where each state's outcomes start. */
  readonly entryStarts: Int32Array;
  readonly bands: Bands;
  readonly rewards: Doubles;
  readonly lows: Doubles;
  readonly slack: Doubles;
  readonly value: Doubles;
  readonly policy: Integers;
  readonly residual: Doubles;
  private readonly lower: Doubles;
  private readonly reports: Doubles;

  constructor(
    readonly arena: Arena,
    readonly process: Process,
    policy: Choices = firstChoices(process),
  ) {
    const { choiceStarts, outcomes, rewards } = process;
    const size = sizeOf(process);
    expectWork(100 * outcomes.values.length);
    this.entryStarts = new Int32Array(size + 1);
    for (let state = 0; state <= size; state++) this.entryStarts[state] = outcomes.starts[choiceStarts[state]];
    this.bands = rowBands(this.entryStarts);
    this.record = arena.record("Decisions", {
      choiceStarts: arena.copy(choiceStarts),
      starts: arena.copy(outcomes.starts),
      indices: arena.copy(outcomes.indices),
      chances: arena.copy(outcomes.values),
    });
    [this.rewards, this.policy] = [arena.copy(rewards), arena.copy(policy)];
    [this.lows, this.slack] = [arena.doubles(rewards.length), arena.doubles(rewards.length)];
    [this.value, this.residual, this.lower] = [arena.doubles(size), arena.doubles(size), arena.doubles(size)];
    this.reports = arena.doubles(4 * (this.bands.edges.length - 1));
  }

  /** Makes the policy greedy for the value, and leaves each state's largest advantage in `residual`. */
  improve(rewards: Doubles, discount: number): Sweep {
    const { record, value, policy, residual } = this;
    runBands("improvePolicy", this.bands, record, rewards, discount, value, policy, residual, this.reports);
    const sweep = { least: Infinity, largest: -Infinity, size: 0, changes: 0 };
    for (let at = 0, reports = this.reports.view(); at < reports.length; at += 4) {
      sweep.least = Math.min(sweep.least, reports[at]);
      sweep.largest = Math.max(sweep.largest, reports[at + 1]);
      sweep.size = Math.max(sweep.size, reports[at + 2]);
      sweep.changes += reports[at + 3];
    }
    return sweep;
  }

  /** A step of value iteration, after `improve`. */
  advance(share = 1): void {
    blendInto(this.value, share, this.residual, 1);
  }

  /**
   * Replaces rewards by their advantages under the value (Ng, Harada and Russell 1999). That lowers the worth of every
   * policy by just that value, so what is then left to find is its error.
   */
  shape(discount: number, { rewards, lows, slack }: Shaped = this): void {
    runBands("shapeRewards", this.bands, this.record, rewards, discount, this.value, lows, slack);
  }

  /** For each state, the least that the policy's reward can be, and the most that any can. Good until the next call. */
  bracket({ rewards, slack }: Shaped = this): { lower: Float64Array; upper: Float64Array } {
    runBands("bracketRewards", this.bands, this.record, rewards, slack, this.policy, this.lower, this.residual);
    return { lower: this.lower.view(), upper: this.residual.view() };
  }
}
