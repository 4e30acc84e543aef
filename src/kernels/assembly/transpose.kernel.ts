import { Rows } from "./rows";
import { Doubles, Integers, Shorts } from "./span";
import { Thread } from "./thread";

/**
 * A sparse transpose in two stable passes, each of which writes to few places at a time: first into buckets of
 * `2^shift` columns, then within each bucket, which fits the cache.
 */
@unmanaged
export class Transposition {
  from!: Rows;
  to!: Rows;
  /** False if only the pattern is wanted. */
  valued!: bool;
  shift!: i32;
  buckets!: i32;
  /** For each band of rows and each bucket: a count, then the next free place. */
  places!: Integers;
  bucketStarts!: Integers;
  /** Each entry's column within its bucket. */
  offsets!: Shorts;
  /** For each thread, room for the largest bucket. */
  room!: i32;
  spareIndices!: Integers;
  spareValues!: Doubles;
}

export function countBuckets(band: i32, first: i32, last: i32, job: Transposition): void {
  const counts = job.places.from(band * job.buckets);
  const indices = job.from.indices;
  const shift = job.shift;
  for (let entry = job.from.starts[first], end = job.from.starts[last]; entry < end; entry++)
    counts[indices[entry] >> shift] += 1;
}

export function fillBuckets(band: i32, first: i32, last: i32, job: Transposition): void {
  const places = job.places.from(band * job.buckets);
  const starts = job.from.starts;
  const indices = job.from.indices;
  const values = job.from.values;
  const rows = job.to.indices;
  const moved = job.to.values;
  const offsets = job.offsets;
  const shift = job.shift;
  const valued = job.valued;
  for (let row = first; row < last; row++) {
    for (let entry = starts[row], end = starts[row + 1]; entry < end; entry++) {
      const column = indices[entry];
      const place = places[column >> shift];
      places[column >> shift] = place + 1;
      rows[place] = row;
      offsets[place] = <u16>(column & ((1 << shift) - 1));
      if (valued) moved[place] = values[entry];
    }
  }
}

export function sortBuckets(_band: i32, first: i32, last: i32, job: Transposition): void {
  const rows = job.to.indices;
  const values = job.to.values;
  const offsets = job.offsets;
  const valued = job.valued;
  for (let bucket = first; bucket < last; bucket++) {
    const start = job.bucketStarts[bucket];
    const end = job.bucketStarts[bucket + 1];
    const spareRows = job.spareIndices.from(Thread.index * job.room - start);
    const spareValues = job.spareValues.from(Thread.index * job.room - start);
    // Each column's end serves as its next free place, and so comes to rest where it belongs.
    const ends = job.to.starts.from((bucket << job.shift) + 1);
    for (let entry = start; entry < end; entry++) {
      ends[offsets[entry]] += 1;
      spareRows[entry] = rows[entry];
      if (valued) spareValues[entry] = values[entry];
    }
    for (let column = 0, place = start; column < min(1 << job.shift, job.to.size - (bucket << job.shift)); column++) {
      const count = ends[column];
      ends[column] = place;
      place += count;
    }
    for (let entry = start; entry < end; entry++) {
      const place = ends[offsets[entry]];
      ends[offsets[entry]] = place + 1;
      rows[place] = spareRows[entry];
      if (valued) values[place] = spareValues[entry];
    }
  }
}
