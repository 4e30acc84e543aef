/** Keeps the `most` items of largest size among those offered, without sorting them all. Earlier items win ties. */
export class Ranking<Item> {
  private kept: { item: Item; size: number }[] = [];
  private readonly most: number;
  /** An item of this size or less can no longer be among the largest. */
  floor = Number.NaN;

  constructor(most: number) {
    this.most = most;
  }

  offer(item: Item, size: number): void {
    if (size <= this.floor) return;
    if (this.kept.push({ item, size }) < 2 * this.most) return;
    this.largest();
    this.floor = this.kept[this.most - 1].size;
  }

  /** From the largest down. */
  largest(): Item[] {
    this.kept = this.kept.sort((a, b) => b.size - a.size || 0).slice(0, this.most);
    return this.kept.map(({ item }) => item);
  }
}

/** The indices of the `most` largest of `count` sizes, from the largest down. */
export function largest(count: number, most: number, sizeOf: (index: number) => number): number[] {
  const ranking = new Ranking<number>(most);
  for (let index = 0; index < count; index++) ranking.offer(index, sizeOf(index));
  return ranking.largest();
}
