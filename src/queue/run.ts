import type { Random } from "../random/generator.js";
import { arrivalRate } from "./birth-death.js";
import { Calendar } from "./calendar.js";
import type { Station } from "./station.js";

/** Sums over a stretch of a run. A customer's whole fate counts where it arrives. */
export class Totals {
  time = 0;
  /** Integrals over time. */
  busy = 0;
  queued = 0;
  arrived = 0;
  blocked = 0;
  delayed = 0;
  abandoned = 0;
  /** Those whose service started within the time that was set. */
  prompt = 0;
  waited = 0;
}

/**
 * One station, customer by customer, from empty. It shares nothing with the formulas. In the order of arrival, a
 * customer's wait is known when it comes: it lasts until a server has done with all who came before (Kiefer and
 * Wolfowitz 1955).
 */
export class QueueRun {
  now = 0;
  totals = new Totals();
  /** When each customer in the system leaves, and when each server that has had work is free of it. */
  private readonly leaving = new Calendar();
  private readonly free = new Calendar();
  /** What is left of an exponential amount, which the rate of arrivals uses up. */
  private hazard: number;

  constructor(
    private readonly station: Station,
    private readonly random: Random,
    private readonly within = 0,
    /** Is told how long each admitted customer waits. */
    private readonly onWait?: (wait: number) => void,
  ) {
    this.hazard = random.exponential();
  }

  get inSystem(): number {
    return this.leaving.size;
  }

  advanceTo(end: number): void {
    const { station, leaving, totals } = this;
    while (this.now < end) {
      const count = leaving.size;
      const rate = arrivalRate(station, count);
      const arrival = rate > 0 ? this.now + this.hazard / rate : Infinity;
      const next = Math.min(arrival, leaving.next, end);
      const span = next - this.now;
      totals.time += span;
      totals.busy += span * Math.min(count, station.servers);
      totals.queued += span * Math.max(0, count - station.servers);
      this.hazard = Math.max(0, this.hazard - span * rate);
      this.now = next;
      if (next === leaving.next) leaving.dropNext();
      else if (next === arrival) this.arrive();
    }
  }

  private arrive(): void {
    const { station, leaving, free, totals, random, now } = this;
    this.hazard = random.exponential();
    totals.arrived++;
    if (leaving.size >= station.capacity) {
      totals.blocked++;
      return;
    }
    const isDelayed = leaving.size >= station.servers;
    const wait = isDelayed ? free.next - now : 0;
    const patience = isDelayed && station.abandon > 0 ? random.exponential() / station.abandon : Infinity;
    if (isDelayed) totals.delayed++;
    totals.waited += Math.min(wait, patience);
    this.onWait?.(Math.min(wait, patience));
    if (patience < wait) {
      totals.abandoned++;
      leaving.add(now + patience);
      return;
    }
    if (wait <= this.within) totals.prompt++;
    const done = now + wait + this.serviceTime();
    leaving.add(done);
    if (isDelayed || free.next <= now) free.replaceNext(done);
    else free.add(done);
  }

  private serviceTime(): number {
    const { service, variation } = this.station;
    if (variation === 1) return this.random.exponential() / service;
    const variance = variation ** 2;
    return (variance < 1e-30 ? 1 : variance * this.random.gamma(1 / variance)) / service;
  }
}
