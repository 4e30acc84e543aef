import { placed } from "../chain/draft.js";
import { widened } from "../chain/entry-list.js";
import { InputError } from "../core/errors.js";
import { type Labels, labelsOf, type State, subset } from "../core/labels.js";
import { checkKeys } from "../core/options.js";
import type { Sequences } from "../core/sequences.js";
import { counted } from "../core/words.js";
import { Coder } from "../estimate/coder.js";
import { naturalOrder } from "../estimate/order.js";

/** A path through channels, and how those who took it fared. */
export interface Journey {
  /** The channels in order, as a list or as `a > b > c`. */
  path: string | readonly State[];
  conversions?: number;
  /** How many took the path and did not convert. */
  losses?: number;
  /** What its conversions were worth together. */
  value?: number;
}

/** Paths whose `values` are indices of `states`, the channels. None is empty, and somebody took each. */
export interface Journeys extends Sequences {
  states: Labels;
  conversions: Float64Array;
  losses: Float64Array;
  /** What each path's conversions were worth together. */
  worth?: Float64Array;
  notes: string[];
}

export function asJourneys(data: readonly Journey[] | Journeys): Journeys {
  if ((data as Journeys)?.conversions instanceof Float64Array) return data as Journeys;
  const mend = 'Give a list such as [{ path: "search > email", conversions: 2, losses: 9 }].';
  if (!Array.isArray(data)) throw new InputError("bad-shape", "These are not journeys.", mend);
  const [coder, builder] = [new Coder(), new JourneyBuilder()];
  const paths = data.map((journey: Journey, row) => {
    const path = typeof journey?.path === "string" ? journey.path.split(">") : journey?.path;
    if (!Array.isArray(path)) throw new InputError("bad-shape", "A journey has no path.", mend, { row: row + 1 });
    for (const channel of path) coder.add(String(channel ?? ""));
    return path.length;
  });
  const { labels, codes } = coder.finish();
  let at = 0;
  for (const [row, journey] of (data as Journey[]).entries()) {
    for (const end = at + paths[row]; at < end; at++) if (codes[at] >= 0) builder.touch(codes[at]);
    try {
      checkKeys("A journey of attribute", journey, ["path", "conversions", "losses", "value"]);
      builder.end(journey.conversions ?? 0, journey.losses ?? 0, journey.value);
    } catch (error) {
      throw placed(error, { row: row + 1 });
    }
  }
  return builder.finish(labels);
}

/** Gathers journeys touch by touch, and checks their numbers. */
export class JourneyBuilder {
  private touches = new Int32Array(64);
  private length = 0;
  private readonly ends: number[] = [];
  private readonly conversions: number[] = [];
  private readonly losses: number[] = [];
  private readonly worth: number[] = [];
  private hasWorth = false;
  private readonly untouched = { conversions: 0, losses: 0 };

  get isOpen(): boolean {
    return this.length > (this.ends.at(-1) ?? 0);
  }

  touch(channel: number): void {
    if (this.length === this.touches.length) this.touches = widened(this.touches, 2 * this.length);
    this.touches[this.length++] = channel;
  }

  end(conversions: number, losses: number, worth?: number): void {
    requireAmount(conversions, "number of conversions");
    requireAmount(losses, "number of losses");
    requireAmount(worth ?? 0, "value");
    if (worth && conversions === 0) {
      const mend = "Count its conversions, or set the value to 0.";
      throw new InputError("bad-number", `A journey has the value ${worth} and no conversion.`, mend);
    }
    this.hasWorth ||= worth !== undefined;
    if (!this.isOpen) {
      this.untouched.conversions += conversions;
      this.untouched.losses += losses;
    } else if (conversions + losses === 0) this.length = this.ends.at(-1) ?? 0;
    else {
      this.ends.push(this.length);
      this.conversions.push(conversions);
      this.losses.push(losses);
      this.worth.push(worth ?? 0);
    }
  }

  /** The channels are those of `labels` but for the `others`, in natural order. */
  finish(labels: Labels, others: ArrayLike<number> = [], notes: readonly string[] = []): Journeys {
    const dropped = new Set(Array.from(others));
    const channels = naturalOrder(labelsOf(labels)).filter((state) => !dropped.has(state));
    const places = new Int32Array(labels.size);
    for (const [place, state] of channels.entries()) places[state] = place;
    const values = this.touches.slice(0, this.length);
    for (let at = 0; at < values.length; at++) values[at] = places[values[at]];
    const { conversions, losses } = this.untouched;
    const lost = losses > 0 ? ` and ${counted(losses, "loss", "losses")}` : "";
    const untouched = `Left out ${counted(conversions, "conversion")}${lost} that followed no channel.`;
    return {
      states: subset(labels, channels),
      values,
      ends: Int32Array.from(this.ends),
      conversions: Float64Array.from(this.conversions),
      losses: Float64Array.from(this.losses),
      ...(this.hasWorth && { worth: Float64Array.from(this.worth) }),
      notes: [...notes, ...(conversions + losses > 0 ? [untouched] : [])],
    };
  }
}

function requireAmount(amount: number, what: string): void {
  if (typeof amount === "number" && amount >= 0 && amount < Infinity) return;
  throw new InputError("bad-number", `The ${what} is ${String(amount)}.`, "Give a number from 0 up.");
}
