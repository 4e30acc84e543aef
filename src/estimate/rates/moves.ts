import { InputError } from "../../core/errors.js";
import { type Labels, labelOf, type State, selectOne } from "../../core/labels.js";
import { badValue } from "../../core/options.js";
import { quote } from "../../core/words.js";
import type { Spells } from "./spells.js";

export type Pair = readonly [from: State, to: State];

/** The moves that have a rate, by their first state and then their second. */
export interface Moves {
  states: Labels;
  from: Int32Array;
  to: Int32Array;
  /** Those out of state `s` are from `starts[s]` up to `starts[s + 1]`. */
  starts: Int32Array;
  /** 1 for each state that is entered at the very time of its row. */
  isDeath: Uint8Array;
}

/** The moves in `allow`, or else each change that was seen. */
export function movesOf(spells: Spells, allow: readonly Pair[] | undefined, isDeath: Uint8Array): Moves {
  const { states } = spells;
  const keys = new Set<number>();
  const put = (from: number, to: number) => from !== to && to < states.size && keys.add(from * states.size + to);
  if (allow) for (const [from, to] of indicesOf(states, allow, "allow")) put(from, to);
  else for (let spell = 0; spell < spells.from.length; spell++) put(spells.from[spell], spells.to[spell]);
  const sorted = Float64Array.from(keys).sort();
  const from = Int32Array.from(sorted, (key) => Math.floor(key / states.size));
  const starts = new Int32Array(states.size + 1);
  for (const state of from) starts[state + 1]++;
  for (let state = 0; state < states.size; state++) starts[state + 1] += starts[state];
  return { states, from, to: Int32Array.from(sorted, (key) => key % states.size), starts, isDeath };
}

export function indicesOf(states: Labels, pairs: readonly Pair[], option: string): number[][] {
  if (!Array.isArray(pairs) || !pairs.every((pair) => Array.isArray(pair) && pair.length === 2)) {
    throw badValue(pairs, option, "a list of moves such as [from, to]");
  }
  return pairs.map((pair: Pair) => pair.map((state) => selectOne(states, state, option)));
}

/** The index of a move, or -1. */
export function findMove({ to, starts }: Moves, from: number, target: number): number {
  for (let move = starts[from]; move < starts[from + 1]; move++) if (to[move] === target) return move;
  return -1;
}

export function canLeave({ starts }: Moves, state: number): boolean {
  return starts[state] < starts[state + 1];
}

export function moveInWords({ states, from, to }: Pick<Moves, "states" | "from" | "to">, move: number): string {
  return `from ${quote(labelOf(states, from[move]))} to ${quote(labelOf(states, to[move]))}`;
}

/** How often each move was made, and the time in each state. */
export interface Exposure {
  counts: Float64Array;
  times: Float64Array;
}

/**
 * Exact for exact histories. Between visits it is a guess to start from: each change took the shortest way, and the
 * states on it shared the time. Refuses a spell that the moves cannot explain; `whose` names its history.
 */
export function exposureOf(
  spells: Spells,
  moves: Moves,
  exactTimes: boolean,
  whose: (spell: number) => string,
): Exposure {
  const { size } = spells.states;
  const [counts, times] = [new Float64Array(moves.to.length), new Float64Array(size)];
  const ways: Int32Array[] = [];
  const way: number[] = [];
  for (let spell = 0; spell < spells.from.length; spell++) {
    const [from, span, weight] = [spells.from[spell], spells.spans[spell], spells.weights[spell]];
    const to = spells.to[spell] === size ? from : spells.to[spell];
    const refuse = (cause: string, mend: string) =>
      new InputError("bad-shape", `${whose(spell)} goes ${moveInWords(spells, spell)}, ${cause}.`, mend);
    if (from !== to && moves.isDeath[from]) throw refuse("which is after `death`", "Check its times and states.");
    const isDirect = exactTimes || (span === 0 && moves.isDeath[to] === 1);
    if (from !== to && span === 0 && !isDirect) throw refuse("in no time", "Mend the times, or give `exactTimes`.");
    way.length = 0;
    if (!isDirect) ways[from] ??= shortestWays(moves, from);
    for (let state = to; state !== from; state = moves.from[way[way.length - 1]]) {
      if (way.push(isDirect ? findMove(moves, from, to) : ways[from][state]) && way[way.length - 1] >= 0) continue;
      throw refuse(`which \`allow\` ${isDirect ? "lacks" : "gives no way to do"}`, "Add the move, or mend the data.");
    }
    const stays = from === to || (!exactTimes && canLeave(moves, to));
    const share = (weight * span) / (way.length + Number(stays));
    if (stays) times[to] += share;
    for (const move of way) {
      counts[move] += weight;
      times[moves.from[move]] += share;
    }
  }
  return { counts, times };
}

/** For each state, the last move of a shortest way to it from `start`, or -1. */
function shortestWays({ states, to, starts }: Moves, start: number): Int32Array {
  const last = new Int32Array(states.size).fill(-1);
  const queue = [start];
  for (const state of queue) {
    for (let move = starts[state]; move < starts[state + 1]; move++) {
      if (last[to[move]] >= 0 || to[move] === start) continue;
      last[to[move]] = move;
      queue.push(to[move]);
    }
  }
  return last;
}
