import { assert } from "../../core/errors.js";
import { withSolver } from "../../linalg/solver/solve.js";
import { logSumExp } from "../../stats/summary.js";
import { magnitudeOf, type Process, sizeOf } from "../model.js";
import { policySystem, solveSigned } from "./policy-system.js";

const MOST_ROUNDS = 200;

/**
 * The policy of greatest reward plus causal entropy (Ziebart 2010), and how likely it makes given choices. Entropy is
 * counted against the uniform policy, so that a state is worth no more for having many actions, nor an end less.
 */
export class SoftPolicy {
  /** The probability of each choice. */
  readonly chances: Float64Array;
  private readonly logs: Float64Array;
  /** Kept from one call to the next, as rewards change little. */
  private readonly value: Float64Array;

  constructor(
    private readonly process: Process,
    private readonly discount: number,
  ) {
    [this.chances, this.logs] = [new Float64Array(process.outcomes.rows), new Float64Array(process.outcomes.rows)];
    this.value = new Float64Array(sizeOf(process));
  }

  /** The log-likelihood of making each choice `counts` times, and its derivative by each choice's reward. */
  likelihood(rewards: Float64Array, counts: Float64Array): { logLikelihood: number; slopes: Float64Array } {
    const { process, discount, chances, value } = this;
    const { choiceStarts, outcomes } = process;
    // Soft policy iteration is Newton's method, and converges from anywhere.
    for (let round = 0; ; round++) {
      const residual = this.backUp(rewards);
      if (magnitudeOf(residual) <= 1e-13 * (1 + magnitudeOf(value))) break;
      assert(round < MOST_ROUNDS, "soft policy iteration converges");
      const { x } = withSolver(policySystem(process, chances, discount), {}, (solver) =>
        solveSigned(solver, "right", residual),
      );
      for (let state = 0; state < value.length; state++) value[state] += x[state];
    }
    // A reward counts where a choice was made more often than the policy would, and wherever that leads.
    const [slopes, source] = [new Float64Array(counts.length), new Float64Array(value.length)];
    let [logLikelihood, total] = [0, 0];
    for (let state = 0; state < value.length; state++) {
      let visits = 0;
      for (let choice = choiceStarts[state]; choice < choiceStarts[state + 1]; choice++) visits += counts[choice];
      for (let choice = choiceStarts[state]; visits > 0 && choice < choiceStarts[state + 1]; choice++) {
        logLikelihood += counts[choice] * this.logs[choice];
        slopes[choice] = counts[choice] - visits * chances[choice];
        for (let at = outcomes.starts[choice]; at < outcomes.starts[choice + 1]; at++)
          source[outcomes.indices[at]] += discount * outcomes.values[at] * slopes[choice];
      }
      total += visits;
    }
    const flow = source.map((each) => each / total);
    const { x } = withSolver(policySystem(process, chances, discount), {}, (solver) =>
      solveSigned(solver, "left", flow),
    );
    for (let state = 0, choice = 0; state < value.length; state++)
      for (; choice < choiceStarts[state + 1]; choice++) slopes[choice] += total * x[state] * chances[choice];
    return { logLikelihood, slopes };
  }

  /** Sets the policy for the current value, and gives how far each state's value is from what that makes it. */
  private backUp(rewards: Float64Array): Float64Array {
    const { value, logs, discount } = this;
    const { choiceStarts, outcomes } = this.process;
    return value.map((here, state) => {
      const [first, end] = [choiceStarts[state], choiceStarts[state + 1]];
      for (let choice = first; choice < end; choice++) {
        let ahead = 0;
        for (let at = outcomes.starts[choice]; at < outcomes.starts[choice + 1]; at++)
          ahead += outcomes.values[at] * (value[outcomes.indices[at]] - here);
        logs[choice] = rewards[choice] + discount * ahead - (1 - discount) * here;
      }
      if (first === end) return 0;
      const total = logSumExp(logs, first, end);
      for (let choice = first; choice < end; choice++) {
        logs[choice] -= total;
        this.chances[choice] = Math.exp(logs[choice]);
      }
      return total - Math.log(end - first);
    });
  }
}
