import type { Random } from "../random/generator.js";
import { Calendar } from "./calendar.js";
import type { Station } from "./station.js";

/** The servers that have work. Each is busy until it has done with all the customers that it has taken on. */
export interface Servers {
  readonly size: number;
  /** When the first of them is free; infinite if none is busy. */
  readonly next: number;
  /** An idle server starts on a customer. */
  start(now: number): void;
  /** The first to be free takes on one more, from then. */
  extendNext(): void;
  dropNext(): void;
}

export function serversOf(station: Station, random: Random): Servers {
  return new (station.variation === 1 ? Memoryless : Timed)(station, random);
}

/** Gamma service: each server's time is kept. */
class Timed extends Calendar implements Servers {
  constructor(
    private readonly station: Station,
    private readonly random: Random,
  ) {
    super();
  }

  start(now: number): void {
    this.add(now + this.serviceTime());
  }

  extendNext(): void {
    this.replaceNext(this.next + this.serviceTime());
  }

  private serviceTime(): number {
    const variance = this.station.variation ** 2;
    return (variance < 1e-30 ? 1 : variance * this.random.gamma(1 / variance)) / this.station.service;
  }
}

/** Exponential service: the least of several such times is one too, so only that is drawn, however many the servers. */
class Memoryless implements Servers {
  size = 0;
  next = Infinity;

  constructor(
    private readonly station: Station,
    private readonly random: Random,
  ) {}

  start(now: number): void {
    if (this.size++ === 0) this.drawFrom(now);
    // What is left of the time is still exponential, and one more server shortens it.
    else this.next -= (this.next - now) / this.size;
  }

  extendNext(): void {
    this.drawFrom(this.next);
  }

  dropNext(): void {
    if (--this.size === 0) this.next = Infinity;
    else this.drawFrom(this.next);
  }

  private drawFrom(time: number): void {
    this.next = time + this.random.exponential() / (this.size * this.station.service);
  }
}
