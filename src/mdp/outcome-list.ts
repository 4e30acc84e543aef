import { badEntry, type Draft, type Rounding } from "../chain/draft.js";
import { EntryList, widened } from "../chain/entry-list.js";
import { bestFit } from "../chain/sums.js";
import { tidy } from "../chain/tidy.js";
import { ROUNDOFF } from "../core/accuracy.js";
import { InputError } from "../core/errors.js";
import { type Labels, labelOf } from "../core/labels.js";
import { counted, quote } from "../core/words.js";
import { partitionBy } from "../graph/graph.js";
import { doubles } from "../linalg/arithmetic.js";
import type { Sparse } from "../linalg/matrix.js";
import { bucketed } from "../linalg/rearrange.js";
import type { Mdp } from "./model.js";

export interface MdpOptions {
  /** The rewards are costs, to be kept low. */
  costs?: boolean;
  /** The probabilities are weights or counts, to be divided by their sum for each state and action. */
  normalize?: boolean;
}

/** Labels, and if the outcomes were added under other numbers, the place of each such number. */
export interface Placed {
  labels: Labels;
  places?: Int32Array;
}

interface Finishing extends MdpOptions {
  /** The numbers come from a program, so they were not rounded for print. */
  unrounded?: boolean;
}

/** The outcomes of a decision process as they are read, in any order. Every builder and reader ends here. */
export class OutcomeList {
  /** A run is a stretch of outcomes with one state and one action. */
  readonly runStates: number[] = [];
  private readonly runActions: number[] = [];
  private readonly runLines: (number | undefined)[] = [];
  private readonly entries: EntryList<number>;
  private rewards = new Float64Array(8);

  constructor(expected?: number) {
    this.entries = new EntryList(doubles, expected);
  }

  /** `probability` is read as `readAmount` does. `line` is named in errors. */
  add(state: number, action: number, next: number, probability: unknown, reward: number, line?: number): void {
    const { entries, runStates, runActions } = this;
    let run = runStates.length - 1;
    if (run < 0 || runStates[run] !== state || runActions[run] !== action) {
      run = runStates.push(state) - 1;
      runActions.push(action);
      this.runLines.push(line);
    }
    const at = entries.count;
    const chance = entries.add(run, next, probability);
    if (chance < 0) throw new InputError("bad-number", `The probability ${chance} is negative.`, "Give 0 or more.");
    if (!Number.isFinite(reward)) throw badEntry(reward);
    if (at === this.rewards.length) this.rewards = widened(this.rewards, entries.rows.length + 8);
    this.rewards[at] = reward;
  }

  /** With the model comes what each choice's numbers summed to, which for counts is how often it was seen. */
  finish(states: Placed, actions: Placed, options: Finishing): { model: Mdp; sums: Float64Array; notes: string[] } {
    if (this.runStates.length === 0)
      throw new InputError("bad-shape", "No state has an action.", "Give at least one state, action and next state.");
    const { size } = states.labels;
    const { choiceStarts, actionOf, choiceOfRun } = this.choices(states, actions);
    const { entries } = this;
    entries.renumber(choiceOfRun, states.places ?? new Int32Array(size).map((_, state) => state));
    const grouped = (values: Float64Array) =>
      bucketed(actionOf.length, size, entries.rows, entries.columns, values.subarray(0, entries.count)) as Sparse;
    const [written, earned] = [grouped(entries.values), grouped(this.rewards)];

    const rounding = (): Rounding =>
      (options.unrounded ? new EntryList(doubles) : entries).rounding(Math.max(size, actionOf.length));
    const draft: Draft = { states: { size: actionOf.length }, matrix: written, layout: "edges", rounding };
    const { sums, target, missed, firstMissed, rounded } = bestFit(
      draft,
      written,
      ["rows"],
      options.normalize ? [1] : [1, 100],
    );
    const faulty = missed > 0 && !options.normalize ? firstMissed : sums.indexOf(0);
    if (faulty >= 0) {
      const state = labelOf(
        states.labels,
        choiceStarts.findLastIndex((start) => start <= faulty),
      );
      const choice = `action ${quote(labelOf(actions.labels, actionOf[faulty]))} in state ${quote(state)}`;
      const others = missed > 1 && sums[faulty] > 0 ? ` ${counted(missed - 1, "other is", "others are")} off too.` : "";
      throw new InputError(
        "bad-sum",
        `The outcomes of ${choice} sum to ${Number(sums[faulty].toPrecision(14))}, not ${target}.${others}`,
        sums[faulty] > 0
          ? "Mend them, or give `normalize` to divide them by their sum."
          : "Give it an outcome, or leave it out.",
        { line: this.runLines[choiceOfRun.indexOf(faulty)] },
      );
    }
    const notes: string[] = [];
    if (target === 100) notes.push("Read the probabilities as percentages.");
    if (rounded > 0 && !options.normalize)
      notes.push(`Divided the outcomes of ${counted(rounded, "action")} by their sum, which was off by rounding.`);
    const numbers = averaged(written, earned.values, sums);
    const model = { states: states.labels, actions: actions.labels, choiceStarts, actionOf, ...numbers };
    return { model: { ...model, costs: Boolean(options.costs) }, sums, notes };
  }

  /** Two stable sorts put the runs in the order of their states, then of their actions. */
  private choices(states: Placed, actions: Placed) {
    const placed = (keys: number[], { places }: Placed) =>
      Int32Array.from(places ? keys.map((key) => places[key]) : keys);
    const [stateOf, actionAt] = [placed(this.runStates, states), placed(this.runActions, actions)];
    const byAction = partitionBy(actionAt, actions.labels.size).members;
    const { starts, members } = partitionBy(
      byAction.map((run) => stateOf[run]),
      states.labels.size,
    );
    const choiceStarts = new Int32Array(starts.length);
    const [actionOf, choiceOfRun] = [new Int32Array(members.length), new Int32Array(members.length)];
    let count = 0;
    for (let state = 0; state < states.labels.size; state++) {
      for (let at = starts[state]; at < starts[state + 1]; at++) {
        const run = byAction[members[at]];
        if (at === starts[state] || actionOf[count - 1] !== actionAt[run]) actionOf[count++] = actionAt[run];
        choiceOfRun[run] = count - 1;
      }
      choiceStarts[state + 1] = count;
    }
    return { choiceStarts, actionOf: actionOf.slice(0, count), choiceOfRun };
  }
}

/** Divides each row by its sum, takes its expected reward, and joins the outcomes that lead to one state. */
function averaged(written: Sparse, earned: Float64Array, sums: Float64Array) {
  const { rows, starts, indices, values } = written;
  const rewards = new Float64Array(rows);
  let varies = false;
  for (let choice = 0; choice < rows; choice++) {
    const [first, end] = [starts[choice], starts[choice + 1]];
    let [mean, gross, isConstant] = [0, 0, true];
    for (let at = first; at < end; at++) {
      if (Math.abs(sums[choice] - 1) > 4 * ROUNDOFF) values[at] /= sums[choice];
      mean += values[at] * earned[at];
      gross += values[at] * Math.abs(earned[at]);
      isConstant &&= earned[at] === earned[first];
    }
    // A fair bet must earn exactly 0, or repeating it for ever would seem to pay.
    const isFair = Math.abs(mean) <= (end - first + 2) * ROUNDOFF * gross;
    rewards[choice] = isConstant ? earned[first] : isFair ? 0 : mean;
    varies ||= !isConstant;
  }
  if (!varies) return { outcomes: tidy(written), rewards };

  const outcomes = tidy({ ...written, starts: starts.slice(), indices: indices.slice(), values: values.slice() });
  const outcomeRewards = new Float64Array(outcomes.values.length);
  const placeOf = new Int32Array(written.columns);
  for (let choice = 0; choice < rows; choice++) {
    for (let at = outcomes.starts[choice]; at < outcomes.starts[choice + 1]; at++) placeOf[outcomes.indices[at]] = at;
    for (let at = starts[choice]; at < starts[choice + 1]; at++) {
      const place = placeOf[indices[at]];
      if (values[at] > 0) outcomeRewards[place] += (values[at] / outcomes.values[place]) * earned[at];
    }
  }
  return { outcomes, rewards, outcomeRewards };
}
