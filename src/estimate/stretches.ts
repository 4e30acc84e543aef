/** Part of a sequence, by the numbers from 1 of its first and last events. */
export interface Stretch {
  sequence: string;
  start: number;
  end: number;
  logOdds: number;
}

/** The chance of finding any stretch in data that all came from the second model. */
const FALSE_ALARM = 0.05;

/**
 * Finds where the running log odds climb steeply. Under the second model their exponential is a martingale, so from
 * any one of `starts` places it ever climbs by `t` with a chance of at most `exp(-t)` (Ville's inequality).
 */
export class StretchFinder {
  readonly stretches: Stretch[] = [];
  private readonly threshold: number;
  private readonly best: Stretch = { sequence: "", start: 0, end: 0, logOdds: 0 };
  private sum = 0;

  constructor(starts: number) {
    this.threshold = Math.log(starts / FALSE_ALARM);
  }

  /** Takes the log odds of the move into the event `place`. */
  add(sequence: string, place: number, logOdds: number): void {
    const { best } = this;
    if (this.sum === 0) [best.sequence, best.start] = [sequence, place - 1];
    this.sum += logOdds;
    if (this.sum >= best.logOdds) [best.end, best.logOdds] = [place, this.sum];
    // A fall as steep as a climb must be parts two stretches.
    if (!(this.sum > 0 && this.sum > best.logOdds - this.threshold)) this.close();
  }

  close(): void {
    if (this.best.logOdds >= this.threshold) this.stretches.push({ ...this.best });
    this.sum = this.best.logOdds = 0;
  }
}
