/** Times to come, with the earliest at hand: a binary heap. */
export class Calendar {
  size = 0;
  private times = new Float64Array(16).fill(Infinity);

  /** Infinite if there is none. */
  get next(): number {
    return this.times[0];
  }

  add(time: number): void {
    if (this.size + 1 === this.times.length) {
      const wider = new Float64Array(2 * this.times.length).fill(Infinity);
      wider.set(this.times);
      this.times = wider;
    }
    const { times } = this;
    let at = this.size++;
    for (; at > 0 && times[(at - 1) >> 1] > time; at = (at - 1) >> 1) times[at] = times[(at - 1) >> 1];
    times[at] = time;
  }

  dropNext(): void {
    const last = this.times[--this.size];
    this.times[this.size] = Infinity;
    if (this.size > 0) this.replaceNext(last);
  }

  replaceNext(time: number): void {
    const { times, size } = this;
    let at = 0;
    for (let child = 1; child < size; child = 2 * at + 1) {
      // The places past the end hold Infinity.
      child += Number(times[child + 1] < times[child]);
      if (times[child] >= time) break;
      times[at] = times[child];
      at = child;
    }
    times[at] = time;
  }
}
