import type { Random } from "../random/generator.js";
import { arrivalRate } from "./birth-death.js";
import { Calendar } from "./calendar.js";
import { type Servers, serversOf } from "./servers.js";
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
  /** When each customer in the queue leaves it. */
  private readonly waiting = new Calendar();
  private readonly busy: Servers;
  /** What is left of an exponential amount, which the rate of arrivals uses up. */
  private hazard: number;

  constructor(
    private readonly station: Station,
    private readonly random: Random,
    private readonly within = 0,
    /** Is told how long each admitted customer waits. */
    private readonly onWait?: (wait: number) => void,
  ) {
    this.busy = serversOf(station, random);
    this.hazard = random.exponential();
  }

  get inSystem(): number {
    return this.busy.size + this.waiting.size;
  }

  advanceTo(end: number): void {
    const { station, waiting, busy, totals } = this;
    while (this.now < end) {
      const rate = arrivalRate(station, this.inSystem);
      const arrival = rate > 0 ? this.now + this.hazard / rate : Infinity;
      const next = Math.min(arrival, waiting.next, busy.next, end);
      const span = next - this.now;
      totals.time += span;
      totals.busy += span * busy.size;
      totals.queued += span * waiting.size;
      this.hazard = Math.max(0, this.hazard - span * rate);
      this.now = next;
      if (next === waiting.next) waiting.dropNext();
      else if (next === busy.next) busy.dropNext();
      else if (next === arrival) this.arrive();
    }
  }

  private arrive(): void {
    const { station, waiting, busy, totals, random, now } = this;
    this.hazard = random.exponential();
    totals.arrived++;
    if (this.inSystem >= station.capacity) totals.blocked++;
    else if (busy.size < station.servers) {
      totals.prompt++;
      this.onWait?.(0);
      busy.start(now);
    } else {
      const patience = station.abandon > 0 ? random.exponential() / station.abandon : Infinity;
      const leaves = Math.min(busy.next, now + patience);
      totals.delayed++;
      totals.waited += leaves - now;
      this.onWait?.(leaves - now);
      waiting.add(leaves);
      if (leaves < busy.next) totals.abandoned++;
      else {
        if (leaves - now <= this.within) totals.prompt++;
        busy.extendNext();
      }
    }
  }
}
