// Methods that learn the worth of each choice. See Sutton and Barto (2018), chapters 5, 6 and 12.
import { Agent, Episode } from "./agent.js";
import { END } from "./world.js";

/** Moves toward the reward and the best that is believed of the next state (Watkins 1989). */
export class QLearning extends Agent {
  learn(_state: number, choice: number, reward: number, next: number): void {
    const { worth } = this;
    worth[choice] +=
      this.rate(this.tries[choice]) * (reward + this.discount * this.largest(worth, next) - worth[choice]);
  }
}

/** One table picks the next action and the other values it, so that luck is not taken for worth (van Hasselt 2010). */
export class DoubleQ extends Agent {
  private left = new Float64Array(0);
  private right = new Float64Array(0);

  learn(_state: number, choice: number, reward: number, next: number): void {
    const isLeft = this.random.uniform() < 0.5;
    const own = isLeft ? this.left : this.right;
    const other = isLeft ? this.right : this.left;
    let ahead = 0;
    if (next !== END) {
      let best = this.world.choiceStarts[next];
      for (let each = best + 1, end = this.world.choiceStarts[next + 1]; each < end; each++)
        if (own[each] > own[best]) best = each;
      ahead = other[best];
    }
    own[choice] += this.rate((this.tries[choice] + 1) / 2) * (reward + this.discount * ahead - own[choice]);
    this.worth[choice] = (own[choice] + other[choice]) / 2;
  }
}

/** These learn the worth of what they do, so they must give up exploring to find the best. */
abstract class OnPolicy extends Agent {
  /** It stops falling before halfway. While it falls all values rise, and those of rare choices lag behind. */
  override anneal(done: number): void {
    this.exploration = this.tuning.exploration ?? Math.max(0.06, Math.min(1, 0.025 / (done + 0.01)));
  }
}

/** Moves toward the reward and the worth of the choice that really follows. */
export class Sarsa extends OnPolicy {
  learn(_state: number, choice: number, reward: number, _next: number, nextChoice: number): void {
    const { worth } = this;
    const ahead = nextChoice === END ? 0 : worth[nextChoice];
    worth[choice] += this.rate(this.tries[choice]) * (reward + this.discount * ahead - worth[choice]);
  }
}

/** A trace is dropped when it falls below the first, or is older than the second. */
const [FAINTEST, OLDEST] = [0.01, 256];

/** Sarsa(λ): each surprise also goes to the choices before, by replacing traces. */
export class TdLambda extends OnPolicy {
  private readonly fading = this.discount * (this.tuning.lambda ?? 0.5);
  private readonly recent = new Array<number>(OLDEST).fill(0);
  /** When each choice was last made. */
  private madeAt = new Float64Array(0);
  private time = 0;
  private length = 0;

  learn(_state: number, choice: number, reward: number, _next: number, nextChoice: number): void {
    const { worth, recent, madeAt } = this;
    const surprise = reward + this.discount * (nextChoice === END ? 0 : worth[nextChoice]) - worth[choice];
    madeAt[choice] = ++this.time;
    recent[this.time & (OLDEST - 1)] = choice;
    if (this.length < OLDEST) this.length++;
    for (let age = 0, trace = 1; age < this.length && trace >= FAINTEST; age++, trace *= this.fading) {
      const past = recent[(this.time - age) & (OLDEST - 1)];
      if (madeAt[past] === this.time - age) worth[past] += this.rate(this.tries[past]) * trace * surprise;
    }
  }

  override finish(): void {
    this.length = 0;
  }
}

/** Moves toward the whole return of every visit. An episode that is cut short ends on the current estimate. */
export class MonteCarlo extends OnPolicy {
  private readonly episode = new Episode();
  private weights = new Float64Array(0);
  private weight = 1;

  /** Later returns count for more, by the clock and not by visits, or a choice out of favour would keep its stale worth. */
  override anneal(done: number): void {
    super.anneal(done);
    this.weight = (done + 0.001) ** 4;
  }

  learn(state: number, choice: number, reward: number): void {
    this.episode.add(state, choice, reward);
  }

  override finish(_state: number, last: number): void {
    const { worth, weights, weight } = this;
    this.episode.unwind(this.discount, last === END ? 0 : worth[last], (_, choice, total) => {
      weights[choice] += weight;
      worth[choice] += (this.tuning.learningRate ?? weight / weights[choice]) * (total - worth[choice]);
    });
  }
}
