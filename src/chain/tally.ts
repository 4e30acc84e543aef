import { withArena } from "../kernels/arena.js";
import { evenBands, runBands } from "../kernels/bands.js";
import { doubles, vectorOf } from "../linalg/arithmetic.js";
import { forEachBatch, type Walks } from "../random/walks.js";

export interface Occupancy {
  /** Each state's share of all the states of all the paths, or for rates of all their time. */
  occupancy: Float64Array;
  /** From the scatter among groups of paths, or among stretches of a single path. NaN if there is only one. */
  standardError: Float64Array;
}

/** How the paths that reached the target did so. A figure that needs more paths than there are is NaN. */
export interface Arrival {
  count: number;
  share: number;
  shareStandardError: number;
  /** In steps or in the unit of the rates, among the paths that arrived. */
  meanTime: number;
  standardError: number;
  sd: number;
  shortest: number;
  longest: number;
}

/** Enough for a standard error that is itself good to an eighth. */
const GROUPS = 32;
/** A large chain has fewer groups, to hold their counts in about this many doubles. */
const [MOST_COUNTS, FEWEST_GROUPS] = [2 ** 20, 10];

/** Into how many groups to share `pieces`, which are paths or the steps of one. */
export function groupsFor(size: number, pieces: number): number {
  return Math.min(pieces, Math.max(FEWEST_GROUPS, Math.min(GROUPS, Math.floor(MOST_COUNTS / size))));
}

/** Counts visits and arrivals, in memory that does not grow with the paths. States that lie `fold` apart count as one. */
export function tally(walks: Walks, arrivals: ArrivalTally, fold = walks.size): Occupancy {
  const { size, paths, keep } = walks;
  const groups = groupsFor(size, paths > 1 ? paths : keep);
  return withArena((arena) => {
    const [copies, apart] = walks.guide ? [4, groups * size] : [1, 0];
    const visits = arena.integers(2 * copies * groups * size);
    const longest = paths > 1 ? keep : Math.ceil(keep / groups / 8);
    forEachBatch(walks, longest, ({ path, step, count, stride, states, lengths }) => {
      const offset = paths > 1 ? path % groups : Math.floor((step / keep) * groups);
      const bands = count > 1 ? evenBands(0, groups, (count * stride) / groups) : evenBands(offset, offset + 1, 0);
      runBands("countVisits", bands, visits, size, apart, groups, offset, states, lengths, count, stride);
      if (walks.targets)
        for (const length of lengths.part(0, count).view()) if (length < 0) arrivals.add(step - length - 1);
    });
    const counts = inDoubles(visits.view(), groups * size);
    if (fold === size) return sharesOf(counts, groups, size);
    const folded = new Float64Array(groups * fold);
    for (let at = 0; at < counts.length; at++) folded[Math.floor(at / size) * fold + (at % fold)] += counts[at];
    return sharesOf(folded, groups, fold);
  });
}

/** Tables of `length` counts of two words each, added up as doubles where the first lies. */
function inDoubles(words: Int32Array, length: number): Float64Array {
  const counts = new Float64Array(words.buffer, words.byteOffset, length);
  for (let at = 0; at < length; at++) {
    let count = 0;
    for (let word = 2 * at; word < words.length; word += 2 * length)
      count += (words[word] >>> 0) + 2 ** 32 * words[word + 1];
    counts[at] = count;
  }
  return counts;
}

/** The ratio estimator, since groups differ in length (Cochran 1977, section 6.4). */
export function sharesOf(visits: Float64Array, groups: number, size: number): Occupancy {
  const lengths = vectorOf(doubles, groups, (group) => doubles.sum(visits, group * size, (group + 1) * size));
  const [total, used] = [doubles.sum(lengths), lengths.filter((length) => length > 0).length];
  const [occupancy, standardError] = [new Float64Array(size), new Float64Array(size)];
  for (let state = 0; state < size; state++) {
    let count = 0;
    let scatter = 0;
    for (let group = 0; group < groups; group++) count += visits[group * size + state];
    const share = count / total;
    for (let group = 0; group < groups; group++)
      scatter += (visits[group * size + state] - share * lengths[group]) ** 2;
    occupancy[state] = share;
    standardError[state] = used > 1 ? Math.sqrt((scatter * used) / (used - 1)) / total : Number.NaN;
  }
  return { occupancy, standardError };
}

/** Welford's (1962) running mean and variance of arrival times. */
export class ArrivalTally {
  private count = 0;
  private mean = 0;
  private scatter = 0;
  private shortest = Infinity;
  private longest = 0;

  add(time: number): void {
    const apart = time - this.mean;
    this.mean += apart / ++this.count;
    this.scatter += apart * (time - this.mean);
    this.shortest = Math.min(this.shortest, time);
    this.longest = Math.max(this.longest, time);
  }

  among(paths: number): Arrival {
    const { count } = this;
    const share = count / paths;
    const needing = (least: number, value: number) => (count >= least ? value : Number.NaN);
    const sd = needing(2, Math.sqrt(this.scatter / (count - 1)));
    return {
      count,
      share,
      shareStandardError: Math.sqrt((share * (1 - share)) / (paths - 1)),
      meanTime: needing(1, this.mean),
      standardError: sd / Math.sqrt(count),
      sd,
      shortest: needing(1, this.shortest),
      longest: needing(1, this.longest),
    };
  }
}
