// Methods that count what followed each choice, and plan with that.
import type { Sparse } from "../../linalg/matrix.js";
import { magnitudeOf } from "../model.js";
import { bestValue } from "../solver/prove.js";
import { Agent } from "./agent.js";
import { END } from "./world.js";

abstract class Counting extends Agent {
  protected meanRewards = new Float64Array(0);
  /** For each choice that was tried, the states that followed and how often, in turn. */
  protected readonly seen: number[][] = [];
  /** Each choice's place in `seen`, from 1. */
  protected placeOf = new Int32Array(0);
  protected readonly known: number[] = [];

  protected count(choice: number, reward: number, next: number): void {
    if (this.placeOf[choice] === 0) {
      this.placeOf[choice] = this.seen.push([]);
      this.known.push(choice);
    }
    this.meanRewards[choice] += (reward - this.meanRewards[choice]) / this.tries[choice];
    if (next === END) return;
    const seen = this.seen[this.placeOf[choice] - 1];
    let at = 0;
    while (at < seen.length && seen[at] !== next) at += 2;
    if (at === seen.length) seen.push(next, 1);
    else seen[at + 1]++;
  }
}

/** After each real step, updates that choice and a few remembered ones from all that followed them (Sutton 1990). */
export class DynaQ extends Counting {
  private readonly planning = this.tuning.planning ?? 5;

  learn(_state: number, choice: number, reward: number, next: number): void {
    this.count(choice, reward, next);
    this.update(choice);
    for (let left = this.planning; left > 0; left--) this.update(this.known[this.random.below(this.known.length)]);
  }

  private update(choice: number): void {
    const { worth } = this;
    const seen = this.seen[this.placeOf[choice] - 1];
    let ahead = 0;
    for (let at = 0; at < seen.length; at += 2) ahead += seen[at + 1] * this.largest(worth, seen[at]);
    const target = this.meanRewards[choice] + (this.discount * ahead) / this.tries[choice];
    worth[choice] += (this.tuning.learningRate ?? 1) * (target - worth[choice]);
  }
}

/** A plan is made again when the steps have grown by this share. */
const GROWTH = 1.25;
/** An estimate may hold a loop that pays, which needs some discount. */
const LARGEST_DISCOUNT = 1 - 1e-6;

/** Solves the estimated process. To explore, it follows a plan with a bonus for what was seldom tried (Strehl and Littman 2008). */
export class Planner extends Counting {
  private steps = 0;
  private due = 16;
  private plain: { steps: number; worth: Float64Array } | undefined;

  learn(_state: number, choice: number, reward: number, next: number): void {
    this.count(choice, reward, next);
    if (++this.steps < this.due) return;
    this.due = GROWTH * this.steps;
    this.worth.set(this.plan(magnitudeOf(this.meanRewards) || 1));
  }

  override anneal(): void {
    this.exploration = this.tuning.exploration ?? 0.2;
  }

  override estimates(): Float64Array {
    if (this.plain?.steps !== this.steps) this.plain = { steps: this.steps, worth: this.plan(0) };
    return this.plain.worth;
  }

  /** The worth of each choice. One that was never tried stays put with the bonus; without a bonus, it is not open. */
  private plan(bonus: number): Float64Array {
    const { size, choiceStarts: all } = this.world;
    const choiceStarts = new Int32Array(size + 2);
    const [starts, indices, values, rewards, origin]: number[][] = [[0], [], [], [], []];
    for (let state = 0; state < size; state++) {
      for (let choice = all[state]; choice < all[state + 1]; choice++) {
        const tries = this.tries[choice];
        if (tries === 0 && bonus === 0) continue;
        const seen = this.seen[this.placeOf[choice] - 1] ?? [];
        let ended = tries;
        for (let at = 0; at < seen.length; ended -= seen[at + 1], at += 2) {
          indices.push(seen[at]);
          values.push(seen[at + 1] / tries);
        }
        if (ended > 0) {
          indices.push(size);
          values.push(ended / tries);
        }
        starts.push(indices.length);
        rewards.push(this.meanRewards[choice] + bonus * (tries > 0 ? 1 / Math.sqrt(tries) : 2));
        origin.push(choice);
      }
      choiceStarts.fill(rewards.length, state + 1, state + 3);
    }
    const entries = {
      starts: Int32Array.from(starts),
      indices: Int32Array.from(indices),
      values: Float64Array.from(values),
    };
    const outcomes: Sparse = { kind: "sparse", rows: rewards.length, columns: size + 1, ...entries };
    const discount = Math.min(this.discount, LARGEST_DISCOUNT);
    const found = bestValue({ choiceStarts, outcomes, rewards: Float64Array.from(rewards) }, discount, {
      aim: (size) => 1e-7 * size,
    });
    const worth = new Float64Array(this.capacity);
    for (let state = 0, row = 0; state < size; state++)
      for (; row < choiceStarts[state + 1]; row++)
        worth[origin[row]] = found.value[state] + (found.advantages as Float64Array)[row];
    return worth;
  }
}
