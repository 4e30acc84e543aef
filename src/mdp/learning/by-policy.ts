// Methods that follow the gradient of a softmax policy. See Sutton and Barto (2018), chapter 13.
import { Agent, Episode } from "./agent.js";
import { END } from "./world.js";

/** The spread of a state's advantages is taken over about this many visits. */
const SPREAD_VISITS = 1000;
const FADING = 0.02;

/** `worth` holds the preferences. Advantages are divided by their usual size, so that no setting depends on the rewards' unit. */
export abstract class Softmax extends Agent {
  /** The probability of each choice, in the states that were visited. */
  chances = new Float64Array(0);
  protected baseline = new Float64Array(0);
  private visits = new Float64Array(0);
  private squares = new Float64Array(0);

  /** Here exploration is the weight of the policy's entropy, which keeps it from settling before it knows. */
  override anneal(done: number): void {
    this.exploration = this.tuning.exploration ?? 0.02 * (1 - done) ** 2 + 0.5 * Math.max(0, 1 - 4 * done) ** 2;
  }

  override choose(state: number): number {
    const { chances } = this;
    const first = this.world.choiceStarts[state];
    const last = this.world.choiceStarts[state + 1] - 1;
    let left = this.random.uniform();
    if (this.visits[state] === 0) return first + ((left * (last + 1 - first)) | 0);
    let choice = first;
    for (; choice < last && left >= chances[choice]; choice++) left -= chances[choice];
    return choice;
  }

  override values(): Float64Array {
    return this.baseline.slice(0, this.world.size);
  }

  /** Learns from a `target` for the worth of a choice. */
  protected nudge(state: number, chosen: number, target: number): void {
    const { worth, chances, baseline, squares } = this;
    const first = this.world.choiceStarts[state];
    const end = this.world.choiceStarts[state + 1];
    const visits = ++this.visits[state];
    if (visits === 1) chances.fill(1 / (end - first), first, end);
    const advantage = target - baseline[state];
    baseline[state] += (this.memory / (this.memory + visits - 1)) * advantage;
    squares[state] += (advantage * advantage - squares[state]) / Math.min(visits, SPREAD_VISITS);
    let mean = 0;
    for (let choice = first; choice < end; choice++) mean += chances[choice] * worth[choice];
    const pull =
      (advantage === 0 ? 0 : advantage / Math.sqrt(squares[state])) - this.exploration * (worth[chosen] - mean);
    const rate = this.tuning.learningRate ?? Math.min(0.05, 5 / Math.sqrt(visits));
    const step = rate * pull;
    // The gradient cannot revive a choice that is no longer made, so all preferences also fade a little.
    const fading = FADING * rate * this.exploration;
    worth[chosen] += step;
    let most = -Infinity;
    for (let choice = first; choice < end; choice++) {
      worth[choice] -= step * chances[choice] + fading * worth[choice];
      if (worth[choice] > most) most = worth[choice];
    }
    let total = 0;
    for (let choice = first; choice < end; choice++) {
      chances[choice] = worth[choice] === most ? 1 : Math.exp(worth[choice] - most);
      total += chances[choice];
    }
    for (let choice = first; choice < end; choice++) chances[choice] /= total;
  }
}

/** The target is the whole return, and the baseline its running mean (Williams 1992). */
export class Reinforce extends Softmax {
  private readonly episode = new Episode();

  learn(state: number, choice: number, reward: number): void {
    this.episode.add(state, choice, reward);
  }

  override finish(last: number): void {
    const rest = last === END ? 0 : this.baseline[last];
    this.episode.unwind(this.discount, rest, (state, choice, total) => this.nudge(state, choice, total));
  }
}

/** The target is the reward and the critic's value of the next state. */
export class ActorCritic extends Softmax {
  /** News reaches the critic one step at a time, so the actor must stay open for longer. */
  override anneal(done: number): void {
    this.exploration = this.tuning.exploration ?? 0.5 * (1 - done) ** 2;
  }

  learn(state: number, choice: number, reward: number, next: number): void {
    this.nudge(state, choice, reward + (next === END ? 0 : this.discount * this.baseline[next]));
  }
}
